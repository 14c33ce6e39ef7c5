/* opcert report: merges results folders. */
#include "conformance/report/merge.h"
#include "tools/cli/command.h"

typedef struct {
    opc_recorder_options recorder;
    char **dirs;
    int count;
} arguments;

enum { OUT = 0x100, OVERWRITE, BASELINE };

static error_t parse_results(int key, char *value, struct argp_state *state)
{
    opc_recorder_options *options = state->input;
    switch (key) {
    case OUT: options->out = value; return 0;
    case OVERWRITE: options->overwrite = true; return 0;
    case BASELINE:
        if (options->baseline && strcmp(options->baseline, value) != 0)
            options->overridden_baseline = options->baseline;
        options->baseline = value;
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option results_options[] = {
    {"out", OUT, "DIR", 0, "Write results and reports into a new folder", 0},
    {"overwrite", OVERWRITE, NULL, 0, "Let --out replace an earlier results folder", 0},
    {"baseline", BASELINE, "FILE|DIR", 0,
     "Fail only on what these do not expect: known-fault rules, a list of name,Status lines, or "
     "earlier results",
     0},
    {0},
};

const struct argp opc_results_argp = {.options = results_options, .parser = parse_results};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *args = state->input;
    (void)value;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &args->recorder; return 0;
    case ARGP_KEY_ARGS:
        args->dirs = state->argv + state->next;
        args->count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS: argp_error(state, "name at least one results folder"); return EINVAL;
    default: return ARGP_ERR_UNKNOWN;
    }
}

int opc_report_command(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &opc_results_argp}, {0}};
    static const struct argp parser = {
        NULL, parse_option, "DIR...", .children = children,
        .doc = "Merge the results of shards or devices into one report. Shards that are missing, "
               "repeated, incomplete or from another run are refused. The exit status is that of "
               "the run as a whole.\v"
               "Examples:\n"
               "  opcert report results\n"
               "  opcert report shard-1 shard-2 shard-3 shard-4 --out merged\n"
               "  opcert report gpu-a gpu-b --baseline known-faults.txt --out both"};
    arguments args = {0};
    if (argp_parse(&parser, argc, argv, 0, NULL, &args))
        return OPC_EXIT_USAGE;
    int status;
    return opc_merge(args.dirs, args.count, &args.recorder, &status) == OPC_OK ? status
                                                                               : opc_refuse();
}
