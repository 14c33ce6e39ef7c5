/* Which elements each output of a resampling reads, with what weights, and how precisely. */
#include <stdlib.h>

#include "ref/ops/resample/resample.h"

#define MAX_TAPS 4

opc_coordinate opc_resample_coordinate(opc_coords coords, int64_t in, int64_t out)
{
    switch (coords) {
    case OPC_HALF_PIXEL: return (opc_coordinate){2 * in, in - out, 2 * out};
    case OPC_ALIGN_CORNERS: return (opc_coordinate){in - 1, 0, opc_max(out - 1, 1)};
    default: return (opc_coordinate){in, 0, out};
    }
}

static int64_t clamped(int64_t index, int64_t size)
{
    return opc_max(0, opc_min(index, size - 1));
}

int64_t opc_resample_nearest(const opc_resample_params *p, int64_t in, int64_t out, int64_t o)
{
    opc_coordinate s = opc_resample_coordinate(p->coords, in, out);
    int64_t n = s.slope * o + s.offset, d = s.denominator;
    switch (p->nearest) {
    case OPC_ROUND_UP: return clamped(opc_floor_div(2 * n + d, 2 * d), in);
    case OPC_ROUND_DOWN: return clamped(-opc_floor_div(d - 2 * n, 2 * d), in);
    case OPC_FLOOR: return clamped(opc_floor_div(n, d), in);
    default: return clamped(-opc_floor_div(-n, d), in);
    }
}

/* The taps of forward output o. At an edge both may have one index, as they do in a kernel. */
static int forward_taps(const opc_job *job, int64_t in, int64_t out, int64_t o,
                        opc_tap taps[MAX_TAPS])
{
    const opc_resample_params *p = opc_resample_of(job->c);
    if (p->mode == OPC_NEAREST) {
        taps[0] = (opc_tap){opc_resample_nearest(p, in, out, o), 1, 1};
        return 1;
    }
    opc_coordinate s = opc_resample_coordinate(p->coords, in, out);
    int64_t n = s.slope * o + s.offset, d = s.denominator;
    int64_t below = opc_floor_div(n, d), rest = n - below * d;
    double u = opc_unit_roundoff(&job->model);

    /* A division below 1, whose ULP is at most u; a subtraction; and its operands' conversions. */
    double slack = rest ? (opc_ulps(OPC_DIV, &job->model) + (d > 1 << 24 ? 2.5 : 0.5)) * u : 0;
    bool strays = job->model.f32_coordinates && in != out;
    if (strays)
        slack += 8 * u * (fabs((double)n / (double)d) + 1);
    if (slack >= 1) /* the coordinate may miss even the neighbouring taps: the result is open */
        slack = INFINITY;

    const double weights[MAX_TAPS] = {0, (double)(d - rest) / (double)d, (double)rest / (double)d,
                                      0};
    const bool read[MAX_TAPS] = {strays && weights[2] <= slack, true, strays || rest,
                                 strays && weights[1] <= slack};
    int count = 0;
    for (int i = 0; i < MAX_TAPS; i++)
        if (read[i])
            taps[count++] = (opc_tap){clamped(below - 1 + i, in), weights[i], weights[i] + slack};
    return count;
}

/*
 * A counting sort of the forward taps by their position in dst, which keeps their order. Without
 * `sorted`, it counts position i's in first[i + 2]; with it, first[i + 1] is where they go.
 */
static int64_t place_taps(const opc_job *job, int axis, bool transposed, int64_t *first,
                          opc_tap *sorted)
{
    int64_t src[3], dst[3], all = 0;
    opc_spatial_sizes(&opc_resample_of(job->c)->src, src);
    opc_spatial_sizes(&opc_resample_of(job->c)->dst, dst);
    int64_t in = transposed ? dst[axis] : src[axis], out = transposed ? src[axis] : dst[axis];
    for (int64_t o = 0; o < out; o++) {
        opc_tap taps[MAX_TAPS];
        int count = forward_taps(job, in, out, o, taps);
        for (int i = 0; i < count && first; i++) {
            int64_t position = transposed ? taps[i].index : o;
            if (transposed)
                taps[i].index = o;
            if (sorted)
                sorted[first[position + 1]++] = taps[i];
            else
                first[position + 2]++;
        }
        all += count;
    }
    return all;
}

opc_status opc_resample_make_taps(opc_job *job, bool transposed)
{
    int64_t size[3], count[3];
    opc_spatial_sizes(&job->c->dst.shape, size);
    size_t bytes = sizeof(opc_tap_table);
    for (int axis = 0; axis < 3; axis++) {
        count[axis] = place_taps(job, axis, transposed, NULL, NULL);
        bytes += (size_t)(size[axis] + 2) * sizeof(int64_t) + (size_t)count[axis] * sizeof(opc_tap);
    }
    opc_tap_table *table = job->state = calloc(1, bytes);
    if (!table)
        return opc_no_memory();

    void *next = table + 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t *first = next;
        opc_tap *taps = (opc_tap *)(first + size[axis] + 2);
        place_taps(job, axis, transposed, first, NULL);
        for (int64_t i = 2; i < size[axis] + 2; i++)
            first[i] += first[i - 1];
        place_taps(job, axis, transposed, first, taps);
        for (int64_t i = 0; i < count[axis]; i++)
            table->fragile |= taps[i].most >= 2 * taps[i].weight;
        table->first[axis] = first;
        table->taps[axis] = taps;
        next = taps + count[axis];
    }
    return OPC_OK;
}

opc_blend_bound opc_resample_bound(const opc_job *job, int64_t terms)
{
    /* Besides the additions, a linear term is converted and takes one product for each axis. */
    bool linear = opc_resample_of(job->c)->mode == OPC_LINEAR;
    double each = linear ? job->c->dst.shape.rank - 1 : 0;
    double roundings = (double)opc_max(terms - 1, 0) + each;
    return (opc_blend_bound){opc_gamma(roundings, &job->model),
                             (double)terms * (each + 1) * opc_underflow(&job->model)};
}
