#include "conformance/run/runner.h"
#include "conformance/run/targets.h"
#include "conformance/worker/worker.h"
#include "ref/core/layout.h"
#include "tools/cli/command.h"

#define COPY_BYTES (256 << 20)

enum { JSON = 0x100, REPEAT };

typedef struct {
    opc_selector selector;
    opc_fleet_options fleet;
    bool json;
    int repeat;

    opc_runner runner;
    opc_history history;
    const opc_device *device;
    double copy_rate; /* bytes read and written in a second, or 0 before it is measured */
    int passed, failed;
} benchmark;

static error_t parse(int key, char *text, struct argp_state *state)
{
    benchmark *b = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &b->selector;
        state->child_inputs[1] = &b->fleet;
        break;
    case JSON: b->json = true; break;
    case REPEAT: b->repeat = opc_option_count(state, "--repeat", text, OPC_MAX_TIMINGS); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static double seconds_of(const opc_runner *runner)
{
    return json_real_value(json_object_get(runner->reply, "seconds"));
}

/* Each element counts once, however often it is read. */
static double bytes_of(const opc_case *c)
{
    double bytes = (double)opc_bytes(&c->dst);
    for (int i = 0; i < c->inputs; i++)
        bytes += (double)opc_bytes(&c->input[i]);
    return bytes;
}

static double operations_of(const opc_case *c)
{
    bool weighted = opc_case_find_input(c, "weights") >= 0;
    return (double)opc_elements(&c->dst.shape) * (double)(c->work ? c->work : c->terms) *
           (weighted ? 2 : 1);
}

static void print_timing(const benchmark *b, const opc_case *c)
{
    const opc_check *check = &b->runner.check;
    double seconds = fmax(seconds_of(&b->runner), 1e-9);
    double gflops = operations_of(c) / seconds * 1e-9, gbps = bytes_of(c) / seconds * 1e-9;
    if (!b->json) {
        printf("%12.4f %10.1f %8.1f  %-13s %s\n", seconds * 1e3, gflops, gbps, check->variant,
               c->line);
        return;
    }
    json_t *line = json_pack("{sssssssssfsfsfsf}", "case", c->line, "device", check->device,
                             "variant", check->variant, "build", check->build, "seconds", seconds,
                             "gflops", gflops, "gbps", gbps, "copy_gbps", b->copy_rate * 1e-9);
    json_dumpf(line, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(line);
}

static opc_status start_device(benchmark *b, const opc_case *c, const opc_target *target)
{
    OPC_TRY(opc_runner_check(&b->runner, c, target, json_pack("{si}", "copy", COPY_BYTES)));
    b->copy_rate = seconds_of(&b->runner) > 0 ? 2 / seconds_of(&b->runner) : 0;
    b->device = target->device;
    if (!b->json)
        opc_print_line(stdout, "%s copies at %.1f GB/s\n%12s %10s %8s  %-13s %s",
                       target->device->name, b->copy_rate * 1e-9, "ms", "GFLOP/s", "GB/s",
                       "variant", "case");
    return OPC_OK;
}

static opc_status time_target(benchmark *b, const opc_case *c, const opc_target *target)
{
    if (b->device != target->device)
        OPC_TRY(start_device(b, c, target));
    OPC_TRY(opc_runner_check(&b->runner, c, target, json_pack("{si}", "time", b->repeat)));
    const opc_check *check = &b->runner.check;
    b->passed += check->status == OPC_PASS;
    b->failed += opc_is_failure(check->status);
    if (check->status == OPC_PASS)
        print_timing(b, c);
    else
        opc_print_line(stderr, "opcert: not timed: %s on %s, variant %s: %s\n%s",
                       opc_outcome_names[check->status], check->device, check->variant, c->line,
                       check->reason);
    fflush(stdout);
    return OPC_OK;
}

static opc_status time_device(benchmark *b, const opc_device *device,
                              const opc_selection *selection)
{
    for (int64_t offset = 0; offset < selection->bytes;) {
        opc_case c;
        opc_sample sample;
        opc_targets targets = {0};
        OPC_TRY(opc_selection_read(selection, &offset, &c, &sample));
        if (opc_case_memory(&c) <= b->selector.max_memory)
            opc_add_targets(&targets, &b->fleet, device, &c, &sample);
        for (int i = 0; i < targets.count; i++)
            OPC_TRY(time_target(b, &c, &targets.item[i]));
    }
    return OPC_OK;
}

static int time_fleet(benchmark *b, const opc_fleet *fleet, const opc_selection *selection)
{
    b->fleet.setup.alone = true;
    b->fleet.setup.timeout *= b->repeat;
    if (b->fleet.build < 0)
        b->fleet.build = OPC_SPECIALISED;
    b->runner = (opc_runner){.setup = &b->fleet.setup, .history = &b->history};
    opc_status status = OPC_OK;
    for (int i = 0; i < fleet->count && status == OPC_OK; i++)
        status = time_device(b, &fleet->device[i], selection);
    opc_runner_stop(&b->runner);
    opc_history_release(&b->history);
    if (status != OPC_OK)
        return opc_refuse();
    return b->failed ? OPC_EXIT_FAIL : b->passed ? OPC_EXIT_PASS : OPC_EXIT_UNTESTED;
}

int opc_bench_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"json", JSON, NULL, 0, "Print an object a line", 0},
        {"repeat", REPEAT, "N", 0, "Timings to take the median of (default: 9)", 0},
        {0},
    };
    static const struct argp_child children[] = {
        {&opc_selection_argp, 0, "Cases:", 1}, {&opc_fleet_argp, 0, "Devices:", 2}, {0}};
    static const struct argp parser = {
        options, parse, "[CASE...]",
        "Time each variant after a warm-up, by device events, beside the device's copy bandwidth. "
        "A "
        "time counts only if the output passes. On cpu it covers expected values and intervals. "
        "The "
        "defaults are --network resnet50 and --build specialised.\v"
        "Examples:\n"
        "  opcert bench --device cpu\n"
        "  opcert bench --json --device 0 'eltwise src=4096x4096,4096x4096'",
        .children = children};
    benchmark b = {.repeat = 9};
    argp_parse(&parser, argc, argv, 0, NULL, &b);
    b.selector.no_twins = !b.selector.twins;
    if (b.selector.by_default) {
        b.selector.level = NULL;
        b.selector.network = "resnet50";
    }
    opc_selection selection;
    if (opc_select(&b.selector, &selection) != OPC_OK)
        return opc_refuse();
    opc_fleet fleet;
    int status = opc_find_fleet(&b.fleet, &fleet);
    if (status == OPC_EXIT_PASS)
        status = time_fleet(&b, &fleet, &selection);
    opc_fleet_release(&fleet);
    opc_selection_release(&selection);
    return status;
}
