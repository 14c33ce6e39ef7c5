/* Passes a program's text through tools that may be installed, such as cpp or clang. */
#ifndef OPC_FILTER_H
#define OPC_FILTER_H

#include "conformance/plan/plan.h"

typedef struct {
    char *data; /* for free(); a NUL follows it */
    size_t length;
} opc_filtered;

/*
 * Runs a shell script with `input` as its standard input, and collects its standard output. The
 * arguments, ended by NULL, are its $1, $2 and so on, so the shell never reads them as commands.
 * If the script fails, the error is the first line of its standard error.
 */
opc_status opc_filter(const char *script, const char *const *arguments, const char *input,
                      opc_filtered *output);

/* Translates a program for a device that takes SPIR-V, with spirv.sh.in. */
opc_status opc_to_spirv(const opc_program *program, const opc_limits *limits, opc_filtered *module);

#endif
