#include "ref/core/contraction.h"

#include <inttypes.h>
#include <stdlib.h>

#include "ref/core/block_format.h"
#include "ref/core/tier.h"

static opc_pitches dense_pitches(int64_t groups, int64_t channels, const int64_t size[3])
{
    int64_t plane = size[0] * size[1] * size[2];
    return (opc_pitches){
        0, groups * channels * plane, channels * plane, plane, {size[1] * size[2], size[2], 1}};
}

opc_contraction opc_convolution(const opc_contraction_shape *shape, bool bias)
{
    opc_contraction k = {.shape = *shape,
                         .src = 0,
                         .weights = 1,
                         .bias = bias ? 2 : -1,
                         .src_at = dense_pitches(shape->groups, shape->channels, shape->in),
                         .weights_at = dense_pitches(1, shape->channels, shape->kernel),
                         .dst_at = dense_pitches(shape->groups, shape->filters, shape->out)};
    k.weights_at.group *= shape->filters;
    return k;
}

opc_status opc_check_src_zero(const opc_case *c, int64_t src_zero)
{
    const opc_type_info *type = &opc_types[c->type];
    if (src_zero && !type->integer)
        return opc_fail("src_zero=%" PRId64 " needs type s8 or u8, not %s", src_zero, type->name);
    if ((double)src_zero < type->min || (double)src_zero > type->max)
        return opc_fail("src_zero=%" PRId64 " is outside the range of %s", src_zero, type->name);
    return OPC_OK;
}

void opc_add_bias(opc_case *c, int64_t filters)
{
    opc_add_input(c, "bias", c->integer ? OPC_S32 : OPC_F32, &(opc_shape){1, {filters}}, OPC_BIAS);
    c->terms++;
}

opc_factor opc_factor_at(const opc_job *job, int input, int64_t index)
{
    const opc_tensor *tensor = &job->c->input[input];
    if (tensor->format) {
        opc_block_weight w = opc_block_weight_at(tensor->format, job->input[input], index);
        return (opc_factor){w.value, w.magnitude, OPC_F32};
    }
    double value = opc_load(tensor->type, job->input[input], index);
    return (opc_factor){value, value, tensor->type};
}

void opc_add_product(opc_products *products, opc_factor x, opc_factor w)
{
    const opc_job *job = products->job;
    const opc_contraction_bounds *bounds = job->state;
    if (job->c->integer) {
        products->integer += (uint32_t)(int32_t)(x.value * w.value);
        return;
    }
    products->sum += x.value * w.value;
    products->total +=
        opc_factor_magnitude(x.size, &bounds->src) * opc_factor_magnitude(w.size, &bounds->weights);
    if (x.value != 0 && w.value != 0 &&
        (fabs(x.value) < opc_storage_flush(job, x.type) ||
         fabs(w.value) < opc_storage_flush(job, w.type)))
        products->lost += fabs(x.value * w.value);
}

opc_element opc_products_result(opc_products products, int bias, int64_t index, int64_t filter)
{
    const opc_job *job = products.job;
    const opc_contraction_bounds *bounds = job->state;
    double added = bias < 0 ? 0 : opc_factor_at(job, bias, index).value;
    if (job->c->integer)
        return opc_exactly((int32_t)(products.integer + (uint32_t)(int32_t)added));
    double sum = products.sum + added;
    double total = products.total + opc_factor_magnitude(added, &bounds->bias);
    opc_range range = {sum, sum};
    if (!job->exact && !(total <= bounds->exact_up_to)) {
        opc_filter_bound own = opc_filter_bound_of(job, filter);
        opc_sum_bound bound = {own.gamma, own.underflow, bounds->max};
        range = own.fragile && !isfinite(sum) ? OPC_OPEN : opc_bounded_sum(sum, total, &bound);
    }
    return (opc_element){sum, opc_with_loss(range, products.lost)};
}

/* Half a step of 127, and two roundings to f16: of the scale, and of the block's sum. */
#define Q8_ERROR (1.0 / 254 + 0x1p-10 + 0x1p-20)

