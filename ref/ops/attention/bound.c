/* How far a device's attention may be off. docs/ops/attention.md derives this. */
#include <stdlib.h>

#include "ref/ops/attention/attention.h"

static void raise_to(float *largest, double x)
{
    if (!(fabs(x) <= *largest))
        *largest = isnan(x) ? INFINITY : (float)fabs(x);
}

opc_status opc_attention_prepare(opc_job *job)
{
    const opc_case *c = job->c;
    const opc_attention_params *p = opc_attention_of(c);
    int64_t heads = p->batch * p->key_heads;
    opc_attention_inputs *inputs = job->state =
        calloc(1, sizeof *inputs + (size_t)(heads * (1 + p->width)) * sizeof *inputs->largest);
    if (!inputs)
        return opc_no_memory();
    const void *key = job->input[OPC_ATTENTION_KEY], *value = job->input[OPC_ATTENTION_VALUE];
    for (int64_t row = 0; row < heads * p->keys; row++) {
        float *largest = inputs->largest + row / p->keys * (1 + p->width);
        for (int64_t d = 0; d < p->depth; d++)
            raise_to(largest, opc_load(c->type, key, row * p->depth + d));
        for (int64_t e = 0; e < p->width; e++)
            raise_to(largest + 1 + e, opc_load(c->type, value, row * p->width + e));
    }
    inputs->values = opc_grid_of(&c->input[OPC_ATTENTION_VALUE], value);
    job->exact = false;
    return OPC_OK;
}

void opc_attention_study(const opc_job *job, int64_t row, int64_t key_head, opc_attention_query *q)
{
    int64_t depth = opc_attention_of(job->c)->depth;
    for (int64_t d = 0; d < depth; d++) {
        double x = opc_load(job->c->type, job->input[OPC_ATTENTION_QUERY], row * depth + d);
        q->total += fabs(x);
        q->terms += x != 0;
    }
    q->largest_key = *opc_attention_largest(job, key_head);
}

/* A kernel may scale a factor before it cuts it, so even an f16 input can round again. */
typedef struct {
    opc_format sums, factors;
    double tiny; /* the most that a factor loses to underflow */
} formats;

static formats formats_of(const opc_job *job)
{
    const opc_case *c = job->c;
    formats f = {opc_sum_format(c, &job->model), opc_factor_format(c, &job->model, OPC_F32), 0};
    opc_format stored = opc_factor_format(c, &job->model, c->type);
    f.tiny =
        f.factors.flushes ? f.factors.normal : f.factors.normal * fmax(f.factors.unit, 0x1p-23);
    f.tiny = fmax(fmax(f.tiny, stored.flushes ? stored.normal : 0), opc_load_error(job, c->type));
    return f;
}

/* Of a score of this size. Eight roundings cover the scale, in whole or in two roots, and the mask.
 */
static double score_error(const opc_job *job, const formats *f, const opc_attention_query *q,
                          double size)
{
    double scale = fabs(opc_attention_of(job->c)->factor), cut = 1 + f->factors.unit;
    double growth = (1 + opc_gamma_of(q->terms + 1, f->sums.unit)) * cut * cut *
                    (1 + opc_gamma(8, &job->model));
    double lost =
        f->tiny * (q->total + q->terms * q->largest_key) + 2 * (q->terms + 1) * f->sums.underflow;
    return (growth - 1) * scale * size + (size > 0 ? growth * fmax(scale, 1) * lost : 0) +
           opc_gamma(5, &job->model) * fabs(q->weights.max) + opc_underflow(&job->model);
}

static bool may_overflow(const opc_job *job, const formats *f, const opc_attention_query *q)
{
    double scale = fabs(opc_attention_of(job->c)->factor), most = 2 * fmax(scale, 1);
    return !(most * q->size < f->sums.max && most * q->total < f->factors.max &&
             most * q->largest_key < f->factors.max) ||
           (scale > 0 && scale < 0x1p-125);
}

opc_attention_bound opc_attention_bound_of(const opc_job *job, const opc_attention_query *q)
{
    const opc_weights *w = &q->weights;
    formats f = formats_of(job);
    opc_scores scores = {opc_attention_of(job->c)->keys, score_error(job, &f, q, q->notable_size),
                         score_error(job, &f, q, q->size),
                         w->max == 0 && w->spread + q->notable_size == 0};
    opc_weight_errors e = opc_weight_errors_of(job, w, &scores);

    /* Whole weights and values on a grid: no product or sum rounds, unless the weights are scaled.
     */
    opc_grid grid = ((const opc_attention_inputs *)job->state)->values;
    bool exact = e.whole && opc_format_holds(&f.sums, grid.quantum, w->notable * grid.largest) &&
                 opc_format_holds(&f.factors, grid.quantum, grid.largest) && grid.quantum > f.tiny;
    double cut = f.factors.unit * (1 + 2 * f.factors.unit);
    double terms = opc_adding_error(&f.sums, e.additions + 1, exact);
    double common = e.sum + e.division + cut + f.sums.unit;
    if (exact) {
        common += e.own + cut;
        /* Equal weights that are divided first may be cut apart. A lost term must still show. */
        terms = fmax(terms, fmin(terms + cut, 1 / (8 * (e.additions + 1))));
    } else {
        terms += e.own + e.slope * w->spread + e.rescaling + e.division + 2 * cut;
    }

    double stretch = 1 / (1 - terms - common), rounding = exact ? 0 : e.additions;
    opc_attention_bound b = {.of_total = stretch * terms / w->sum, .of_output = stretch * common};
    b.of_largest = stretch * (2 * e.stray + 2 * rounding * f.tiny);
    b.floor = stretch * (rounding * (f.tiny + 4 * f.sums.underflow) + 4 * f.sums.underflow +
                         2 * (double)scores.length * opc_underflow(&job->model));
    if (e.known && terms + common < 0.5 && !may_overflow(job, &f, q))
        b.limit = fmin(f.sums.max / (2 * (double)scores.length), f.factors.max);
    return b;
}
