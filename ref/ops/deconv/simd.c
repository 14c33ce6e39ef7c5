/*
 * Outputs that lie whole strides apart use the same taps. Each such phase is a convolution with a
 * stride of 1, whose window runs backwards, so no product with an inserted zero is made.
 */
#include "ref/ops/deconv/deconv.h"
#include "ref/simd/contraction/contraction.h"

/* Keeps, along one axis, the outputs from `first` on in steps of the stride. */
static void choose_phase(opc_contraction *k, int axis, int64_t first)
{
    opc_contraction_shape *g = &k->shape;
    int64_t stride = g->stride[axis], dilation = g->dilation[axis];
    int64_t step = opc_deconv_tap_step(g, axis), tap = 0;
    int64_t end = opc_min(step, g->kernel[axis]), reach = first + g->pad[axis];
    while (tap < end && (reach - tap * dilation) % stride)
        tap++;
    g->taps /= g->kernel[axis];
    g->kernel[axis] = tap < end ? opc_ceil_div(g->kernel[axis] - tap, step) : 0;
    g->taps *= g->kernel[axis];
    g->pad[axis] = (tap * dilation - reach) / stride;
    g->dilation[axis] = -step * dilation / stride;
    g->stride[axis] = 1;
    g->out[axis] = opc_ceil_div(g->out[axis] - first, stride);
    k->weights_at.origin += tap < end ? tap * k->weights_at.axis[axis] : 0;
    k->weights_at.axis[axis] *= g->kernel[axis] > 1 ? step : 0;
    k->dst_at.origin += first * k->dst_at.axis[axis];
    k->dst_at.axis[axis] *= g->out[axis] > 1 ? stride : 0;
}

static opc_status run_phases(opc_pass *pass, const opc_contraction *k, int axis)
{
    if (axis == 3)
        return opc_run_contraction(pass, k);
    for (int64_t first = 0; first < opc_min(k->shape.stride[axis], k->shape.out[axis]); first++) {
        opc_contraction phase = *k;
        choose_phase(&phase, axis, first);
        OPC_TRY(run_phases(pass, &phase, axis + 1));
    }
    return OPC_OK;
}

opc_status TIERED(opc_deconv_simd)(opc_pass *pass)
{
    opc_contraction k = opc_deconv_contraction(pass->job->c);
    return run_phases(pass, &k, 0);
}
