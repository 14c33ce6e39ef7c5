#include <inttypes.h>
#include <omp.h>
#include <sys/random.h>

#include "conformance/reduce/reduce.h"
#include "conformance/run/pool.h"
#include "conformance/worker/worker.h"
#include "tools/cli/command.h"
#include "tools/cli/gtest.h"

#define DEFAULT_JOBS 16
#define SOAK_ROUND 5000

enum { JOBS = 0x100, RESUME, MINUTES, GOLDEN, TAP, FAIL_FAST, BISECT, REDUCE };

typedef struct {
    opc_selector selector;
    opc_fleet_options fleet;
    opc_recorder_options recorder;
    int jobs;
    double minutes, reduce_seconds;
    bool fail_fast, bisect;
    opc_gtest gtest;
} arguments;

static const struct argp_option options[] = {
    {NULL, 0, NULL, 0, "The run:", 4},
    {"resume", RESUME, NULL, 0, "Go on with the unfinished run in the folder of --out", 0},
    {"jobs", JOBS, "N", 0, "Workers at once (default: one a core, up to 16)", 0},
    {"minutes", MINUTES, "N", 0, "Soak for so long, with fresh seeds", 0},
    {"golden", GOLDEN, "DIR", 0, "Replay the cases and stored inputs of a golden dataset", 0},
    {"tap", TAP, NULL, 0, "Print TAP", 0},
    {"fail-fast", FAIL_FAST, NULL, 0, "Stop at the first failure", 0},
    {"bisect", BISECT, NULL, 0,
     "Exit with 125 if the driver cannot be tested, for `git bisect run`", 0},
    {"reduce-seconds", REDUCE, "N", 0, "With --out: time for shrinking findings (default: 60)", 0},
    {0},
};

static void check_combination(struct argp_state *state, arguments *a)
{
    opc_selector others = a->selector;
    a->selector.kernel_line = a->fleet.kernel;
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
    if (a->gtest.wanted && (a->minutes > 0 || a->recorder.resume || a->recorder.tap))
        argp_error(state, "GoogleTest's options do not go with --minutes, --resume or --tap");
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *a = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &a->selector;
        state->child_inputs[1] = &a->fleet;
        state->child_inputs[2] = &a->recorder;
        break;
    case RESUME: a->recorder.resume = true; break;
    case JOBS: a->jobs = opc_option_count(state, "--jobs", text, OPC_MAX_JOBS); break;
    case MINUTES: a->minutes = opc_option_number(state, "--minutes", text, 0.001, 1e6); break;
    case GOLDEN: a->selector.golden = a->fleet.setup.golden = text; break;
    case TAP: a->recorder.tap = true; break;
    case FAIL_FAST: a->fail_fast = true; break;
    case BISECT: a->bisect = true; break;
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

static json_t *named_devices(const opc_fleet_options *fleet)
{
    json_t *names = json_array();
    for (int i = 0; i < fleet->icd_count + fleet->name_count; i++)
        json_array_append_new(names, opc_json_text(i < fleet->icd_count
                                                       ? fleet->icds[i]
                                                       : fleet->names[i - fleet->icd_count]));
    if (fleet->setup.program)
        json_array_append_new(names, opc_json_text(fleet->setup.program));
    return names;
}

static bool is_filtered(const arguments *a)
{
    const opc_selector *s = &a->selector;
    return s->ops || s->filter || s->excluded.count || s->excluded_checks.count ||
           a->fleet.variant || a->fleet.kernel || a->fleet.build >= 0 || a->gtest.narrowed ||
           s->max_memory < opc_default_memory() || s->max_work < OPC_DEFAULT_WORK;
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
        .filtered = is_filtered(a),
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
        .named_devices = named_devices(&a->fleet),
        .checks = soaking ? 0 : checks,
    };
    for (int i = 0; i < fleet->count; i++)
        json_array_append(run.devices, fleet->device[i].description);
    opc_status status = opc_recorder_open(&run, &a->recorder, recorder);
    json_decref(run.devices);
    json_decref(run.named_devices);
    if (status == OPC_OK && s->overridden_level && s->level)
        opc_recorder_say(*recorder, "Using the last --level, %s, and not %s.", s->level,
                         s->overridden_level);
    return status;
}

/* Two runs are of one selection only if they also ask for the same variant and build. */
static void hash_checks(const opc_fleet_options *fleet, opc_selection *selection)
{
    char buffer[1024 + OPC_MAX_KERNEL_LINE];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&text, "%s %s %d%s%s", selection->hash, fleet->variant ? fleet->variant : "",
                 fleet->build, fleet->kernel ? fleet->kernel : "", fleet->excluded->hash);
    opc_sha256_hex(buffer, text.length, selection->hash, sizeof selection->hash - 1);
}

/* The driver cannot be tested, which is not the same as its being wrong. */
static int untestable(const arguments *a, int status)
{
    return a->bisect ? OPC_EXIT_BISECT_SKIP : status;
}

