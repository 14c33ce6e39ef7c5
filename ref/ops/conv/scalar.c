/*
 * dst[n, k, o] = sum over c and t of
 *     (src[n, group of k * C/groups + c, o * stride + t * dilation - pad] - src_zero) * w[k, c, t]
 * and then the bias. A padded tap is a zero. Terms are added in the order of the weights.
 */
#include "ref/ops/conv/conv.h"

int64_t opc_conv_source_index(const opc_case *c, const int64_t *at, int64_t tap)
{
    const opc_conv_params *p = opc_conv_of(c);
    int axes = p->src.rank - 2;
    int64_t from[OPC_MAX_RANK] = {at[0]};
    for (int axis = axes - 1; axis >= 0; axis--) {
        int64_t t = tap % p->weights.dim[2 + axis];
        tap /= p->weights.dim[2 + axis];
        from[2 + axis] = at[2 + axis] * opc_spatial(&p->stride, axes, axis) +
                         t * opc_spatial(&p->dilation, axes, axis) -
                         opc_spatial(&p->pad, axes, axis);
        if (from[2 + axis] < 0 || from[2 + axis] >= p->src.dim[2 + axis])
            return -1;
    }
    int64_t group = at[1] / (p->weights.dim[0] / p->groups);
    from[1] = group * p->weights.dim[1] + tap;
    return opc_dense_index(&p->src, from);
}

static double load(const opc_job *job, int input, int64_t index)
{
    return opc_load(job->c->input[input].type, job->input[input], index);
}

static opc_element integer_sum(const opc_job *job, const int64_t *at)
{
    const opc_conv_params *p = opc_conv_of(job->c);
    int64_t sum = p->bias ? (int64_t)load(job, OPC_CONV_BIAS, at[1]) : 0;
    for (int64_t tap = 0; tap < p->geometry.taps; tap++) {
        int64_t index = opc_conv_source_index(job->c, at, tap);
        if (index >= 0)
            sum += ((int64_t)load(job, OPC_CONV_SRC, index) - p->src_zero) *
                   (int64_t)load(job, OPC_CONV_WEIGHTS, at[1] * p->geometry.taps + tap);
    }
    return opc_exactly((int32_t)(uint32_t)sum);
}

static opc_element float_sum(const opc_job *job, const int64_t *at)
{
    const opc_conv_params *p = opc_conv_of(job->c);
    double sum = 0, total = 0, lost = 0, normal = opc_storage_flush(job, job->c->type);
    for (int64_t tap = 0; tap < p->geometry.taps; tap++) {
        int64_t index = opc_conv_source_index(job->c, at, tap);
        double x = index < 0 ? 0 : load(job, OPC_CONV_SRC, index);
        double w = load(job, OPC_CONV_WEIGHTS, at[1] * p->geometry.taps + tap);
        sum += x * w;
        total += opc_factor_magnitude(x, &job->model) * opc_factor_magnitude(w, &job->model);
        if (x != 0 && w != 0 && (fabs(x) < normal || fabs(w) < normal))
            lost += fabs(x * w);
    }
    if (p->bias) {
        double bias = load(job, OPC_CONV_BIAS, at[1]);
        sum += bias;
        total += opc_factor_magnitude(bias, &job->model);
    }
    const opc_filter_bound *bounds = job->state;
    opc_range range =
        job->exact ? (opc_range){sum, sum} : opc_contraction_range(sum, total, &bounds[at[1]]);
    return (opc_element){sum, opc_with_loss(range, lost)};
}

opc_element opc_conv_scalar(const opc_job *job, const int64_t *at)
{
    return job->c->integer ? integer_sum(job, at) : float_sum(job, at);
}
