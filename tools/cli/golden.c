/* opcert golden: the command lines of write, verify and compare. */
#include "tools/cli/golden.h"

#include <stdio.h>

enum { PROFILE = 0x400, RULES, DEVICE, OUT, OVERWRITE, BASELINE, TAP };

typedef struct {
    const char *name;
    struct argp parser;
    int folders;
    bool reads; /* the dataset names the cases */
    int (*run)(const opc_golden_request *request, const opc_selection *selection);
} action;

typedef struct {
    const action *action;
    opc_golden_request request;
} invocation;

static opc_profile parse_profile(const char *name, struct argp_state *state)
{
    for (int i = 0; opc_profile_names[i]; i++)
        if (!strcasecmp(name, opc_profile_names[i]))
            return (opc_profile)i;
    argp_error(state, "--profile is portable, strict or relaxed, not '%s'", name);
    return OPC_PORTABLE;
}

static error_t take_folder(invocation *call, const char *arg)
{
    opc_golden_request *r = &call->request;
    if (!r->dir) {
        r->dir = arg;
        r->selector.golden = call->action->reads ? arg : NULL;
    } else if (call->action->folders == 2 && !r->outputs) {
        r->outputs = arg;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void check_complete(const invocation *call, struct argp_state *state)
{
    const opc_golden_request *r = &call->request;
    if (!r->dir || (call->action->folders == 2 && !r->outputs))
        argp_error(state, "%s is missing", r->dir ? "OUTPUTS" : "DIR");
    else if (strchr(r->dir, ' ') && strchr(r->dir, '='))
        argp_error(state, "DIR comes first, and '%s' looks like a case", r->dir);
    else if (r->judging.rules == 1 && r->judging.profile == OPC_RELAXED)
        argp_error(state, "--rules 1 has no relaxed profile");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
    invocation *call = state->input;
    opc_golden_request *r = &call->request;
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &r->selector; break;
    case ARGP_KEY_ARG: return take_folder(call, arg);
    case ARGP_KEY_END: check_complete(call, state); break;
    case PROFILE: r->judging.profile = parse_profile(arg, state); break;
    case RULES: r->judging.rules = opc_option_count(state, "--rules", arg, OPC_RULES); break;
    case OUT: r->reports.out = arg; break;
    case OVERWRITE: r->reports.overwrite = true; break;
    case BASELINE: r->reports.baseline = arg; break;
    case TAP: r->reports.tap = true; break;
    case DEVICE:
        if (opc_tier_find(arg, &r->tier) != OPC_OK)
            argp_error(state, "%s", opc_error());
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Every tier gives the same bytes. This is here to test that. */
#define DEVICE_OPTION                                                   \
    {                                                                   \
        "device", DEVICE, "scalar|cpu|cpu:TIER", OPTION_HIDDEN, NULL, 0 \
    }

static const struct argp_option write_options[] = {
    {"profile", PROFILE, "NAME", 0,
     "strict; portable (the default), which also allows flushed subnormals and resampling "
     "coordinates in f32; or relaxed, which adds -cl-fast-relaxed-math's limits",
     0},
    {"rules", RULES, "N", 0, "2 (the default), or 1 for the intervals and bytes of release 1.0", 0},
    DEVICE_OPTION,
    {0},
};

static const struct argp_option verify_options[] = {DEVICE_OPTION, {0}};

static const struct argp_option compare_options[] = {
    {"out", OUT, "DIR", 0, "Write results.jsonl, junit.xml and report.html into a new folder", 0},
    {"overwrite", OVERWRITE, NULL, 0, "Let --out replace an earlier results folder", 0},
    {"baseline", BASELINE, "FILE|DIR", 0, "Fail only on changes from these results", 0},
    {"tap", TAP, NULL, 0, "Print the Test Anything Protocol", 0},
    {0},
};

static const action actions[] = {
    {"write",
     {.options = write_options,
      .parser = parse_option,
      .args_doc = "DIR [CASE...]",
      .doc =
          "Write each case's inputs, expected values and intervals to DIR/ID.safetensors, and list "
          "them in DIR/manifest.json. DIR must be new or empty.\v"
          "Examples:\n"
          "  opcert golden write data --network mobilenetv2\n"
          "  opcert golden write data --level smoke --op resample --profile strict\n"
          "  opcert golden write data 'conv src=1x3x8x8 weights=4x3x3x3 pad=1'"},
     1,
     false,
     opc_golden_write_command},
    {"verify",
     {.options = verify_options,
      .parser = parse_option,
      .args_doc = "DIR [CASE...]",
      .doc = "Check a dataset's hashes, then compute each case again. The exit status is 2 if the "
             "dataset "
             "is damaged, and 1 if it holds other values than opcert computes.\v"
             "Examples:\n"
             "  opcert golden verify data\n"
             "  opcert golden verify data --op conv"},
     1,
     true,
     opc_golden_verify_command},
    {"compare",
     {.options = compare_options,
      .parser = parse_option,
      .args_doc = "DIR OUTPUTS [CASE...]",
      .doc = "Judge your outputs by the intervals stored in DIR. A case's output is "
             "OUTPUTS/ID.npy, or "
             "the "
             "tensor dst of OUTPUTS/ID.safetensors. A missing output is a failure.\v"
             "Examples:\n"
             "  opcert golden compare data outputs\n"
             "  opcert golden compare data outputs --op conv --out results"},
     2,
     true,
     opc_golden_compare_command},
};

#define NARROWING_OPTIONS 3

/* Where a dataset names the cases, SELECTION keeps only the options that narrow them. */
static void keep_narrowing(struct argp *selection, struct argp_option kept[NARROWING_OPTIONS + 1])
{
    static const char *const names[NARROWING_OPTIONS] = {"op", "filter", "shard"};
    for (const struct argp_option *option = selection->options; option->name; option++)
        for (int i = 0; i < NARROWING_OPTIONS; i++)
            if (!strcmp(option->name, names[i]))
                kept[i] = *option;
    selection->options = kept;
}

static int run_action(const action *chosen, int argc, char **argv)
{
    invocation call = {.action = chosen,
                       .request = {.tier = opc_best_tier(), .judging.rules = OPC_RULES}};
    opc_golden_request *r = &call.request;
    struct argp parser = chosen->parser, selection = opc_selection_argp;
    struct argp_option kept[NARROWING_OPTIONS + 1] = {{0}};
    if (chosen->reads)
        keep_narrowing(&selection, kept);
    const struct argp_child children[] = {{.argp = &selection}, {0}};
    parser.children = children;
    if (argp_parse(&parser, argc, argv, 0, NULL, &call))
        return OPC_EXIT_USAGE;
    opc_selection cases;
    if ((chosen->reads && opc_golden_judging(r->dir, &r->judging) != OPC_OK) ||
        opc_select(&r->selector, &cases) != OPC_OK)
        return opc_refuse();
    int status = chosen->run(r, &cases);
    opc_selection_release(&cases);
    return status;
}

static error_t parse_action(int key, char *arg, struct argp_state *state)
{
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name one of write, verify and compare");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (int i = 0; i < OPC_COUNT(actions); i++)
        if (!strcmp(arg, actions[i].name)) {
            char name[64], **argv = state->argv + state->next - 1;
            snprintf(name, sizeof name, "%s %s", state->name, arg);
            argv[0] = name;
            *(int *)state->input = run_action(&actions[i], state->argc - state->next + 1, argv);
            argv[0] = arg;
            state->next = state->argc;
            return 0;
        }
    argp_error(state, "'%s' is not one of write, verify and compare", arg);
    return 0;
}

int opc_golden_command(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = parse_action,
        .args_doc = "write DIR [SELECTION]\nverify DIR\ncompare DIR OUTPUTS",
        .doc = "Golden datasets: inputs with their right answers, as safetensors files, for those "
               "who write the ops without OpenCL. Each action has its own --help.\v"
               "Examples:\n"
               "  opcert golden write data --network resnet50\n"
               "  opcert golden verify data\n"
               "  opcert golden compare data outputs --out results",
    };
    int status = OPC_EXIT_USAGE;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &status);
    return status;
}
