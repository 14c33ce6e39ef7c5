/* resample on the simulated device. */
#include <stdlib.h>

#include "ref/ops/resample/resample.h"
#include "ref/tests/device.h"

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
    if (d->model.f32_coordinates) {
        float coordinate = f32_coordinate(d, p->coords, in, out, o);
        if (d->skips_pads)
            coordinate = fminf(fmaxf(coordinate, 0), (float)(in - 1));
        below = (int64_t)floorf(coordinate);
        upper = minus(d, plain(coordinate), plain((float)below));
    }
    taps[0] = (tap){opc_max(0, opc_min(below, in - 1)), minus(d, plain(1), upper)};
    taps[1] = (tap){opc_max(0, opc_min(below + 1, in - 1)), upper};
    return upper.value != 0 || d->model.f32_coordinates ? 2 : 1;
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

SIMULATES(resample, resample)
SIMULATES(resample_bwd, resample)
