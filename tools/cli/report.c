/* opcert report: merges results folders. */
#include "conformance/report/merge.h"
#include "tools/cli/command.h"

typedef struct {
    opc_recorder_options recorder;
    char **dirs;
    int count;
} arguments;

enum { OUT = 256, BASELINE };

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *args = state->input;
    switch (key) {
    case OUT: args->recorder.out = value; return 0;
    case BASELINE: args->recorder.baseline = value; return 0;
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
    static const struct argp_option options[] = {
        {"out", OUT, "DIR", 0, "Write the merged results and their report to this new folder", 0},
        {"baseline", BASELINE, "FILE|DIR", 0,
         "Fail only on changes from these earlier results, or from a list of name,Status lines", 0},
        {0},
    };
    static const struct argp parser = {
        options, parse_option, "DIR...",
        .doc = "Merge the results of shards or devices into one report. Shards that are missing, "
               "repeated, incomplete or from another run are refused. The exit status is that of "
               "the run as a whole.\v"
               "Examples:\n"
               "  opcert report results\n"
               "  opcert report shard-1 shard-2 shard-3 shard-4 --out merged\n"
               "  opcert report gpu-a gpu-b --baseline known.csv --out both"};
    arguments args = {0};
    if (argp_parse(&parser, argc, argv, 0, NULL, &args))
        return OPC_EXIT_USAGE;
    int status;
    return opc_merge(args.dirs, args.count, &args.recorder, &status) == OPC_OK ? status
                                                                               : opc_refuse();
}
