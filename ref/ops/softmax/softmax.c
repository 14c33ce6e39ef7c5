#include "ref/ops/softmax/softmax.h"

#define FIELD(name) OPC_PARAM(opc_softmax_params, name)

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "The input's shape", .fallback = NULL},
    {"axis", OPC_KEY_INT, FIELD(axis), "The axis of a row, from 0; by default the last",
     .fallback = "auto", .max = OPC_MAX_RANK - 1, .names_axes = true, .derive = opc_last_axis},
    {"scale", OPC_KEY_REAL, FIELD(scale), "Multiplies src", .fallback = "1"},
    {"mask", OPC_KEY_SHAPE, FIELD(mask), "An f32 input that is added then; it broadcasts to src",
     .fallback = "none"},
    {"log", OPC_KEY_INT, FIELD(log), "1 gives the logarithm", .fallback = "0", .max = 1},
    {0},
};

static opc_status check(opc_case *c)
{
    opc_softmax_params *p = (opc_softmax_params *)c->params;
    OPC_TRY(opc_check_axis(&p->src, &p->axis, &p->along));
    p->scale = opc_to_f32(p->scale);
    opc_add_source(c, "src", &p->src);
    c->dst.shape = p->src;
    c->terms = c->row.length = p->src.dim[p->along];
    c->row.step = opc_rows_of(&p->src, ~1u << p->along).length;
    c->work = 8;
    c->sums = true;
    return opc_add_mask(c, &p->mask, &p->src, "src=");
}

/* The last weight is 1. Each other lies an eighth of a step past an f16, and so does their sum. */
static double sparse_score(const opc_case *c, int64_t i, double x)
{
    double weight = floor(fabs(x) * 20) / 64 + 0x1p-13;
    return i == c->terms - 1 ? 0 : opc_apply1(OPC_LOG, weight, false);
}

/* The fills' large values would leave each row a single 1, so these choose the scores instead. */
static double shaped(const opc_case *c, int64_t row, int64_t i, double x)
{
    double scale = opc_softmax_of(c)->scale, negligible = -OPC_NEGLIGIBLE / scale;
    int exponent;
    switch (c->fill) {
    case OPC_EXACT:
        if (row % 2 && i > 0 && fmod(x, 4) == 0)
            return negligible;
        return opc_row_keeps(c, row, i, c->terms, opc_exact_scores(c)) ? 0 : negligible;
    case OPC_SPARSE:
        return opc_row_keeps(c, row, i, c->terms, 4) ? sparse_score(c, i, x) / scale : negligible;
    case OPC_SAME_SIGN:
        return (((c->seed + (uint64_t)row) % 2 ? -112 : 96) + frexp(x, &exponent)) / scale;
    default: return opc_brought_below(x, c->dst_type == OPC_F16 ? 4 : 32) / scale;
    }
}

static void shape_values(const opc_case *c, int input, void *dense)
{
    const opc_softmax_params *p = opc_softmax_of(c);
    const unsigned fills =
        1u << OPC_EXACT | 1u << OPC_SPARSE | 1u << OPC_SAME_SIGN | 1u << OPC_TIES | 1u << OPC_WIDE;
    opc_rows rows = opc_rows_of(&p->src, 1u << p->along);
    if (input == c->mask)
        opc_fill_mask(c, p->src.rank - 1 - p->along, 1, dense);
    else if (input == 0 && fills >> c->fill & 1 && p->scale != 0)
        opc_rows_rewrite(c, 0, &rows, shaped, dense);
}

static opc_status prepare(opc_job *job)
{
    job->exact = false;
    return OPC_OK;
}

static double lowest_finite(const opc_job *job, const opc_weights *w, const double *score)
{
    if (isfinite(w->min))
        return w->min;
    double lowest = INFINITY;
    for (int64_t i = 0; i < job->c->row.length; i++)
        lowest = isfinite(score[i]) ? fmin(lowest, score[i]) : lowest;
    return lowest;
}

