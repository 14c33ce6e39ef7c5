/*
 * dst = (src - mean) / sqrt(variance + eps) * scale + shift
 * The mean, which mode=rms takes as 0, and the biased variance are those of the row.
 */
#include "ref/ops/norm/norm.h"

static opc_moments moments_of(const opc_job *job, int64_t first)
{
    const opc_case *c = job->c;
    opc_moments m = {0};
    opc_lanes sum = {{0}}, total = {{0}}, squares = {{0}};
    for (int64_t i = 0; i < c->row.length; i++) {
        double x = opc_load(c->type, job->input[OPC_NORM_SRC], first + i);
        opc_lanes_add(&sum, i, x);
        opc_lanes_add(&total, i, fabs(x));
        m.nonzero += x != 0;
    }
    if (opc_norm_of(c)->mode != OPC_NORM_RMS)
        m.mean = opc_lanes_sum(&sum) / (double)c->row.length;
    for (int64_t i = 0; i < c->row.length; i++) {
        double x = opc_load(c->type, job->input[OPC_NORM_SRC], first + i);
        opc_lanes_add(&squares, i, (x - m.mean) * (x - m.mean));
    }
    m.squares = opc_lanes_sum(&squares);
    m.total = opc_lanes_sum(&total);
    return m;
}

static double affine(const opc_job *job, int input, int64_t index, double otherwise)
{
    const opc_norm_params *p = opc_norm_of(job->c);
    if (input > (int)p->affine)
        return otherwise;
    int64_t at[OPC_MAX_RANK];
    opc_coordinates(&p->src, index, at);
    return opc_load(OPC_F32, job->input[input], opc_broadcast_index(&p->spread, p->src.rank, at));
}

opc_status opc_norm_row(const opc_job *job, const int64_t *first, opc_element *row)
{
    const opc_case *c = job->c;
    int64_t start = opc_dense_index(&c->dst.shape, first);
    opc_moments m = moments_of(job, start);
    opc_norm_bound b = opc_norm_bound_of(job, &m);
    for (int64_t i = 0; i < c->row.length; i++) {
        double y = (opc_load(c->type, job->input[OPC_NORM_SRC], start + i) - m.mean) * b.reciprocal;
        double scale = affine(job, OPC_NORM_SCALE, start + i, 1);
        double shift = affine(job, OPC_NORM_SHIFT, start + i, 0);
        double value = y * scale + shift;
        double error =
            (b.relative * fabs(y) + b.absolute) * fabs(scale) + b.of_shift * fabs(shift) + b.floor;
        row[i] = (opc_element){value, {value - error, value + error}};
        if (!(b.reach * fabs(scale) + fabs(shift) < FLT_MAX))
            row[i].range = b.must_be_nan ? (opc_range){NAN, NAN} : OPC_OPEN;
    }
    return OPC_OK;
}