/* The study of a job's inputs: whether its sums are exact, and how far each filter's may err. */
typedef struct {
    opc_contraction_bounds bounds;
    const opc_job *job;
    opc_contraction k;
    const opc_tensor *weights;
    opc_format sum, src, weight; /* what each may be rounded to */
    opc_filter_bound filter[];   /* of each, unless they are short */
} study;

/* The bound of a filter with fewer taps would outweigh it, and is found again at each use. */
#define KEPT_TAPS 32

/* What one filter holds. */
typedef struct {
    opc_census census;
    /* Only of blocks: */
    opc_grid grid;
    bool scale_may_flush;
} filter_facts;

static opc_factor_rule rule_of(const opc_format *format, const opc_case *c)
{
    /* A term's gamma is at least its factor's unit, or else the sum's. */
    double boost = format->unit > 0 ? ldexp(1, -ilogb(format->unit))
                   : c->accumulate  ? 0x1p11
                                    : 0x1p25;
    return (opc_factor_rule){format->flushes || format->unit > 0 ? format->normal : 0, boost,
                             format->flushes ? INFINITY : format->normal, format->max};
}

static double lowest_bit(float x)
{
    uint32_t bits = opc_bits_from_float(fabsf(x));
    return x == 0            ? INFINITY
           : bits & 0x7fffff ? fabsf(x) - opc_float_from_bits(bits & (bits - 1))
                             : fabsf(x);
}

static bool has_codes(const opc_block_format *format, const uint8_t *block, int first)
{
    for (int i = first; i < first + format->group; i++)
        if (format->zero || format->code(block, i))
            return true;
    return false;
}

static filter_facts study_blocks(const study *s, int64_t filter)
{
    const opc_block_format *format = s->weights->format;
    int64_t blocks = s->k.shape.taps / format->values;
    const uint8_t *block = s->job->input[s->k.weights];
    block += filter * blocks * format->bytes;
    double normal = s->weight.flushes ? s->weight.normal : 0;
    if (format->kind != OPC_MXFP4)
        normal = fmax(normal, opc_storage_flush(s->job, OPC_F16));
    filter_facts f = {.grid = {INFINITY, 0}};
    for (; blocks--; block += format->bytes)
        for (int i = 0; i < format->values; i += format->group) {
            opc_block_scales g = format->scales(block, i);
            f.census.non_finite |= !isfinite(g.d) || !isfinite(g.dmin);
            float d = g.scale && has_codes(format, block, i) ? fabsf(g.d) : 0;
            float dmin = g.min ? fabsf(g.dmin) : 0;
            if (d == 0 && dmin == 0)
                continue;
            double largest = (double)d * abs(g.scale) * (format->largest_code + format->zero) +
                             (double)dmin * g.min;
            double quantum = lowest_bit(d) < lowest_bit(dmin) ? lowest_bit(d) : lowest_bit(dmin);
            f.census.nonzero += format->group;
            f.grid.largest = largest > f.grid.largest ? largest : f.grid.largest;
            f.grid.quantum = quantum < f.grid.quantum ? quantum : f.grid.quantum;
            f.scale_may_flush |= (d > 0 && d < normal) || (dmin > 0 && dmin < normal);
        }
    return f;
}

/* A filter's weights lie in runs, each of which is followed by the next filter's. */
static opc_census census_of_filter(const study *s, int64_t filter)
{
    const opc_contraction_shape *g = &s->k.shape;
    const void *data = s->job->input[s->k.weights];
    int64_t run = s->k.weights_at.item;
    int64_t first = filter / g->filters * s->k.weights_at.group + filter % g->filters * run;
    if (run == g->taps)
        return opc_census_of(s->weights->type, data, first, run);
    opc_census census = {0};
    for (int64_t tap = 0; tap < g->taps; first += g->filters * run)
        for (int64_t i = 0; i < run; i++, tap++) {
            double size = fabs(opc_load(s->weights->type, data, first + i));
            census.nonzero += size != 0;
            census.subnormal |= size > 0 && size < FLT_MIN;
            census.non_finite |= !isfinite(size);
        }
    return census;
}

