/* Writes a plan as a folder that needs nothing of ours. */
#ifndef OPC_REPRODUCER_H
#define OPC_REPRODUCER_H

#include <jansson.h>

#include "conformance/plan/plan.h"

typedef struct {
    const opc_plan *plan;
    const json_t *device; /* its description */
    const opc_inputs *inputs;
    const opc_result *result;
} opc_reproduction;

/*
 * Writes kernel.cl, the host program repro.c, the data, the expected values and cvise.sh into a
 * folder that exists; and for a plan with its own answer, standalone.cl.
 */
opc_status opc_reproducer_write(const opc_reproduction *what, const char *dir);

/*
 * Preprocesses a plan's programs with cpp, drops the declarations that no launch reaches, and lays
 * out the rest with clang-format, if it is installed.
 */
opc_status opc_trim_programs(opc_plan *plan);

#endif
