/* What the subcommands share. */
#ifndef OPC_COMMAND_H
#define OPC_COMMAND_H

#include <argp.h>

#include "conformance/report/recorder.h"
#include "conformance/selection.h"

/* Each takes argv[0] as "opcert NAME", for argp, and returns the exit status. */
int opc_devices_command(int argc, char **argv);
int opc_list_command(int argc, char **argv);
int opc_run_command(int argc, char **argv);
int opc_eval_command(int argc, char **argv);
int opc_reduce_command(int argc, char **argv);
int opc_report_command(int argc, char **argv);
int opc_diff_command(int argc, char **argv);
int opc_golden_command(int argc, char **argv);
int opc_bench_command(int argc, char **argv);
int opc_help_command(int argc, char **argv);

/* The command line as it was typed, ended by NULL. */
extern char *const *opc_command_line;

/* Prints opc_error() to standard error, and returns OPC_EXIT_USAGE. */
int opc_refuse(void);

/* A child parser for SELECTION, whose input is an opc_selector. It takes arguments left to it as
 * cases. */
extern const struct argp opc_selection_argp;

#endif
