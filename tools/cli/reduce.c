#include "conformance/reduce/reduce.h"

#include <dirent.h>
#include <errno.h>

#include "conformance/run/targets.h"
#include "tools/cli/command.h"

enum { OUT = 0x100, SECONDS };

typedef struct {
    opc_failure failure;
    opc_fleet_options fleet;
    double max_memory;
    const char *out;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *a = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &a->fleet;
        state->child_inputs[1] = &a->max_memory;
        break;
    case OUT: a->out = text; break;
    case SECONDS: a->failure.seconds = opc_option_number(state, "--seconds", text, 0, 1e6); break;
    case ARGP_KEY_ARGS: opc_option_case(state, &a->failure.c); break;
    case ARGP_KEY_NO_ARGS: argp_error(state, "the case line is missing"); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Stops at the first check that fails, which the runner then holds. Generic builds come first. */
static opc_status find_failure(const arguments *a, opc_runner *runner, int *passed)
{
    const opc_failure *f = &a->failure;
    opc_fleet_options options = a->fleet;
    for (options.build = OPC_GENERIC; options.build < OPC_BUILDS; options.build++)
        for (int i = 0; i < f->fleet->count; i++) {
            opc_targets targets = {0};
            opc_device_kind kind = f->fleet->device[i].kind;
            if (kind == OPC_OPENCL ? a->fleet.build < 0 || a->fleet.build == options.build
                                   : kind != OPC_HOST && options.build == OPC_GENERIC)
                opc_add_targets(&targets, &options, &f->fleet->device[i], &f->c, &(opc_sample){0});
            for (int t = 0; t < targets.count; t++) {
                OPC_TRY(opc_runner_check(runner, &f->c, &targets.item[t], NULL));
                if (opc_is_failure(runner->check.status))
                    return OPC_OK;
                *passed += runner->check.status == OPC_PASS;
            }
        }
    return OPC_OK;
}

static int reduce_check(arguments *a, const opc_runner *runner)
{
    const opc_check *check = &runner->check;
    opc_failure *f = &a->failure;
    f->target = runner->target;
    f->status = check->status;
    f->cause = check->cause;
    f->reason = check->reason;
    opc_print_line(stdout, "%s on %s, variant %s, %s:\n%s\n", opc_outcome_names[check->status],
                   check->device, check->variant, check->build, check->reason);
    fflush(stdout);
    json_t *summary;
    if (opc_reduce(f, a->out, &summary) != OPC_OK)
        return opc_refuse();
    printf("Reduced to: %s\n", opc_member(summary, "case"));
    size_t i;
    const json_t *note;
    json_array_foreach (json_object_get(summary, "notes"), i, note)
        opc_print_line(stdout, "  %s", json_string_value(note));
    if (opc_member(summary, "opt_disable"))
        printf("  %s\n", opc_member(summary, "opt_disable"));
    if (f->target.variant)
        printf("In %s, build and run the reproducer with: cc repro.c -lOpenCL && ./a.out\n"
               "%s/bug.md is ready for a bug tracker.\n",
               a->out, a->out);
    else
        printf("The program fails on %s/request.bin as its standard input.\n", a->out);
    json_decref(summary);
    return OPC_EXIT_FAIL;
}

static int reduce_on(arguments *a)
{
    opc_history history = {0};
    opc_runner runner = {.setup = &a->fleet.setup, .history = &history};
    int passed = 0, status;
    if (find_failure(a, &runner, &passed) != OPC_OK) {
        status = opc_refuse();
    } else if (opc_is_failure(runner.check.status)) {
        status = reduce_check(a, &runner);
    } else {
        printf("Nothing to reduce: %d checks of this case passed, and none failed.\n", passed);
        status = passed ? OPC_EXIT_PASS : OPC_EXIT_UNTESTED;
    }
    opc_runner_stop(&runner);
    opc_history_release(&history);
    return status;
}

static opc_status check_folder(const char *path)
{
    DIR *dir = opendir(path);
    if (!dir)
        return errno == ENOENT ? OPC_OK : opc_fail("%s: %s", path, strerror(errno));
    int entries = 0;
    while (entries < 3 && readdir(dir))
        entries++;
    closedir(dir);
    return entries < 3 ? OPC_OK : opc_fail("%s is not empty: name a new folder with --out", path);
}

int opc_reduce_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"out", OUT, "DIR", 0, "A new folder for the reproducer (default: the case's id)", 0},
        {"seconds", SECONDS, "N", 0, "Stop shrinking after so long (default: 600)", 0},
        {0},
    };
    static const struct argp_child children[] = {
        {&opc_fleet_argp, 0, "Devices:", 1}, {.argp = &opc_memory_argp}, {0}};
    static const struct argp parser = {
        options, parse, "CASE",
        "Find a variant and build on which the case fails, shrink the case while it fails the same "
        "way, say what else matters, and write a C program that reproduces it without opcert.\v"
        "Exit status: 1 if the case fails and was reduced; 0 if it passes everywhere.\n\n"
        "Example:\n"
        "  opcert reduce 'conv src=1x9000x3x3 weights=2x9000x3x3' --out bug",
        .children = children};
    arguments a = {.failure.seconds = 600};
    argp_parse(&parser, argc, argv, 0, NULL, &a);
    if (opc_check_memory(&a.failure.c, a.max_memory) != OPC_OK)
        return opc_refuse();
    if (!a.out)
        a.out = a.failure.c.id;
    if (check_folder(a.out) != OPC_OK)
        return opc_refuse();

    opc_fleet fleet;
    int status = opc_find_fleet(&a.fleet, &fleet);
    a.failure.fleet = &fleet;
    a.failure.setup = &a.fleet.setup;
    if (status == OPC_EXIT_PASS)
        status = reduce_on(&a);
    opc_fleet_release(&fleet);
    return status;
}
