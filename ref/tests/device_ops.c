/* The simulated device's kernels. */
#include <stdlib.h>

#include "ref/ops/conv/conv.h"
#include "ref/ops/eltwise/eltwise.h"
#include "ref/ops/resample/resample.h"
#include "ref/tests/device.h"
#include "ref/tests/support.h"

#define MAX_TERMS 4096

static number sum_of(device *d, const number *terms, int count)
{
    if (d->order == PAIRWISE && count > 2)
        return plus(d, sum_of(d, terms, count / 2),
                    sum_of(d, terms + count / 2, count - count / 2));
    int lanes = (int)opc_min(d->order == FOUR_LANES ? 4 : 1, count);
    number lane[4] = {{0}};
    for (int i = 0; i < count; i++) {
        number term = terms[d->order == BACKWARD ? count - 1 - i : i];
        lane[i % lanes] = i < lanes ? term : plus(d, lane[i % lanes], term);
    }
    for (int i = 1; i < lanes; i++)
        lane[0] = plus(d, lane[0], lane[i]);
    return lane[0];
}

static float through_memory(device *d, opc_type type, float x)
{
    bool may_flush = d->model.embedded && type == OPC_F16 && fabsf(x) < 0x1p-14f;
    return may_flush && roll(&d->luck, 0, 1) ? copysignf(0, x) : x;
}

static number load(device *d, const solved *s, int input, int64_t index)
{
    double x = input_at(s, input, index);
    float value = opc_is_integer(s->c.input[input].type) ? from_integer(d, x) : (float)x;
    if (d->tf32)
        value = opc_float_from_bits((opc_bits_from_float(value) + 0x1000) & ~0x1fffu);
    return plain(through_memory(d, s->c.input[input].type, value));
}

static number conv(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    const opc_conv_params *p = opc_conv_of(&s->c);
    int count = 0;
    for (int64_t tap = 0; tap < p->geometry.taps; tap++) {
        int64_t index = opc_conv_source_index(&s->c, at, tap);
        if (index >= 0 || !d->skips_pads)
            terms[count++] = times(d, index < 0 ? plain(0) : load(d, s, OPC_CONV_SRC, index),
                                   load(d, s, OPC_CONV_WEIGHTS, at[1] * p->geometry.taps + tap));
    }
    if (p->bias)
        terms[count++] = load(d, s, OPC_CONV_BIAS, at[1]);
    return sum_of(d, terms, count);
}

static number fold(device *d, opc_eltwise_mode mode, number x, number t)
{
    switch (mode) {
    case OPC_MODE_SUM: return plus(d, x, t);
    case OPC_MODE_SUB: return minus(d, x, t);
    case OPC_MODE_PROD: return times(d, x, t);
    case OPC_MODE_DIV: return over(d, x, t);
    case OPC_MODE_MIN: return least(d, x, t);
    case OPC_MODE_MAX: return most(d, x, t);
    case OPC_MODE_MOD:
        return plain(maybe_flushed(d, fmodf(maybe_flushed(d, x.value), maybe_flushed(d, t.value))));
    case OPC_MODE_POW: return power(d, x, t);
    case OPC_MODE_SQUARED_DIFF: x = minus(d, x, t); return times(d, x, x);
    default: break;
    }
    if (mode <= OPC_MODE_GE)
        return compared(d, opc_eltwise_modes[mode], x, t);
    float truths = compared(d, "ne", x, plain(0)).value + compared(d, "ne", t, plain(0)).value;
    return plain(mode == OPC_MODE_AND  ? truths == 2
                 : mode == OPC_MODE_OR ? truths > 0
                                       : truths == 1);
}

static number eltwise(device *d, const solved *s, const int64_t *at)
{
    const opc_eltwise_params *p = opc_eltwise_of(&s->c);
    number x = plain(0);
    for (int i = 0; i < p->src.count; i++) {
        const opc_shape *shape = &p->src.item[i];
        int64_t index = 0;
        for (int axis = 0; axis < shape->rank; axis++)
            index = index * shape->dim[axis] +
                    at[s->c.dst.shape.rank - shape->rank + axis] % shape->dim[axis];
        number t = load(d, s, i, index);
        if (opc_eltwise_coeff(p, i) != 1)
            t = times(d, t, plain((float)opc_eltwise_coeff(p, i)));
        x = i ? fold(d, p->mode, x, t) : t;
    }
    return x;
}

typedef struct {
    int64_t index;
    number weight;
} tap;

static number ratio(device *d, double a, double b)
{
    return over(d, plain((float)a), plain((float)b));
}

