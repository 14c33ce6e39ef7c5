/* opcert diff: what changed between two runs. */
#include "conformance/report/diff.h"
#include "tools/cli/command.h"

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    char **dirs = state->input;
    if (key == ARGP_KEY_ARG && state->arg_num < 2)
        dirs[state->arg_num] = value;
    else if (key == ARGP_KEY_ARG || (key == ARGP_KEY_END && state->arg_num < 2))
        argp_error(state, "name two results folders, the old and the new");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int opc_diff_command(int argc, char **argv)
{
    static const struct argp parser = {
        NULL, parse_option, "OLD_DIR NEW_DIR",
        .doc =
            "List regressions, fixes, and checks whose bits or error moved. The exit status is 1 "
            "if there is a regression, a device has vanished or the new run is incomplete, and 77 "
            "if there was nothing to compare.\v"
            "Example:\n"
            "  opcert run --level standard --out monday\n"
            "  opcert run --level standard --out tuesday\n"
            "  opcert diff monday tuesday"};
    char *dirs[2] = {0};
    if (argp_parse(&parser, argc, argv, 0, NULL, dirs))
        return OPC_EXIT_USAGE;
    int status;
    return opc_diff(stdout, dirs[0], dirs[1], &status) == OPC_OK ? status : opc_refuse();
}
