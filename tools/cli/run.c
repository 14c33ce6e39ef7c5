#include <inttypes.h>
#include <omp.h>
#include <sys/random.h>

#include "conformance/reduce/reduce.h"
#include "conformance/run/pool.h"
#include "conformance/worker/worker.h"
#include "tools/cli/command.h"

#define DEFAULT_JOBS 16
#define SOAK_ROUND 5000

enum { OUT = 0x100, JOBS, BASELINE, RESUME, MINUTES, GOLDEN, TAP, FAIL_FAST, REDUCE };

typedef struct {
    opc_selector selector;
    opc_fleet_options fleet;
    opc_recorder_options recorder;
    int jobs;
    double minutes, reduce_seconds;
    bool fail_fast;
} arguments;

static const struct argp_option options[] = {
    {NULL, 0, NULL, 0, "The run:", 3},
    {"out", OUT, "DIR", 0, "Write results, reports and reproducers into a new folder", 0},
    {"resume", RESUME, NULL, 0, "Go on with the unfinished run in that folder", 0},
    {"baseline", BASELINE, "FILE|DIR", 0,
     "Fail only on changes from these results, or from this list of name,Status lines", 0},
    {"jobs", JOBS, "N", 0, "Workers at once (default: one a core, up to 16)", 0},
    {"minutes", MINUTES, "N", 0, "Soak for so long, with fresh seeds", 0},
    {"golden", GOLDEN, "DIR", 0, "Replay the cases and stored inputs of a golden dataset", 0},
    {"tap", TAP, NULL, 0, "Print TAP", 0},
    {"fail-fast", FAIL_FAST, NULL, 0, "Stop at the first failure", 0},
    {"reduce-seconds", REDUCE, "N", 0, "With --out: time for shrinking findings (default: 60)", 0},
    {0},
};

static void check_combination(struct argp_state *state, arguments *a)
{
    opc_selector others = a->selector;
    others.golden = NULL;
    others.line_count = 0;
    if (a->selector.golden && (others.level || opc_has_given_cases(&others)))
        argp_error(state, "--golden brings its own cases; narrow them with --op or --filter");
    if (a->recorder.resume && !a->recorder.out)
        argp_error(state, "--resume needs --out, to name the run's folder");
    if (a->minutes > 0 && opc_has_given_cases(&a->selector))
        argp_error(state, "--minutes makes up its own cases; narrow them with --op or --filter");
    if (a->minutes > 0 && a->recorder.resume)
        argp_error(state, "a soak has nothing to resume: start another, in a new folder");
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *a = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &a->selector;
        state->child_inputs[1] = &a->fleet;
        break;
    case OUT: a->recorder.out = text; break;
    case RESUME: a->recorder.resume = true; break;
    case BASELINE: a->recorder.baseline = text; break;
    case JOBS: a->jobs = opc_option_count(state, "--jobs", text, OPC_MAX_JOBS); break;
    case MINUTES: a->minutes = opc_option_number(state, "--minutes", text, 0.001, 1e6); break;
    case GOLDEN: a->selector.golden = a->fleet.setup.golden = text; break;
    case TAP: a->recorder.tap = true; break;
    case FAIL_FAST: a->fail_fast = true; break;
    case REDUCE:
        a->reduce_seconds = opc_option_number(state, "--reduce-seconds", text, 0, 1e6);
        break;
    case ARGP_KEY_END: check_combination(state, a); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static uint64_t fresh_seed(void)
{
    uint32_t seed;
    return getrandom(&seed, sizeof seed, 0) == sizeof seed ? seed : (uint64_t)opc_now();
}

/* A soak with no level draws random cases; with one, it runs that level again and again. */
static opc_status select_cases(const arguments *a, opc_selection *selection)
{
    if (a->minutes > 0 && a->selector.by_default)
        return opc_select_random(&a->selector, a->selector.seed, SOAK_ROUND, selection);
    return opc_select(&a->selector, selection);
}

/* A program's own cases, if it has any, take the place of the default level. */
static opc_status select_offered(arguments *a, const opc_fleet *fleet, opc_selection *selection)
{
    if (fleet->offer) {
        a->selector.offer = fleet->offer;
        a->selector.level = NULL;
        a->selector.by_default = false;
    }
    return select_cases(a, selection);
}

static opc_status soak(arguments *a, opc_pool *pool, opc_selection *selection)
{
    pool->deadline = opc_now() + 60 * a->minutes;
    for (;;) {
        opc_recorder_say(pool->recorder, "Soaking with seed %" PRIu64, a->selector.seed);
        OPC_TRY(opc_pool_run(pool, selection));
        if (opc_now() >= pool->deadline || pool->cut_short)
            return OPC_OK;
        a->selector.seed = fresh_seed();
        opc_selection_release(selection);
        OPC_TRY(select_cases(a, selection));
    }
}

static opc_status start_recording(const arguments *a, const opc_fleet *fleet,
                                  const opc_selection *selection, int64_t checks,
                                  opc_recorder **recorder)
{
    const opc_selector *s = &a->selector;
    char level[16] = "";
    for (int i = 0; s->level && s->level[i] && i + 1 < (int)sizeof level; i++)
        level[i] = (char)(s->level[i] | 0x20);
    bool soaking = a->minutes > 0;
    opc_run_info run = {
        .command = opc_command_line,
        .seed = s->seed,
        .level = s->level && !soaking && !opc_has_given_cases(s) ? level : NULL,
        .filtered = s->ops || s->filter || a->fleet.variant || a->fleet.kernel ||
                    a->fleet.build >= 0 || s->max_memory < opc_default_memory(),
        .shard = s->shard,
        .shards = s->shards,
        .selection = selection->hash,
        .build_options = a->fleet.setup.build_options,
        .kernel_dir = a->fleet.setup.kernel_dir,
        .golden = s->golden,
        .minutes = a->minutes,
        .timeout = a->fleet.setup.timeout == OPC_DEFAULT_TIMEOUT ? 0 : a->fleet.setup.timeout,
        .driver_missing = opc_lacks_driver(&a->fleet, fleet),
        .devices = json_array(),
        .broken_drivers = fleet->broken,
        .checks = soaking ? 0 : checks,
    };
    for (int i = 0; i < fleet->count; i++)
        json_array_append(run.devices, fleet->device[i].description);
    opc_status status = opc_recorder_open(&run, &a->recorder, recorder);
    json_decref(run.devices);
    return status;
}

/* Two runs are of one selection only if they also ask for the same variant and build. */
static void hash_checks(const opc_fleet_options *fleet, opc_selection *selection)
{
    char buffer[256 + OPC_MAX_KERNEL_LINE];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&text, "%s %s %d%s", selection->hash, fleet->variant ? fleet->variant : "",
                 fleet->build, fleet->kernel ? fleet->kernel : "");
    opc_sha256_hex(buffer, text.length, selection->hash, sizeof selection->hash - 1);
}