/* The formulas that frameworks use, with the scale computed either first or last. */
static float f32_coordinate(device *d, opc_coords coords, int64_t in, int64_t out, int64_t o)
{
    bool corners = coords == OPC_ALIGN_CORNERS;
    float half = coords == OPC_HALF_PIXEL ? 0.5f : 0;
    number from = plain((float)(in - corners)), to = plain((float)opc_max(out - corners, 1));
    number position = plain((float)o + half);
    number scaled =
        d->textbook ? over(d, times(d, position, from), to) : times(d, position, over(d, from, to));
    return minus(d, scaled, plain(half)).value;
}

static int forward_taps(device *d, const opc_resample_params *p, int64_t in, int64_t out, int64_t o,
                        tap taps[2])
{
    taps[0] = (tap){opc_resample_nearest(p, in, out, o), plain(1)};
    if (p->mode == OPC_NEAREST)
        return 1;
    opc_coordinate s = opc_resample_coordinate(p->coords, in, out);
    int64_t below = opc_floor_div(s.slope * o + s.offset, s.denominator);
    int64_t rest = s.slope * o + s.offset - below * s.denominator;
    number upper = rest ? ratio(d, (double)rest, (double)s.denominator) : plain(0);
    if (d->model.f32_coordinates && in != out) {
        float coordinate = f32_coordinate(d, p->coords, in, out, o);
        below = (int64_t)floorf(coordinate);
        upper = minus(d, plain(coordinate), plain((float)below));
    }
    taps[0] = (tap){opc_max(0, opc_min(below, in - 1)), minus(d, plain(1), upper)};
    taps[1] = (tap){opc_max(0, opc_min(below + 1, in - 1)), upper};
    return upper.value != 0 ? 2 : 1;
}

/* The elements of src along one axis that position `at` of dst reads. */
static int axis_taps(device *d, const opc_case *c, int axis, int64_t at, tap *taps)
{
    const opc_resample_params *p = opc_resample_of(c);
    if (c->op == &opc_resample_op)
        return forward_taps(d, p, p->src.dim[axis], p->dst.dim[axis], at, taps);
    int count = 0;
    for (int64_t o = 0; o < p->src.dim[axis]; o++) {
        if (llabs(opc_resample_nearest(p, p->dst.dim[axis], p->src.dim[axis], o) - at) > 2)
            continue;
        tap pair[2];
        for (int i = 0, n = forward_taps(d, p, p->dst.dim[axis], p->src.dim[axis], o, pair); i < n;
             i++)
            if (pair[i].index == at)
                taps[count++] = (tap){o, pair[i].weight};
    }
    return count;
}

static number resample(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    static tap taps[3][MAX_TERMS];
    const opc_shape *src = &s->c.input[0].shape;
    opc_shape choices = {.rank = src->rank - 2};
    for (int axis = 0; axis < choices.rank; axis++)
        choices.dim[axis] = axis_taps(d, &s->c, axis + 2, at[axis + 2], taps[axis]);
    int count = (int)opc_elements(&choices);
    for (int i = 0; i < count; i++) {
        int64_t choice[OPC_MAX_RANK], from[OPC_MAX_RANK] = {at[0], at[1]};
        opc_coordinates(&choices, i, choice);
        number weight = plain(1);
        for (int axis = 0; axis < choices.rank; axis++) {
            from[axis + 2] = taps[axis][choice[axis]].index;
            weight = times(d, weight, taps[axis][choice[axis]].weight);
        }
        terms[i] = times(d, plain(weight.value), load(d, s, 0, opc_dense_index(src, from)));
    }
    return sum_of(d, terms, count);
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

static double finish(device *d, const solved *s, running x, int64_t index, int64_t channel)
{
    const opc_case *c = &s->c;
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

/* Copies and integer work leave a device no freedom, so the reference's values stand for them. */
static opc_result *exact_part(const solved *s)
{
    opc_case bare = s->c;
    bare.post.count = 0;
    bare.prior = -1;
    bare.dst.type = bare.dst_type = bare.integer ? OPC_S32 : OPC_F32;
    opc_result *result;
    ck_assert_ok(opc_compute(&bare, &s->inputs, &(opc_model){0}, NULL, &result));
    return result;
}

void device_run(device *d, const solved *s, void *output)
{
    const opc_case *c = &s->c;
    opc_result *exact = c->integer || c->copies ? exact_part(s) : NULL;
    for (int64_t i = 0; i < outputs_of(s); i++) {
        int64_t at[OPC_MAX_RANK] = {0};
        opc_coordinates(&c->dst.shape, i, at);
        running x = {.whole = c->integer};
        if (exact) {
            x.integer = opc_load(exact->c.dst_type, exact->expected, i);
            x.real = plain(through_memory(d, c->type, (float)x.integer));
        } else {
            x.real = c->op == &opc_conv_op      ? conv(d, s, at)
                     : c->op == &opc_eltwise_op ? eltwise(d, s, at)
                                                : resample(d, s, at);
        }
        opc_store(c->dst_type, output, i, finish(d, s, x, i, at[1]));
    }
    opc_result_free(exact);
}