/* A term whose weight is zero adds no rounding, which is what makes fill=sparse sharp. */
static opc_filter_bound bound_filter(const study *s, const filter_facts *f)
{
    const opc_case *c = s->job->c;
    const opc_model *model = &s->job->model;
    bool narrow = c->accumulate || c->precision || s->weights->format;
    int64_t roundings = opc_min(f->census.nonzero + (s->k.bias >= 0), c->terms);
    /* Each 16 values may add their offset apart. Then come two scales and the weight's rounding. */
    if (s->weights->format)
        roundings += f->census.nonzero / 16 + 4;
    opc_sum_bound bound = {0};
    if (roundings > 1 || model->flushes || model->truncates || narrow)
        bound = opc_sum_bound_of(&s->sum, (double)roundings,
                                 (1 + s->src.unit) * (1 + s->weight.unit) - 1);
    return (opc_filter_bound){f->scale_may_flush ? INFINITY : bound.gamma,
                              /* What a sum of codes loses to underflow is scaled with it. */
                              bound.underflow * fmax(1, f->grid.largest),
                              narrow ||
                                  (model->flushes ? f->census.subnormal || f->census.non_finite
                                                  : f->census.non_finite && s->k.shape.padded)};
}

opc_filter_bound opc_filter_bound_of(const opc_job *job, int64_t filter)
{
    const study *s = job->state;
    if (s->k.shape.taps >= KEPT_TAPS)
        return s->filter[filter];
    return bound_filter(s, &(filter_facts){.census = census_of_filter(s, filter)});
}

static void bound_plain_filters(study *s, int64_t filters)
{
    int64_t taps = s->k.shape.taps;
    /* Scattered weights are slow to count, and most often all are ordinary numbers. */
    opc_census all = {0};
    if (s->k.weights_at.item != taps)
        all = opc_census_of(s->weights->type, s->job->input[s->k.weights], 0, filters * taps);
    bool ordinary = all.nonzero == filters * taps && !all.subnormal && !all.non_finite;
#pragma omp parallel if (opc_use_threads((double)(filters * taps)) && !ordinary)
    {
        OPC_DEFAULT_FLOATS;
#pragma omp for schedule(static)
        for (int64_t i = 0; i < filters; i++) {
            opc_census census = ordinary ? (opc_census){.nonzero = taps} : census_of_filter(s, i);
            s->filter[i] = bound_filter(s, &(filter_facts){.census = census});
        }
    }
}

/* Returns the grid of all the weights, whose `largest` covers their magnitudes. */
static opc_grid bound_block_filters(study *s, int64_t filters)
{
    double quantum = INFINITY, largest = 0;
#pragma omp parallel reduction(min        \
                               : quantum) \
    reduction(max                         \
              : largest) if (opc_use_threads((double)(filters * s->k.shape.taps)))
    {
        OPC_DEFAULT_FLOATS;
#pragma omp for schedule(static)
        for (int64_t i = 0; i < filters; i++) {
            filter_facts f = study_blocks(s, i);
            s->filter[i] = bound_filter(s, &f);
            quantum = f.scale_may_flush || f.census.non_finite ? 0 : fmin(quantum, f.grid.quantum);
            largest = fmax(largest, f.grid.largest);
        }
    }
    return (opc_grid){quantum, largest};
}

/* Whether each block of the source is whole steps of a power of two in f16, and its sum an f16. */
static bool quantises_without_loss(const opc_tensor *source, const void *data)
{
    for (int64_t first = 0; first < opc_elements(&source->shape); first += OPC_Q8_VALUES) {
        double quantum = INFINITY, largest = 0, sum = 0;
        for (int i = 0; i < OPC_Q8_VALUES; i++) {
            double x = opc_load(source->type, data, first + i);
            if (!isfinite(x))
                return false;
            quantum = fmin(quantum, lowest_bit((float)x));
            largest = fmax(largest, fabs(x));
            sum += x;
        }
        if (largest > 0 && (largest != 127 * quantum || quantum < 0x1p-14 || quantum > 0x1p15 ||
                            fabs(sum) > 2048 * lowest_bit((float)sum)))
            return false;
    }
    return true;
}

