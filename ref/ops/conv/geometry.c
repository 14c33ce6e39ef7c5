/* The shape rule of ops with a sliding window. */
#include <inttypes.h>

#include "ref/ops/conv/conv.h"

static opc_status check_channels(const opc_conv_params *p)
{
    if (p->src.rank < 3 || p->src.rank > 5)
        return opc_fail("src=%s must be N x C and 1 to 3 spatial sizes",
                        opc_shape_text(&p->src).text);
    if (p->weights.rank != p->src.rank)
        return opc_fail("weights=%s must have the rank of src=%s", opc_shape_text(&p->weights).text,
                        opc_shape_text(&p->src).text);
    if (p->src.dim[1] % p->groups)
        return opc_fail("%" PRId64 " input channels do not divide into groups=%" PRId64,
                        p->src.dim[1], p->groups);
    if (p->transposed)
        return p->weights.dim[0] == p->src.dim[1]
                   ? OPC_OK
                   : opc_fail("weights=%s has %" PRId64
                              " input channels, but must have C = %" PRId64,
                              opc_shape_text(&p->weights).text, p->weights.dim[0], p->src.dim[1]);
    if (p->weights.dim[0] % p->groups)
        return opc_fail("%" PRId64 " output channels do not divide into groups=%" PRId64,
                        p->weights.dim[0], p->groups);
    if (p->weights.dim[1] != p->src.dim[1] / p->groups)
        return opc_fail(
            "weights=%s has %" PRId64 " input channels, but must have C/groups = %" PRId64,
            opc_shape_text(&p->weights).text, p->weights.dim[1], p->src.dim[1] / p->groups);
    return OPC_OK;
}

static opc_status derive_axis(opc_conv_params *p, int axis)
{
    opc_contraction_shape *g = &p->geometry;
    int axes = p->src.rank - 2, i = 3 - axes + axis;
    int64_t padded = g->in[i] + g->pad[i] + g->pad_end[i];
    if (g->kernel[i] - 1 > (padded - 1) / g->dilation[i])
        return opc_fail("a kernel of %" PRId64 " with dilation=%" PRId64 " is larger than the "
                        "padded input of %" PRId64 " on spatial axis %d",
                        g->kernel[i], g->dilation[i], padded, axis);
    g->out[i] = (padded - 1 - (g->kernel[i] - 1) * g->dilation[i]) / g->stride[i] + 1;
    return OPC_OK;
}

opc_status opc_conv_check_window(opc_conv_params *p)
{
    OPC_TRY(check_channels(p));
    OPC_TRY(opc_fit_spatial("stride", &p->stride, &p->src));
    OPC_TRY(opc_fit_spatial("dilation", &p->dilation, &p->src));
    OPC_TRY(opc_fit_spatial("pad", &p->pad, &p->src));
    OPC_TRY(opc_fit_spatial("pad_end", &p->pad_end, &p->src));

    opc_contraction_shape *g = &p->geometry;
    *g = (opc_contraction_shape){.batch = p->src.dim[0],
                                 .groups = p->groups,
                                 .channels = p->src.dim[1] / p->groups,
                                 .filters = p->transposed ? p->weights.dim[1]
                                                          : p->weights.dim[0] / p->groups,
                                 .out = {1, 1, 1},
                                 .stride = {1, 1, 1},
                                 .dilation = {1, 1, 1},
                                 .taps = p->src.dim[1] / p->groups * opc_plane(&p->weights)};
    opc_spatial_sizes(&p->src, g->in);
    opc_spatial_sizes(&p->weights, g->kernel);
    for (int axes = p->src.rank - 2, axis = 0, i = 3 - axes; axis < axes; axis++, i++) {
        g->stride[i] = opc_spatial(&p->stride, axes, axis);
        g->dilation[i] = opc_spatial(&p->dilation, axes, axis);
        g->pad[i] = opc_spatial(&p->pad, axes, axis);
        g->pad_end[i] = opc_spatial(&p->pad_end, axes, axis);
        g->padded |= g->pad[i] || g->pad_end[i];
    }
    return OPC_OK;
}

opc_status opc_conv_check_geometry(opc_case *c)
{
    opc_conv_params *p = (opc_conv_params *)c->params;
    const opc_contraction_shape *g = &p->geometry;
    OPC_TRY(opc_conv_check_window(p));
    int axes = p->src.rank - 2;
    c->dst.shape = (opc_shape){p->src.rank, {g->batch, p->weights.dim[0]}};
    for (int axis = 0; axis < axes; axis++) {
        OPC_TRY(derive_axis(p, axis));
        c->dst.shape.dim[2 + axis] = g->out[3 - axes + axis];
    }
    c->terms = g->taps;
    return OPC_OK;
}
