/*
 * score[i] = scale * src[i] + mask[i], along the axis
 * dst[i] = exp(score[i] - max) / (the sum of these), or its logarithm
 */
#include "ref/ops/softmax/softmax.h"

static opc_element output(const opc_softmax_params *p, const opc_softmax_bound *bound, double depth,
                          double weight)
{
    double value = p->log ? -depth - bound->normaliser : weight * bound->normaliser;
    if (!bound->bounded)
        return (opc_element){value, bound->range};
    depth = fmin(depth, bound->deepest);
    double error = p->log ? (bound->relative + bound->slope) * depth + bound->floor
                          : (bound->relative + bound->slope * depth) * value + bound->floor;
    return (opc_element){value, {value - error, value + error}};
}

opc_status opc_softmax_row(const opc_job *job, const int64_t *first, opc_element *row)
{
    const opc_case *c = job->c;
    const opc_softmax_params *p = opc_softmax_of(c);
    int64_t n = c->row.length, at[OPC_MAX_RANK];
    /* Both borrow the end of `row`, which is filled from its start without reaching a score early.
     */
    double *score = (double *)row + 2 * n, *weight = score - n, overlap = 0;
    memcpy(at, first, sizeof at);
    for (int64_t i = 0; i < n; i++) {
        at[p->along] = i;
        double scaled = p->scale * opc_load(c->type, job->input[0], opc_dense_index(&p->src, at));
        double mask = c->mask < 0 ? 0
                                  : opc_load(OPC_F32, job->input[c->mask],
                                             opc_broadcast_index(&p->mask, p->src.rank, at));
        score[i] = scaled + mask;
        if (score[i] > -INFINITY || scaled > FLT_MAX / 2)
            overlap = fmax(overlap, fmin(fabs(scaled), fabs(mask)));
    }
    opc_weights weights = opc_weigh(score, n, weight);
    opc_softmax_bound bound = opc_softmax_bound_of(job, &weights, score, overlap);
    for (int64_t i = 0; i < n; i++) {
        double shifted = score[i] - weights.max;
        row[i] = output(p, &bound, -shifted, opc_apply1(OPC_EXP, shifted, false));
    }
    return OPC_OK;
}