static int untested(const arguments *a, const char *why)
{
    if (a->recorder.tap)
        printf("1..0 # SKIP %s\n", why);
    return OPC_EXIT_UNTESTED;
}

static int run_on(arguments *a, const opc_fleet *fleet, opc_selection *selection)
{
    opc_pool pool = {.options = &a->fleet,
                     .fleet = fleet,
                     .jobs = a->jobs,
                     .max_memory = a->selector.max_memory,
                     .deadline = INFINITY,
                     .fail_fast = a->fail_fast};
    int64_t checks;
    hash_checks(&a->fleet, selection);
    if (opc_count_checks(&a->fleet, fleet, selection, &checks) != OPC_OK)
        return opc_refuse();
    if (!checks && fleet->count && (a->selector.shards == 1 || a->minutes > 0)) {
        fputs("opcert: no kernel of these devices takes any of the cases\n", stderr);
        return untested(a, "no kernel takes any of the cases");
    }
    if (start_recording(a, fleet, selection, checks, &pool.recorder) != OPC_OK)
        return opc_refuse();

    opc_catch_interruptions();
    opc_status status =
        a->minutes > 0 && checks ? soak(a, &pool, selection) : opc_pool_run(&pool, selection);
    opc_pool_release(&pool);
    if (status != OPC_OK)
        opc_refuse();
    else if (a->recorder.out && opc_reduce_findings(fleet, &a->fleet.setup, a->recorder.out,
                                                    a->reduce_seconds, pool.recorder) != OPC_OK)
        opc_recorder_say(pool.recorder, "%s", opc_error());
    return opc_recorder_close(pool.recorder, status == OPC_OK && !pool.cut_short);
}

int opc_run_command(int argc, char **argv)
{
    static const struct argp_child children[] = {
        {&opc_selection_argp, 0, "Cases:", 1}, {&opc_fleet_argp, 0, "Devices:", 2}, {0}};
    static const struct argp parser = {
        options, parse, "[CASE...]",
        "Check devices against the references. By default: level smoke, on every OpenCL device and "
        "every SIMD tier of the host.\v"
        "Exit status: 0 all passed; 1 a check did not; 2 bad usage or input; 77 nothing was "
        "tested.\n\n"
        "Examples:\n"
        "  opcert run\n"
        "  opcert run --level full --icd build/libdriver.so --out results\n"
        "  opcert run --network resnet50 --device nvidia\n"
        "  opcert run 'convert src=4x64 type=f16 post=gelu_erf' --build specialised",
        .children = children};
    arguments a = {.jobs = (int)opc_min(omp_get_num_procs(), DEFAULT_JOBS), .reduce_seconds = 60};
    argp_parse(&parser, argc, argv, 0, NULL, &a);
    if (a.minutes > 0 && !a.selector.seed_given)
        a.selector.seed = fresh_seed();

    opc_selection selection = {0};
    bool ask_program = a.fleet.setup.program && a.selector.by_default;
    if (!ask_program && select_cases(&a, &selection) != OPC_OK)
        return opc_refuse();
    opc_fleet fleet;
    int status = opc_find_fleet(&a.fleet, &fleet);
    if (ask_program && status == OPC_EXIT_PASS && select_offered(&a, &fleet, &selection) != OPC_OK)
        status = opc_refuse();
    if (status != OPC_EXIT_USAGE && (fleet.count || json_array_size(fleet.broken)))
        status = run_on(&a, &fleet, &selection);
    else if (status == OPC_EXIT_UNTESTED)
        untested(&a, "no OpenCL device was found");
    opc_fleet_release(&fleet);
    opc_selection_release(&selection);
    return status;
}