static int untested(arguments *a, const char *why, bool has_device)
{
    if (a->recorder.tap)
        printf("1..0 # SKIP %s\n", why);
    int status = untestable(a, OPC_EXIT_UNTESTED);
    return a->gtest.wanted ? opc_gtest_finish(&a->gtest, status, has_device, why) : status;
}

static opc_status run_checks(arguments *a, opc_pool *pool, opc_selection *selection, int64_t checks)
{
    if (a->gtest.wanted)
        return opc_gtest_run(&a->gtest, pool, selection);
    return a->minutes > 0 && checks ? soak(a, pool, selection) : opc_pool_run(pool, selection);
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
    bool has_device = !opc_lacks_driver(&a->fleet, fleet);
    if (a->gtest.list)
        return opc_gtest_list(&a->gtest, has_device);
    if (!checks && has_device && !json_array_size(fleet->broken) &&
        (a->selector.shards == 1 || a->minutes > 0)) {
        fputs("opcert: no kernel of these devices takes any of the cases\n", stderr);
        return untested(a, "no kernel takes any of the cases", true);
    }
    if (start_recording(a, fleet, selection, checks, &pool.recorder) != OPC_OK)
        return opc_refuse();

    opc_catch_interruptions();
    opc_status status = run_checks(a, &pool, selection, checks);
    opc_pool_release(&pool);
    if (status != OPC_OK)
        opc_refuse();
    else if (a->recorder.out && opc_reduce_findings(fleet, &a->fleet.setup, a->recorder.out,
                                                    a->reduce_seconds, pool.recorder) != OPC_OK)
        opc_recorder_say(pool.recorder, "%s", opc_error());
    bool wrong = opc_recorder_progress(pool.recorder).faults;
    int exit_status = opc_recorder_close(pool.recorder, status == OPC_OK && !pool.cut_short);
    if (exit_status != OPC_EXIT_PASS && !wrong)
        exit_status = untestable(a, exit_status);
    return a->gtest.wanted ? opc_gtest_finish(&a->gtest, exit_status, has_device, NULL)
                           : exit_status;
}

static int find_and_run(arguments *a, opc_fleet *fleet, opc_selection *selection)
{
    bool ask_program = a->fleet.setup.program && a->selector.by_default;
    if (!ask_program && select_cases(a, selection) != OPC_OK)
        return opc_refuse();
    int status = opc_find_fleet(&a->fleet, fleet);
    if (status == OPC_EXIT_USAGE)
        return untestable(a, status);
    if (ask_program && select_offered(a, fleet, selection) != OPC_OK)
        return opc_refuse();
    /* A baseline may know of a device that should have been there. */
    if (fleet->count || json_array_size(fleet->broken) || a->recorder.baseline)
        return run_on(a, fleet, selection);
    return untested(a, "no OpenCL device was found", false);
}

int opc_run_command(int argc, char **argv)
{
    static const struct argp_child children[] = {{&opc_selection_argp, 0, "Cases:", 1},
                                                 {&opc_fleet_argp, 0, "Devices:", 2},
                                                 {&opc_results_argp, 0, "Results:", 3},
                                                 {0}};
    static const struct argp parser = {
        options, parse, "[CASE...]",
        "Check devices against the references. By default: level smoke, on every OpenCL device and "
        "every SIMD tier of the host.\v"
        "Exit status: 0 all passed; 1 a check did not; 2 bad usage or input; 77 nothing was "
        "tested.\n\n"
        "With --gtest_list_tests, --gtest_filter=PATTERNS or --gtest_output=xml:FILE, it speaks "
        "GoogleTest's protocol.\n\n"
        "Examples:\n"
        "  opcert run\n"
        "  opcert run --level full --icd build/libdriver.so --out results\n"
        "  opcert run --network resnet50 --device nvidia\n"
        "  opcert run 'convert src=4x64 type=f16 post=gelu_erf' --build specialised",
        .children = children};
    arguments a = {.jobs = (int)opc_min(omp_get_num_procs(), DEFAULT_JOBS), .reduce_seconds = 60};
    if (opc_gtest_take_options(&a.gtest, &argc, argv) != OPC_OK)
        return opc_refuse();
    argp_parse(&parser, argc, argv, 0, NULL, &a);
    if (a.minutes > 0 && !a.selector.seed_given)
        a.selector.seed = fresh_seed();
    a.fleet.excluded = &a.selector.excluded_checks;
    a.recorder.gtest = a.gtest.wanted;

    int status = a.gtest.wanted ? opc_gtest_select(&a.gtest, &a.selector, &a.fleet) : -1;
    if (status >= 0)
        return status;
    opc_selection selection = {0};
    opc_fleet fleet = {0};
    status = find_and_run(&a, &fleet, &selection);
    opc_fleet_release(&fleet);
    opc_selection_release(&selection);
    return status;
}
