#include "ref/ops/softmax/weights.h"

opc_weights opc_weigh(const double *score, int64_t count, double *weight)
{
    opc_weights w = {.min = INFINITY, .max = -INFINITY};
    for (int64_t i = 0; i < count; i++) {
        w.min = score[i] < w.min ? score[i] + 0.0 : w.min;
        w.max = score[i] > w.max ? score[i] + 0.0 : w.max;
    }
    opc_lanes sum = {{0}};
    for (int64_t i = 0; i < count; i++) {
        weight[i] = opc_apply1(OPC_EXP, score[i] - w.max, false);
        opc_lanes_add(&sum, i, weight[i]);
        if (w.max - score[i] < OPC_NOTABLE) {
            w.notable++;
            w.spread = fmax(w.spread, w.max - score[i]);
        }
    }
    w.sum = opc_lanes_sum(&sum);
    return w;
}

/* With scores that err by at most this, a weight that is not notable adds less than STRAY. */
#define WORST_ERROR 3
#define STRAY 0x1p-52

/* What exp and its argument may lose below the smallest normal number, for each weight. */
static double underflow_of(const opc_model *model, const opc_weights *w)
{
    double depth = fmin(w->max - w->min, FLT_MAX);
    return 8 * opc_underflow(model) + (model->relaxed ? depth * 0x1p-147 : 0);
}

opc_weight_errors opc_weight_errors_of(const opc_job *job, const opc_weights *w,
                                       const opc_scores *scores)
{
    const opc_model *model = &job->model;
    opc_format sums = opc_sum_format(job->c, model);
    double n = (double)scores->length, exponential = opc_relative_error(OPC_EXP, model);
    opc_weight_errors e = {.own = scores->error + 2 * exponential + opc_gamma(1, model)};
    /* Four roundings for the argument of exp, and four for the score. Relaxed, 2 ULP more. */
    e.slope = opc_gamma(8, model) + (model->relaxed ? 0x1p-22 : 0);
    e.division = opc_gamma(opc_division_roundings(model), model);
    e.underflow = underflow_of(model, w);
    e.stray = (n - w->notable) * STRAY + n * e.underflow;

    /* Rounding toward zero, adding even a tiny number can cost a whole step. */
    bool truncates = model->truncates || (job->c->accumulate && model->truncates_f16);
    e.additions = truncates ? n : w->notable;
    /* Only in the relaxed model may exp(0) differ from 1, so there every step may rescale. */
    e.whole =
        scores->zeros && !model->relaxed && e.additions == w->notable && w->notable <= sums.whole;
    double rescalings = e.whole ? 0 : model->relaxed ? n + 16 : e.additions - 1;
    e.rescaling = rescalings * (fmax(exponential, sums.unit) + sums.unit) * (1 + 0x1p-9);

    /* The heavier a weight, the fewer larger scores there are to rescale it. */
    double share = model->relaxed || truncates ? 1 : fmin((1 + e.rescaling) / 2, 1);
    double mean_depth = fmin(w->spread, 0.71 * (ilogb(n) + 1));
    e.sum = e.own + e.slope * mean_depth + share * e.rescaling + e.stray +
            opc_adding_error(&sums, e.additions, e.whole) +
            (e.whole ? 0 : 2 * e.additions * sums.underflow);

    e.known = isfinite(w->max) && !isnan(w->sum) && scores->worst_error <= WORST_ERROR &&
              2 * n < sums.max && (w->notable == n || n * exponential <= 2) &&
              !(model->finite_only && w->min < -FLT_MAX);
    return e;
}
