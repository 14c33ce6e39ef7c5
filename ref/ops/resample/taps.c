/* Which elements each output of a resampling reads, with what weights, and how precisely. */
#include <stdlib.h>

#include "ref/ops/resample/resample.h"

/* An axis keeps its taps if its two sizes add up to no more: at most 3 MB. */
#define SHORT_AXIS 32768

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
static int forward_taps(const opc_job *job, const opc_tap_axis *axis, int64_t o,
                        opc_tap taps[OPC_MAX_TAPS])
{
    const opc_resample_params *p = opc_resample_of(job->c);
    if (p->mode == OPC_NEAREST) {
        taps[0] = (opc_tap){opc_resample_nearest(p, axis->in, axis->out, o), 1, 1};
        return 1;
    }
    int64_t n = axis->coordinate.slope * o + axis->coordinate.offset;
    int64_t d = axis->coordinate.denominator;
    int64_t below = opc_floor_div(n, d), rest = n - below * d;
    double u = opc_unit_roundoff(&job->model);

    /* A division below 1, whose ULP is at most u; a subtraction; and its operands' conversions. */
    double slack = rest ? (opc_ulps(OPC_DIV, &job->model) + (d > 1 << 24 ? 2.5 : 0.5)) * u : 0;
    if (rest && job->c->accumulate) /* the fraction and its complement, each rounded below 1 */
        slack += opc_sum_format(job->c, &job->model).unit;
    bool strays = axis->strays;
    if (strays)
        slack += 8 * u * (fabs((double)n / (double)d) + 1);
    if (slack >= 1) /* the coordinate may miss even the neighbouring taps: the result is open */
        slack = INFINITY;

    const double weights[] = {0, (double)(d - rest) / (double)d, (double)rest / (double)d, 0};
    /* Libraries raise a negative coordinate to 0, and then give element 1 a weight of zero. */
    bool raised = below < 0 && !job->model.first_rules;
    const bool read[] = {strays && weights[2] <= slack, true, strays || rest,
                         strays && (weights[1] <= slack || raised)};
    int count = 0;
    for (int i = 0; i < OPC_MAX_TAPS; i++)
        if (read[i])
            taps[count++] =
                (opc_tap){clamped(below - 1 + i, axis->in), weights[i], weights[i] + slack};
    return count;
}

/* The first forward output whose coordinate is at least i, or their number. */
static int64_t first_reaching(const opc_tap_axis *axis, int64_t i)
{
    opc_coordinate s = axis->coordinate;
    if (!s.slope)
        return i > 0 ? axis->out : 0;
    return clamped(-opc_floor_div(s.offset - i * s.denominator, s.slope), axis->out + 1);
}

void opc_taps_start_making(opc_taps *taps, const opc_tap_table *table, int axis, int64_t position)
{
    const opc_tap_axis *a = &table->axis[axis];
    taps->next = taps->end = taps->made;
    taps->o = table->transposed ? first_reaching(a, position - 1 - a->strays) : position;
    taps->last = table->transposed ? first_reaching(a, position + 1 + a->strays) : position + 1;
    taps->position = position;
    taps->table = table;
    taps->axis = a;
}

/* The transpose takes, in their order, those forward taps that read its position. */
const opc_tap *opc_taps_make_next(opc_taps *taps)
{
    int count = 0;
    for (; !count && taps->o < taps->last; taps->o++) {
        opc_tap *made = taps->made;
        int all = forward_taps(taps->table->job, taps->axis, taps->o, made);
        for (int i = 0; i < all; i++)
            if (!taps->table->transposed)
                count++;
            else if (made[i].index == taps->position)
                made[count++] = (opc_tap){taps->o, made[i].weight, made[i].most};
    }
    taps->end = taps->made + count;
    taps->next = taps->made + 1;
    return count ? taps->made : NULL;
}

int64_t opc_taps_count_made(const opc_tap_table *table, int axis, int64_t position)
{
    opc_taps taps;
    int64_t count = 0;
    for (opc_taps_start_making(&taps, table, axis, position); opc_taps_next(&taps);)
        count++;
    return count;
}

