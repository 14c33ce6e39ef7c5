#include "ref/ops/deconv/deconv.h"

#include <inttypes.h>

#include "ref/core/fill.h"

static const opc_key keys[] = {
    OPC_CONV_KEY(src, OPC_KEY_SHAPE, "N x C x 1 to 3 spatial sizes", .fallback = NULL),
    OPC_CONV_KEY(weights, OPC_KEY_SHAPE, "C x K/groups x kernel sizes", .fallback = NULL),
    OPC_CONV_GROUPS_KEY,
    OPC_CONV_KEY(stride, OPC_KEY_SPATIAL, "Distance between inputs, in outputs", .fallback = "1",
                 .min = 1, .max = OPC_MAX_STEP),
    OPC_CONV_DILATION_KEY,
    OPC_CONV_KEY(pad, OPC_KEY_SPATIAL, "Outputs cut from the start of each spatial axis",
                 .fallback = "0", .max = OPC_MAX_STEP),
    OPC_CONV_KEY(pad_end, OPC_KEY_SPATIAL, "Outputs cut from its end", .follows = "pad",
                 .max = OPC_MAX_STEP),
    OPC_CONV_KEY(output_pad, OPC_KEY_SPATIAL, "Outputs added to its end", .fallback = "0",
                 .max = OPC_MAX_STEP),
    OPC_CONV_BIAS_KEY,
    {0},
};

int64_t opc_deconv_tap_step(const opc_contraction_shape *g, int axis)
{
    int64_t divisor = g->stride[axis];
    for (int64_t other = g->dilation[axis]; other;) {
        int64_t rest = divisor % other;
        divisor = other;
        other = rest;
    }
    return g->stride[axis] / divisor;
}

static opc_status derive_axis(opc_case *c, opc_conv_params *p, int axis)
{
    opc_contraction_shape *g = &p->geometry;
    int axes = p->src.rank - 2, i = 3 - axes + axis;
    if ((double)g->in[i] * (double)g->stride[i] + (double)g->kernel[i] * (double)g->dilation[i] >
        0x1p49)
        return opc_fail("spatial axis %d of the output overflows the limit of 2^48 elements", axis);
    int64_t whole = (g->in[i] - 1) * g->stride[i] + (g->kernel[i] - 1) * g->dilation[i] + 1 +
                    opc_spatial(&p->output_pad, axes, axis);
    c->dst.shape.dim[2 + axis] = g->out[i] = whole - g->pad[i] - g->pad_end[i];
    if (g->out[i] < 1)
        return opc_fail("pad=%" PRId64 " and pad_end=%" PRId64 " leave none of the %" PRId64
                        " outputs on spatial axis %d",
                        g->pad[i], g->pad_end[i], whole, axis);
    c->terms *= opc_min(opc_ceil_div(g->kernel[i], opc_deconv_tap_step(g, i)), g->in[i]);
    return OPC_OK;
}

static opc_status check(opc_case *c)
{
    opc_conv_params *p = (opc_conv_params *)c->params;
    p->transposed = true;
    OPC_TRY(opc_conv_check_window(p));
    OPC_TRY(opc_fit_spatial("output_pad", &p->output_pad, &p->src));
    opc_contraction_shape *g = &p->geometry;
    g->padded = true; /* a tap may lie outside src with no padding at all */
    c->dst.shape = (opc_shape){p->src.rank, {g->batch, g->groups * g->filters}};
    c->terms = g->channels;
    for (int axis = 0; axis < p->src.rank - 2; axis++)
        OPC_TRY(derive_axis(c, p, axis));
    opc_add_source(c, "src", &p->src);
    opc_add_input(c, "weights", c->integer ? OPC_S8 : c->type, &p->weights, OPC_WEIGHTS);
    c->sparse.axes = ~2u;
    c->sums = true;
    if (p->bias)
        opc_add_bias(c, g->groups * g->filters);
    return OPC_OK;
}

/* A sum runs along only one group's part of the weights' first axis, which thin fills must know. */
static void shape_values(const opc_case *c, int input, void *dense)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    if (input != OPC_CONV_WEIGHTS || g->groups == 1 ||
        (c->fill != OPC_SPARSE && c->fill != OPC_EXACT))
        return;
    opc_case grouped = *c;
    grouped.input[input].shape =
        (opc_shape){4, {g->groups, g->channels, g->filters, g->taps / g->channels}};
    grouped.sparse.axes = 1u << 1 | 1u << 3;
    opc_fill_plainly(&grouped, input, dense);
}

opc_contraction opc_deconv_contraction(const opc_case *c)
{
    const opc_conv_params *p = opc_conv_of(c);
    opc_contraction k = opc_convolution(&p->geometry, p->bias);
    k.weights_at.item = k.weights_at.channel;
    k.weights_at.channel *= p->geometry.filters;
    return k;
}

static opc_status prepare(opc_job *job)
{
    opc_contraction k = opc_deconv_contraction(job->c);
    return opc_contraction_prepare(job, &k);
}

const opc_op opc_deconv_op = {
    .index = OPC_OP_deconv,
    .name = "deconv",
    .summary = "The transpose of conv (ConvTranspose)",
    .example = "deconv src=1x8x5x5 weights=8x3x4x4 groups=2 stride=2 pad=1 bias=1",
    .keys = keys,
    .refused_types = 1u << OPC_S32,
    .sums_products = true,
    .accumulates = true,
    .precisions = OPC_FLOAT_PRECISIONS,
    .check = check,
    .shape_values = shape_values,
    .prepare = prepare,
    .scalar = opc_deconv_scalar,
};
