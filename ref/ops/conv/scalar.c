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

opc_element opc_conv_scalar(const opc_job *job, const int64_t *at)
{
    const opc_conv_params *p = opc_conv_of(job->c);
    int64_t filter = at[1], taps = p->geometry.taps;
    opc_products products = {.job = job};
    for (int64_t tap = 0; tap < taps; tap++) {
        int64_t index = opc_conv_source_index(job->c, at, tap);
        opc_factor x = {0};
        if (index >= 0) {
            x = opc_factor_at(job, OPC_CONV_SRC, index);
            x.value -= (double)p->src_zero;
        }
        opc_add_product(&products, x, opc_factor_at(job, OPC_CONV_WEIGHTS, filter * taps + tap));
    }
    return opc_products_result(products, p->bias ? OPC_CONV_BIAS : -1, filter, filter);
}
