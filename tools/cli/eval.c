#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "conformance/run/runner.h"
#include "conformance/run/targets.h"
#include "conformance/worker/worker.h"
#include "datasets/npy.h"
#include "tools/cli/command.h"

enum { INPUT = 0x100, OUTPUT };

typedef struct {
    opc_case c;
    opc_fleet_options fleet;
    double max_memory, max_work;
    const char *inputs[OPC_MAX_INPUTS], *output;
    int input_count;

    char *tensors; /* the exchange file: see opc_exchange_offset() */
    const void *given[OPC_MAX_INPUTS];
} evaluation;

static error_t parse(int key, char *text, struct argp_state *state)
{
    evaluation *e = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &e->fleet;
        state->child_inputs[1] = &e->max_memory;
        state->child_inputs[2] = &e->max_work;
        break;
    case INPUT:
        if (!strchr(text, '=') || e->input_count == OPC_MAX_INPUTS)
            argp_error(state, "--input '%s' is not NAME=FILE.npy for one of the case's inputs",
                       text);
        e->inputs[e->input_count++] = text;
        break;
    case OUTPUT: e->output = text; break;
    case ARGP_KEY_ARGS: opc_option_case(state, &e->c); break;
    case ARGP_KEY_NO_ARGS: argp_error(state, "the case line is missing"); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static opc_status read_input(evaluation *e, const char *argument)
{
    const char *path = strchr(argument, '=') + 1;
    char name[64], buffer[512];
    snprintf(name, sizeof name, "%.*s", (int)(path - 1 - argument), argument);
    int input = opc_case_find_input(&e->c, name);
    if (input < 0) {
        opc_text names = opc_text_over(buffer, sizeof buffer);
        for (int i = 0; i < e->c.inputs; i++)
            opc_text_add(&names, i ? ", %s" : "%s", e->c.input[i].name);
        return opc_fail("the case has no input '%s'; its inputs are %s", name, buffer);
    }
    if (e->given[input])
        return opc_fail("--input %s is given twice", name);
    void *dense = e->tensors + opc_exchange_offset(&e->c, input);
    e->given[input] = dense;
    return opc_npy_read(path, &e->c.input[input], dense);
}

static opc_status read_inputs(evaluation *e)
{
    OPC_TRY(opc_check_memory(&e->c, e->max_memory));
    OPC_TRY(opc_check_work(&e->c, e->max_work));
    size_t bytes = opc_exchange_offset(&e->c, OPC_DST) + opc_bytes(&e->c.dst);
    int fd = e->fleet.setup.exchange = memfd_create("tensors", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, (off_t)bytes) ||
        (e->tensors = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED)
        return opc_fail("no memory for the tensors: %s", strerror(errno));
    for (int i = 0; i < e->input_count; i++)
        OPC_TRY(read_input(e, e->inputs[i]));
    return OPC_OK;
}

/* A line for each run of the last axis. */
static int deliver(const evaluation *e, const void *dense)
{
    const opc_tensor *dst = &e->c.dst;
    if (e->output)
        return opc_npy_write(e->output, dst, dense) == OPC_OK ? OPC_EXIT_PASS : opc_refuse();
    int64_t count = opc_elements(&dst->shape), width = dst->shape.dim[dst->shape.rank - 1];
    for (int64_t i = 0; i < count; i++) {
        char buffer[32];
        opc_text value = opc_text_over(buffer, sizeof buffer);
        opc_text_add_element(&value, dst->type, opc_load_bits(dst->type, dense, i));
        printf("%s%c", buffer, (i + 1) % width ? ' ' : '\n');
    }
    return OPC_EXIT_PASS;
}

static void warn_if_weak(bool weak)
{
    if (weak)
        fputs("opcert: the case is weak (" OPC_WEAK_MEANING
              "); with `opcert list` and `run`, " OPC_WEAK_HINT "\n",
              stderr);
}

static int on_host(const evaluation *e, const opc_device *device, const opc_inputs *inputs)
{
    const opc_tier *tier;
    opc_result *result;
    if (opc_tier_find(device->name, &tier) != OPC_OK ||
        opc_compute(&e->c, inputs, &(opc_model){0}, tier, &result) != OPC_OK)
        return opc_refuse();
    int status = deliver(e, result->expected);
    warn_if_weak(opc_result_is_weak(result));
    opc_result_free(result);
    return status;
}

/* The device's output is delivered even if it is wrong: that is when it is wanted most. */
static int take_check(const evaluation *e, const opc_check *check)
{
    int status = OPC_EXIT_PASS;
    if (check->hash[0])
        status = deliver(e, e->tensors + opc_exchange_offset(&e->c, OPC_DST));
    warn_if_weak(check->status == OPC_PASS && check->weak);
    if (check->status == OPC_PASS || status != OPC_EXIT_PASS)
        return status;
    opc_print_line(stderr, "opcert: %s on %s: %s", opc_outcome_names[check->status], check->device,
                   check->reason);
    return check->status == OPC_SKIP ? OPC_EXIT_UNTESTED : OPC_EXIT_FAIL;
}

static int on_device(const evaluation *e, const opc_device *device)
{
    opc_targets targets = {0};
    opc_add_targets(&targets, &e->fleet, device, &e->c, &(opc_sample){0});
    if (!targets.count) {
        opc_set_error("variant %s does not take this case on %s; see `opcert help %s`",
                      e->fleet.kernel ? e->fleet.kernel : e->fleet.variant, device->name,
                      e->c.op->name);
        return opc_refuse();
    }
    json_t *given = json_array();
    for (int i = 0; i < e->c.inputs; i++)
        json_array_append_new(given, json_boolean(e->given[i]));
    opc_history history = {0};
    opc_runner runner = {.setup = &e->fleet.setup, .history = &history};
    int status = opc_runner_check(&runner, &e->c, &targets.item[0],
                                  json_pack("{so}", "given", given)) == OPC_OK
                     ? take_check(e, &runner.check)
                     : opc_refuse();
    opc_runner_stop(&runner);
    opc_history_release(&history);
    return status;
}

static int evaluate(const evaluation *e, const opc_inputs *inputs)
{
    opc_fleet fleet;
    int status = opc_find_fleet(&e->fleet, &fleet);
    if (status != OPC_EXIT_PASS) {
        opc_fleet_release(&fleet);
        return status;
    }
    if (fleet.count > 1) {
        opc_set_error("eval runs on one device, but %d match, such as '%s' and '%s'", fleet.count,
                      fleet.device[0].name, fleet.device[1].name);
        status = opc_refuse();
    } else if (fleet.device[0].kind == OPC_HOST &&
               (e->fleet.variant || e->fleet.kernel || e->fleet.build >= 0)) {
        opc_set_error("--variant and --build need an OpenCL device: name one with --device");
        status = opc_refuse();
    } else {
        status = fleet.device[0].kind != OPC_HOST ? on_device(e, &fleet.device[0])
                                                  : on_host(e, &fleet.device[0], inputs);
    }
    opc_fleet_release(&fleet);
    return status;
}

int opc_eval_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"input", INPUT, "NAME=FILE.npy", 0,
         "An input's values; the others come from the case's fill", 0},
        {"output", OUTPUT, "FILE.npy", 0, "Write the output here, and do not print it", 0},
        {0},
    };
    static const struct argp_child children[] = {{&opc_fleet_argp, 0, "Devices:", 1},
                                                 {.argp = &opc_memory_argp},
                                                 {.argp = &opc_work_argp},
                                                 {0}};
    static const struct argp parser = {
        options, parse, "CASE",
        "Compute one case on one device, by default cpu. Tensors are dense, in logical order. An "
        "OpenCL device's output is also judged, and a wrong one gives exit status 1.\v"
        "Examples:\n"
        "  opcert eval 'convert src=2x4 post=relu'\n"
        "  opcert eval 'resample src=1x1x4 dst=1x1x8 mode=linear' \\\n"
        "      --device 0 --input src=in.npy --output out.npy",
        .children = children};
    static evaluation e;
    argp_parse(&parser, argc, argv, 0, NULL, &e);
    if (!e.fleet.name_count && !e.fleet.icd_count)
        e.fleet.names[e.fleet.name_count++] = "cpu";

    opc_inputs inputs;
    if (read_inputs(&e) != OPC_OK || opc_inputs_make(&e.c, e.given, &inputs) != OPC_OK)
        return opc_refuse();
    int status = evaluate(&e, &inputs);
    opc_inputs_release(&inputs);
    return status;
}
