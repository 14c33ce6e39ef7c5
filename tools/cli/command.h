/* What the subcommands share. */
#ifndef OPC_COMMAND_H
#define OPC_COMMAND_H

#include <argp.h>

#include "conformance/cases/selection.h"
#include "conformance/report/recorder.h"
#include "conformance/run/fleet.h"

/* Each takes argv[0] as "opcert NAME", for argp, and returns the exit status. */
int opc_devices_command(int argc, char **argv);
int opc_list_command(int argc, char **argv);
int opc_run_command(int argc, char **argv);
int opc_kernel_command(int argc, char **argv);
int opc_eval_command(int argc, char **argv);
int opc_reduce_command(int argc, char **argv);
int opc_report_command(int argc, char **argv);
int opc_diff_command(int argc, char **argv);
int opc_golden_command(int argc, char **argv);
int opc_bench_command(int argc, char **argv);
int opc_help_command(int argc, char **argv);
int opc_launch_command(int argc, char **argv); /* for the Python package alone, so never listed */

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} opc_command;

extern const opc_command opc_commands[]; /* ended by a row of zeros */

const opc_command *opc_command_find(const char *name);
int opc_command_run(const opc_command *command, int argc, char **argv);
void opc_print_overview(FILE *out);

/* Spells out the options that were abbreviated as an earlier release allowed. */
opc_status opc_expand_abbreviations(const char *command, int argc, char **argv);

/* The command line as it was typed, ended by NULL. */
extern char *const *opc_command_line;

/* Prints opc_error() to standard error, and returns OPC_EXIT_USAGE. */
int opc_refuse(void);

/* A child parser for SELECTION, whose input is an opc_selector. It takes arguments left to it as
 * cases. */
extern const struct argp opc_selection_argp;

/* The same for --max-memory alone, whose input is a double. */
extern const struct argp opc_memory_argp;
double opc_default_memory(void);

/* The same for --max-work. */
extern const struct argp opc_work_argp;

/* The same for DEVICES and --timeout, whose input is a zeroed opc_fleet_options. */
extern const struct argp opc_fleet_argp;

/* The same for --out, --overwrite and --baseline, whose input is an opc_recorder_options. */
extern const struct argp opc_results_argp;

/* An option's value. Anything but a number from `min` to `max` ends the program as bad usage. */
double opc_option_number(struct argp_state *state, const char *option, const char *text, double min,
                         double max);
int opc_option_count(struct argp_state *state, const char *option, const char *text, int max);

/* Takes the arguments that are left as the words of one case line, quoted or not. */
void opc_option_case(struct argp_state *state, opc_case *c);

/* Finds the fleet, which must be released, or says what is missing. Returns an exit status. */
int opc_find_fleet(const opc_fleet_options *options, opc_fleet *fleet);

/* Says which drivers gave no device, and returns the exit status that follows from it. */
int opc_report_absent_drivers(const opc_fleet *fleet);

/* Prints text from a driver, with control characters made harmless, and a newline. */
void opc_print_line(FILE *out, const char *format, ...) OPC_PRINTF(2, 3);

#endif