/* What a hugely negative score adds to the worst error of any. */
static double error_of_lowest(const opc_job *job, const opc_weights *w, const double *score)
{
    const opc_softmax_params *p = opc_softmax_of(job->c);
    /* Rounding toward zero, it or its depth stops at the largest float. */
    if (p->log && job->model.truncates && fmax(w->max, 0) - lowest_finite(job, w, score) > FLT_MAX)
        return INFINITY;
    /*
     * A kernel may fuse scale * src - maximum, which leaves what the maximum's own product lost. In
     * an online softmax any score can be the maximum for a while, and that remainder's exp can
     * overflow.
     */
    int exponent;
    if (w->min > -0x1p20 || p->mask.rank || fabs(frexp(p->scale, &exponent)) == 0.5)
        return 0;
    return opc_gamma(1, &job->model) * fmax(-lowest_finite(job, w, score), 0);
}

/* A score is off by a few roundings of |scale * src| + |mask|, unless it is just src. */
static opc_scores scores_of(const opc_job *job, const opc_weights *w, double overlap)
{
    const opc_softmax_params *p = opc_softmax_of(job->c);
    double error = opc_load_error(job, job->c->type) * (fabs(p->scale) + 2);
    if (p->scale != 1 || p->mask.rank)
        error += opc_gamma(5, &job->model) * (fabs(w->max) + 2 * overlap);
    if (job->model.flushes && p->scale != 0 && fabs(p->scale) < 0x1p-125)
        error = INFINITY;
    return (opc_scores){job->c->terms, error, error, w->max == 0 && w->spread + overlap == 0};
}

opc_softmax_bound opc_softmax_bound_of(const opc_job *job, const opc_weights *w,
                                       const double *score, double overlap)
{
    const opc_softmax_params *p = opc_softmax_of(job->c);
    const opc_model *model = &job->model;
    opc_scores scores = scores_of(job, w, overlap);
    scores.worst_error += error_of_lowest(job, w, score);
    opc_weight_errors e = opc_weight_errors_of(job, w, &scores);
    double logarithm = opc_apply1(OPC_LOG, w->sum, false), fixed = e.own + e.sum + e.division;
    double of_logarithm = opc_relative_error(OPC_LOG, model) + opc_gamma(2, model);
    double log_error = of_logarithm * (logarithm + fixed) + (model->relaxed ? 0x1p-21 : 0);
    /* A kernel may take the logarithm off the exponent, and not divide. */
    if (!p->log)
        fixed += fmin(log_error + e.slope * logarithm, e.whole ? 1 / (8 * w->notable) : INFINITY);
    double most = fixed + e.slope * OPC_VANISHING;

    opc_softmax_bound bound = {.bounded = e.known && most < 0.5, .range = OPC_OPEN};
    if (isnan(w->sum) && isfinite(w->max) && !p->mask.rank && !model->finite_only)
        bound.range = (opc_range){NAN, NAN};
    bound.normaliser = p->log ? logarithm : 1 / w->sum;
    bound.slope = e.slope / (1 - most);
    bound.relative = p->log ? opc_gamma(2, model) : fixed / (1 - most);
    bound.floor = p->log ? fixed / (1 - most) + log_error + opc_gamma(2, model) * fabs(w->max)
                         : 2 * e.underflow;
    bound.deepest = p->log ? 4.0 * FLT_MAX : OPC_VANISHING;
    return bound;
}

const opc_op opc_softmax_op = {
    .index = OPC_OP_softmax,
    .name = "softmax",
    .summary = "Turns each row of scores into probabilities, or their logarithms",
    .example = "softmax src=2x4x5x37 scale=0.125 mask=5x37",
    .keys = keys,
    .refused_types = OPC_INTEGER_TYPES,
    .accumulates = true,
    .check = check,
    .shape_values = shape_values,
    .prepare = prepare,
    .scalar_row = opc_softmax_row,
};
