#include "ref/core/contraction.h"

#include <stdlib.h>

static bool sums_exactly(const opc_job *job, const opc_contraction *k)
{
    const int inputs[] = {k->src, k->weights, k->bias};
    opc_grid grid[3] = {[2] = {INFINITY, 0}};
    for (int i = 0; i < OPC_COUNT(inputs) && inputs[i] >= 0; i++) {
        grid[i] = opc_grid_of(&job->c->input[inputs[i]], job->input[inputs[i]]);
        if (grid[i].quantum < FLT_MIN)
            return false;
    }
    opc_grid src = grid[0], weights = grid[1], bias = grid[2];
    return opc_sums_exactly(fmin(src.quantum * weights.quantum, bias.quantum),
                            (double)k->shape.taps * src.largest * weights.largest + bias.largest);
}

/* A term whose weight is zero adds no rounding, which is what makes fill=sparse exact. */
static opc_filter_bound bound_of(const opc_job *job, const opc_contraction *k, int64_t filter)
{
    const opc_model *model = &job->model;
    int64_t taps = k->shape.taps;
    opc_census weights = opc_census_of(job->c->type, job->input[k->weights], filter * taps, taps);
    int64_t terms = weights.nonzero + (k->bias >= 0);
    bool subnormal = weights.subnormal, non_finite = weights.non_finite;
    opc_filter_bound bound = {.fragile = model->flushes ? subnormal || non_finite
                                                        : non_finite && k->shape.padded};
    if (terms > 1 || model->flushes || model->truncates) {
        bound.gamma = opc_gamma((double)terms, model);
        bound.underflow = 2 * (double)terms * opc_underflow(model);
    }
    return bound;
}

opc_status opc_contraction_prepare(opc_job *job, const opc_contraction *k)
{
    if (job->c->integer || sums_exactly(job, k))
        return OPC_OK;
    int64_t filters = k->shape.groups * k->shape.filters;
    opc_filter_bound *bounds = malloc((size_t)filters * sizeof *bounds);
    if (!bounds)
        return opc_no_memory();
#pragma omp parallel for if (filters * job->c->terms > OPC_THREAD_WORK)
    for (int64_t filter = 0; filter < filters; filter++)
        bounds[filter] = bound_of(job, k, filter);
    job->state = bounds;
    job->exact = false;
    return OPC_OK;
}
