/* What the simulated device's kernels share: sums, loads, post-ops and stores. */
#include <assert.h>

#include "ref/tests/device.h"

simulated_kernel *simulated_kernels[OPC_OPS];

/* With `bits` significant bits, and none below 2^lowest. */
static float shortened(float x, int bits, int lowest, bool truncates)
{
    if (!isfinite(x) || x == 0)
        return x;
    int last = (int)opc_max(ilogbf(x) + 1 - bits, lowest);
    return (float)ldexp((truncates ? trunc : rint)(ldexp(x, -last)), last);
}

static float to_half(device *d, float x, bool truncates)
{
    if ((d->model.flushes || d->model.flushes_f16) && fabsf(x) < 0x1p-14f && roll(&d->luck, 0, 1))
        return 0;
    x = shortened(x, 11, -24, truncates);
    return fabsf(x) > 65504 ? copysignf(INFINITY, x) : x;
}

number accumulated(device *d, number x)
{
    return d->halves ? plain(to_half(d, x.value, d->model.truncates || d->model.truncates_f16)) : x;
}

float cut_factor(device *d, const opc_case *c, float x)
{
    bool truncates = d->fuses; /* either will do, and half the devices fuse */
    switch (c->precision) {
    case OPC_PRECISION_TF32: return shortened(x, 11, -136, truncates);
    case OPC_PRECISION_BF16: return shortened(x, 8, -133, truncates);
    case OPC_PRECISION_F16: return to_half(d, x, truncates);
    default: return x;
    }
}

static float traced(device *d, float x)
{
    d->trace = (d->trace ^ opc_bits_from_float(x + 0.0f)) * UINT64_C(0x100000001b3);
    return x;
}

float cut_operand(device *d, const opc_case *c, float x)
{
    x = cut_factor(d, c, x);
    return traced(d, d->tf32 ? shortened(x, 11, -136, false) : x);
}

/* Leaves out terms[lost], if there is one. */
static number add_up(device *d, const number *terms, int count, int lost)
{
    int half = count / 2;
    if (d->order == PAIRWISE && count > 2)
        return accumulated(d, plus(d, add_up(d, terms, half, lost),
                                   add_up(d, terms + half, count - half, lost - half)));
    int lanes = (int)opc_min(d->order == FOUR_LANES ? 4 : 1, count);
    number lane[4] = {{0}};
    for (int i = 0; i < count; i++) {
        int next = d->order == BACKWARD ? count - 1 - i : i;
        number term = accumulated(d, next == lost ? plain(0) : terms[next]);
        lane[i % lanes] = i < lanes ? term : accumulated(d, plus(d, lane[i % lanes], term));
    }
    for (int i = 1; i < lanes; i++)
        lane[0] = accumulated(d, plus(d, lane[0], lane[i]));
    return lane[0];
}

number sum_of(device *d, const number *terms, int count)
{
    number sum = add_up(d, terms, count, (int)ceil(d->loses * count) - 1);
    traced(d, sum.value);
    return sum;
}

static float through_memory(device *d, opc_type type, float x)
{
    bool may_flush = d->model.embedded && type == OPC_F16 && fabsf(x) < 0x1p-14f;
    return may_flush && roll(&d->luck, 0, 1) ? copysignf(0, x) : x;
}

number load(device *d, const solved *s, int input, int64_t index)
{
    double x = input_at(s, input, index);
    float value = opc_is_integer(s->c.input[input].type) ? from_integer(d, x) : (float)x;
    opc_role role = s->c.input[input].role;
    if ((role == OPC_SOURCE || role == OPC_WEIGHTS) && input != s->c.mask)
        value = cut_operand(d, &s->c, value);
    return plain(through_memory(d, s->c.input[input].type, value));
}

/* The running result: an s32 until float arithmetic needs it. */
typedef struct {
    bool whole;
    double integer;
    number real;
} running;

static number as_real(device *d, running x)
{
    return x.whole ? plain(from_integer(d, x.integer)) : x.real;
}