static void choose_rules(study *s)
{
    const opc_case *c = s->job->c;
    const opc_model *model = &s->job->model;
    const opc_block_format *format = s->weights->format;
    opc_contraction_bounds *b = &s->bounds;
    s->sum = opc_sum_format(c, model);
    s->src = opc_factor_format(c, model, c->type);
    s->weight = opc_factor_format(c, model, format ? OPC_F32 : s->weights->type);
    if (format && c->accumulate) /* the weights may be unpacked as `half` */
        s->weight = (opc_format){s->weight.unit + 3 * s->sum.unit,
                                 0,
                                 s->sum.normal,
                                 s->sum.max,
                                 fmin(s->weight.whole, s->sum.whole),
                                 s->sum.flushes};
    b->src = rule_of(&s->src, c);
    b->weights = rule_of(&s->weight, c);
    b->bias = (opc_factor_rule){model->flushes ? FLT_MIN : 0, 0x1p25, INFINITY, FLT_MAX};
    b->max = s->sum.max;
    /* A block's sum of codes times sources, before it is scaled, reaches 2^21 times a source. */
    if (format)
        b->src.max = fmin(b->src.max, 0x1p106);
    /* In f16 it is a group's, unless it is of integers. Its roundings add less than a sixteenth. */
    if (format && c->accumulate && c->precision != OPC_PRECISION_Q8)
        b->src.max = fmin(b->src.max, s->sum.max * 15 / 16 / format->group /
                                          (format->largest_code + format->zero));
    b->quantises = c->precision == OPC_PRECISION_Q8 &&
                   !quantises_without_loss(&c->input[s->k.src], s->job->input[s->k.src]);
    if (b->quantises) {
        bool flushes = model->embedded || model->flushes_f16 || s->sum.normal > FLT_MIN;
        s->src.unit = Q8_ERROR;
        b->src = (opc_factor_rule){127 * 0x1p-14, 256, flushes ? INFINITY : 127 * 0x1p-14,
                                   fmin(127 * 65504.0, b->src.max)};
    }
}

/* Sets `exact_up_to`, and returns whether no sum can pass it. */
static bool find_exact_sums(study *s, const opc_grid *block_grid)
{
    const opc_job *job = s->job;
    const opc_contraction *k = &s->k;
    s->bounds.exact_up_to = -1;
    opc_grid src = opc_grid_of(&job->c->input[k->src], job->input[k->src]), bias = {INFINITY, 0};
    if (s->bounds.quantises || !opc_format_holds(&s->src, src.quantum, src.largest) ||
        src.largest > s->bounds.src.max)
        return false;
    opc_grid weights = block_grid ? *block_grid : opc_grid_of(s->weights, job->input[k->weights]);
    if (k->bias >= 0)
        bias = opc_grid_of(&job->c->input[k->bias], job->input[k->bias]);
    double quantum = fmin(src.quantum * weights.quantum, bias.quantum);
    if (!opc_format_holds(&s->weight, weights.quantum, weights.largest) || quantum < s->sum.normal)
        return false;
    if (!k->all_or_none_exact)
        s->bounds.exact_up_to = fmin(quantum * s->sum.whole, s->sum.max / 2);
    double taps = (double)(job->c->terms - (k->bias >= 0));
    return opc_format_holds(&s->sum, quantum, taps * src.largest * weights.largest + bias.largest);
}

opc_status opc_contraction_prepare(opc_job *job, const opc_contraction *k)
{
    if (job->c->integer)
        return OPC_OK;
    const opc_tensor *weights = &job->c->input[k->weights];
    const opc_block_format *format = weights->format;
    int64_t values = opc_elements(&weights->shape);
    int64_t filters = (format ? values / format->bytes * format->values : values) / k->shape.taps;
    if (k->shape.taps < KEPT_TAPS)
        filters = 0;
    study *s = job->state = malloc(sizeof *s + (size_t)filters * sizeof s->filter[0]);
    if (!s)
        return opc_no_memory();
    *s = (study){.job = job, .k = *k, .weights = weights};

    job->scalar_only = opc_storage_flush(job, weights->type) > 0; /* only it counts lost terms */
    choose_rules(s);
    if (format) {
        opc_grid grid = bound_block_filters(s, filters);
        job->exact = find_exact_sums(s, &grid);
    } else if (!(job->exact = find_exact_sums(s, NULL))) {
        bound_plain_filters(s, filters);
    }
    return OPC_OK;
}
