/* pool's generator and classes. Its windows are drawn as a convolution's are. */
#include "conformance/ops/conv/geometry.h"
#include "ref/ops/pool/pool.h"

static opc_pool_params *params(opc_draft *d)
{
    return (opc_pool_params *)d->c.params;
}

/* The moves have drawn a convolution: its filters are the channels, and its weights the kernel. */
static void finish(opc_draft *d)
{
    opc_pool_params *p = params(d);
    p->conv.src.dim[1] = p->conv.weights.dim[0];
    p->kernel.rank = p->conv.weights.rank - 2;
    memcpy(p->kernel.dim, p->conv.weights.dim + 2, (size_t)p->kernel.rank * sizeof(int64_t));
    if (p->mode == OPC_POOL_MAX)
        d->c.accumulate = OPC_ACCUMULATE_F32;
}

static void draw_mode(opc_draft *d)
{
    params(d)->mode = OPC_PICK(d, OPC_POOL_MAX, OPC_POOL_MEAN);
    params(d)->count_pad = opc_draw(d, 0, 1);
}

static double result_size(opc_draft *d)
{
    bool cancels = d->c.sums && d->c.type != OPC_U8 && d->c.fill != OPC_SAME_SIGN;
    return opc_source_size(d) / (cancels ? sqrt((double)d->c.terms) : 1);
}

/* Every spatial axis gets this window, and as much input as its outputs need. */
static void set_windows(opc_draft *d, int64_t kernel, int64_t stride, int64_t pad, int64_t pad_end)
{
    opc_contraction_shape *g = &params(d)->conv.geometry;
    for (int i = 5 - d->c.dst.shape.rank; i < 3; i++) {
        g->kernel[i] = kernel;
        g->stride[i] = stride;
        g->dilation[i] = 1;
        g->pad[i] = pad;
        g->pad_end[i] = pad_end;
    }
    opc_draft_resize(d, &d->c.dst.shape);
}

static bool pads_maximum(const opc_case *c)
{
    return !c->sums && opc_conv_of(c)->geometry.padded && c->type != OPC_U8;
}

/* A corner's window holds one input, which is below zero half the time. */
static void to_padded_maximum(opc_draft *d)
{
    params(d)->mode = OPC_POOL_MAX;
    set_windows(d, 2, opc_draw(d, 1, 2), 1, 1);
}

static bool pads_mean(const opc_case *c, bool counted)
{
    return c->sums && opc_conv_of(c)->geometry.padded && opc_pool_of(c)->count_pad == counted;
}

static void to_padded_mean(opc_draft *d, bool counted)
{
    params(d)->mode = OPC_POOL_MEAN;
    params(d)->count_pad = counted;
    int64_t pad = opc_draw(d, 0, 1);
    set_windows(d, 3, opc_draw(d, 1, 2), pad, 1);
}

static bool counts_padding(const opc_case *c)
{
    return pads_mean(c, true);
}

static void to_counted_padding(opc_draft *d)
{
    to_padded_mean(d, true);
}

static bool skips_padding(const opc_case *c)
{
    return pads_mean(c, false);
}

static void to_skipped_padding(opc_draft *d)
{
    to_padded_mean(d, false);
}

static bool is_global(const opc_case *c)
{
    return c->terms > 1 && c->terms == opc_plane(&c->input[0].shape) &&
           opc_plane(&c->dst.shape) == 1;
}

static void to_global(opc_draft *d)
{
    opc_draft_resize(d, &(opc_shape){4, {2, opc_draw(d, 9, 40), 1, 1}});
    set_windows(d, OPC_PICK(d, 4, 7, 13), 1, 0, 0);
}

static bool passes_65504(const opc_case *c)
{
    return c->sums && c->type == OPC_F16 && c->fill == OPC_SAME_SIGN && !c->accumulate &&
           c->terms >= 4;
}

static void to_past_65504(opc_draft *d)
{
    params(d)->mode = OPC_POOL_MEAN;
    d->c.type = d->c.dst_type = OPC_F16;
    d->c.fill = OPC_SAME_SIGN;
    d->steps = OPC_NO_STEPS;
    set_windows(d, d->c.dst.shape.rank > 3 ? 2 : 5, 2, 0, 0);
}

static bool meets_nan(const opc_case *c)
{
    return !c->sums && c->fill == OPC_SPECIAL && !opc_is_integer(c->type) &&
           c->nan == OPC_NAN_PROPAGATE;
}

static void to_nan(opc_draft *d)
{
    to_padded_maximum(d);
    d->c.type = d->c.dst_type = OPC_PICK(d, OPC_F32, OPC_F16);
    d->c.fill = OPC_SPECIAL;
    d->c.nan = OPC_NAN_PROPAGATE;
    d->steps = OPC_NO_STEPS;
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=1x2x263x257 mode=mean kernel=263x257 fill=exact");
    if (d->level > OPC_SMOKE)
        opc_emit(d, "src=1x3x70003 mode=mean kernel=70001 type=s8 dst_type=f32");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x27002x27002 kernel=2 stride=900 type=s8");
}

static const opc_edge_class classes[] = {
    {"padded_maximum", "Windows at an edge, where a zero from the padding would win", OPC_SMOKE,
     pads_maximum, .steer = to_padded_maximum},
    {"counted_padding", "A mean that divides by the whole kernel", OPC_SMOKE, counts_padding,
     .steer = to_counted_padding},
    {"skipped_padding", "A mean that divides by the taps inside", OPC_SMOKE, skips_padding,
     .steer = to_skipped_padding},
    {"global", "One window for each channel, as before a classifier", OPC_SMOKE, is_global,
     .steer = to_global},
    {"sum_past_65504", "An f16 mean whose sum an f16 accumulator would overflow", OPC_SMOKE,
     passes_65504, .steer = to_past_65504},
    {"nan_wins", "A maximum that must pass on a NaN", OPC_SMOKE, meets_nan, .steer = to_nan},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_pool_case_generator = {
    .min_rank = 3,
    .max_rank = 5,
    .resize = opc_conv_resize,
    .moves = (const opc_move[]){opc_conv_draw_kernel, opc_conv_draw_steps, opc_conv_draw_pads,
                                draw_mode, NULL},
    .result_size = result_size,
    .classes = {opc_conv_geometry_classes, classes},
    .without =
        (const char *const[]){"pad_past_kernel", "dilated_groups", "depthwise", "odd_1x1", NULL},
    .finish = finish,
};
