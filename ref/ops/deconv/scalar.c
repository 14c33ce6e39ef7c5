/*
 * dst[n, k, o] = sum over c, t and i, where i * stride + t * dilation - pad = o, of
 *     src[n, c, i] * weights[c, k within its group, t]
 * and then the bias. c runs through the channels of k's group, and src is zero outside its sizes.
 */
#include "ref/ops/deconv/deconv.h"

bool opc_deconv_term_of(const opc_case *c, const int64_t *at, int64_t tap, opc_deconv_term *term)
{
    const opc_conv_params *p = opc_conv_of(c);
    int axes = p->src.rank - 2;
    int64_t from[OPC_MAX_RANK] = {at[0]}, weight[OPC_MAX_RANK] = {0};
    bool inside = true;
    for (int axis = axes - 1; axis >= 0; axis--) {
        int64_t t = weight[2 + axis] = tap % p->weights.dim[2 + axis];
        tap /= p->weights.dim[2 + axis];
        int64_t stride = opc_spatial(&p->stride, axes, axis);
        int64_t strides = at[2 + axis] + opc_spatial(&p->pad, axes, axis) -
                          t * opc_spatial(&p->dilation, axes, axis);
        if (strides % stride)
            return false;
        from[2 + axis] = strides / stride;
        inside &= strides >= 0 && from[2 + axis] < p->src.dim[2 + axis];
    }
    int64_t group = at[1] / p->weights.dim[1];
    weight[0] = from[1] = group * (p->src.dim[1] / p->groups) + tap;
    weight[1] = at[1] % p->weights.dim[1];
    term->src = inside ? opc_dense_index(&p->src, from) : -1;
    term->weight = opc_dense_index(&p->weights, weight);
    return true;
}

opc_element opc_deconv_scalar(const opc_job *job, const int64_t *at)
{
    const opc_conv_params *p = opc_conv_of(job->c);
    opc_products products = {.job = job};
    opc_deconv_term term;
    for (int64_t tap = 0; tap < p->geometry.taps; tap++)
        if (opc_deconv_term_of(job->c, at, tap, &term))
            opc_add_product(&products,
                            term.src < 0 ? (opc_factor){0}
                                         : opc_factor_at(job, OPC_CONV_SRC, term.src),
                            opc_factor_at(job, OPC_CONV_WEIGHTS, term.weight));
    return opc_products_result(products, p->bias ? OPC_CONV_BIAS : -1, at[1], at[1]);
}