bool opc_has_taps(const opc_tap_table *table, const int64_t *position, int axes)
{
    for (int axis = 0; axis < axes; axis++) {
        const opc_tap_axis *a = &table->axis[axis];
        if (table->transposed && a->out < 2 * a->in && !opc_taps_count(table, axis, position[axis]))
            return false;
    }
    return true;
}

static bool has_fragile_tap(const opc_job *job, const opc_tap_axis *axis)
{
    bool found = false;
    for (int64_t o = 0; o < axis->out && !found; o++) {
        opc_tap taps[OPC_MAX_TAPS];
        for (int i = forward_taps(job, axis, o, taps); i--;)
            found |= taps[i].most >= 2 * taps[i].weight;
    }
    return found;
}

static size_t kept_bytes(const opc_tap_table *table, int axis)
{
    const opc_tap_axis *a = &table->axis[axis];
    if (a->in + a->out > SHORT_AXIS)
        return 0;
    return (size_t)((table->transposed ? a->in : a->out) + 1) * sizeof(int64_t) +
           (size_t)a->out * OPC_MAX_TAPS * sizeof(opc_tap);
}

static void keep_taps(opc_tap_table *table, int axis, int64_t *first)
{
    opc_tap_axis *a = &table->axis[axis];
    int64_t positions = table->transposed ? a->in : a->out, count = 0;
    opc_tap *kept = (opc_tap *)(first + positions + 1);
    for (int64_t i = 0; i < positions; i++) {
        opc_taps taps;
        first[i] = count;
        opc_taps_start_making(&taps, table, axis, i);
        for (const opc_tap *tap; (tap = opc_taps_next(&taps));)
            kept[count++] = *tap;
    }
    first[positions] = count;
    a->first = first;
    a->kept = kept;
}

opc_status opc_resample_make_taps(opc_job *job, bool transposed)
{
    const opc_resample_params *p = opc_resample_of(job->c);
    opc_tap_table table = {job, .transposed = transposed, .most_terms = INT64_MAX};
    int64_t in[3], out[3];
    opc_spatial_sizes(transposed ? &p->dst : &p->src, in);
    opc_spatial_sizes(transposed ? &p->src : &p->dst, out);
    size_t bytes = sizeof table;
    for (int i = 0; i < 3; i++) {
        bool computed = job->model.first_rules ? in[i] != out[i] : i >= 5 - p->src.rank;
        bool strays = p->mode == OPC_LINEAR && job->model.f32_coordinates && computed;
        table.axis[i] = (opc_tap_axis){
            in[i], out[i], opc_resample_coordinate(p->coords, in[i], out[i]), .strays = strays};
        table.fragile |= strays && !job->model.first_rules;
        table.fragile = table.fragile || has_fragile_tap(job, &table.axis[i]);
        bytes += kept_bytes(&table, i);
    }
    opc_tap_table *state = job->state = malloc(bytes);
    if (!state)
        return opc_no_memory();
    *state = table;
    job->scalar_only = job->c->accumulate == OPC_ACCUMULATE_F16;
    char *next = (char *)(state + 1);
    for (int i = 0; i < 3; next += kept_bytes(state, i++))
        if (kept_bytes(state, i))
            keep_taps(state, i, (int64_t *)next);
    return OPC_OK;
}

opc_sum_bound opc_resample_bound(const opc_job *job, int64_t terms)
{
    terms = opc_min(terms, ((const opc_tap_table *)job->state)->most_terms);
    /* Besides the additions, a linear term is converted and takes one product for each axis. */
    bool linear = opc_resample_of(job->c)->mode == OPC_LINEAR;
    double each = linear ? job->c->dst.shape.rank - 1 : job->c->accumulate == OPC_ACCUMULATE_F16;
    double roundings = (double)opc_max(terms - 1, 0) + each;
    opc_format format = opc_sum_format(job->c, &job->model);
    return (opc_sum_bound){opc_gamma_of(roundings, format.unit),
                           (double)terms * (each + 1) * format.underflow, format.max};
}