static running narrowed(device *d, const opc_case *c, running x)
{
    const opc_type_info *type = &opc_types[c->dst_type];
    if (c->dst_type == OPC_F32)
        return (running){.real = as_real(d, x)};
    if (!type->integer) {
        uint32_t bits =
            opc_encode(c->dst_type, through_memory(d, c->dst_type, as_real(d, x).value));
        return (running){.real = plain((float)opc_decode(c->dst_type, bits))};
    }
    if (!x.whole) {
        float real = c->round == OPC_AWAY ? roundf(x.real.value) : rintf(x.real.value);
        x.integer = isnan(real) ? INT32_MIN * (double)roll(&d->luck, 0, 1)
                                : fmax(INT32_MIN, fmin(real, INT32_MAX));
    }
    double wrapped = opc_decode(c->dst_type, (uint32_t)(int32_t)x.integer);
    double saturated = fmax(type->min, fmin(x.integer, type->max));
    return (running){.whole = true, .integer = c->overflow == OPC_WRAP ? wrapped : saturated};
}

static double finish(device *d, const solved *s, running x, int64_t index)
{
    const opc_case *c = &s->c;
    int64_t at[OPC_MAX_RANK] = {0};
    opc_coordinates(&c->dst.shape, index, at);
    int64_t channel = at[c->dst.matrices ? c->dst.shape.rank - 1 : 1];
    for (const opc_post *step = c->post.step; step < c->post.step + c->post.count; step++) {
        if (opc_form_of(step) == OPC_POST_NARROW) {
            x = narrowed(d, c, x);
            continue;
        }
        number t = plain(0);
        if (opc_form_of(step) == OPC_POST_SUM || step->scope == OPC_PER_ELEMENT)
            t = load(d, s, step->input, index);
        else if (step->input >= 0)
            t = load(d, s, step->input, step->scope == OPC_PER_CHANNEL ? channel : 0);
        x = (running){.real = device_step(d, step, c->round == OPC_AWAY, as_real(d, x), t)};
    }
    x = narrowed(d, c, x);
    return x.whole ? x.integer : x.real.value;
}

double device_finish(device *d, const solved *s, double value, int64_t index)
{
    return finish(d, s, (running){s->c.integer, value, plain((float)value)}, index);
}

/* Copies and integer work leave a device no freedom, so the reference's values stand for them. */
static opc_result *exact_part(const solved *s)
{
    opc_case bare = s->c;
    bare.post.count = 0;
    bare.prior = -1;
    bare.dst.type = bare.dst_type = bare.integer ? OPC_S32 : OPC_F32;
    opc_result *result;
    opc_compute(&bare, &s->inputs, &(opc_model){0}, NULL, &result);
    assert(result);
    return result;
}

void device_start(device *d, const opc_case *c)
{
    d->nan_wins = c->nan == OPC_NAN_PROPAGATE || (c->nan == OPC_NAN_EITHER && d->textbook);
    d->halves |= c->accumulate == OPC_ACCUMULATE_F16;
}

void device_run(device *d, const solved *s, void *output)
{
    const opc_case *c = &s->c;
    device_start(d, c);
    opc_result *exact = c->integer || c->copies ? exact_part(s) : NULL;
    assert((exact || simulated_kernels[c->op->index]) && "the op needs SIMULATES");
    for (int64_t i = 0; i < outputs_of(s); i++) {
        int64_t at[OPC_MAX_RANK] = {0};
        opc_coordinates(&c->dst.shape, i, at);
        running x = {.whole = c->integer};
        if (exact) {
            x.integer = opc_load(exact->c.dst_type, exact->expected, i);
            x.real = plain(through_memory(d, c->type, (float)x.integer));
        } else {
            x.real = simulated_kernels[c->op->index](d, s, at);
        }
        opc_store(c->dst_type, output, i, finish(d, s, x, i));
    }
    opc_result_free(exact);
}
