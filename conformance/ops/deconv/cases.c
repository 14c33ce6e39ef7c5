/* deconv's generator, and the classes that it does not share with conv. */
#include "conformance/ops/conv/geometry.h"
#include "conformance/ops/conv/sums.h"
#include "ref/ops/deconv/deconv.h"

static double result_size(opc_draft *d)
{
    return opc_size_of_sums(d, opc_input_size(d, OPC_CONV_WEIGHTS));
}

/* Sets the last axis, and then derives the source's sizes again. */
static void set_last_axis(opc_draft *d, int64_t kernel, int64_t stride, int64_t dilation)
{
    opc_contraction_shape *g = &opc_conv_draft(d)->geometry;
    g->kernel[2] = kernel;
    g->stride[2] = stride;
    g->dilation[2] = dilation;
    opc_shape dst = d->c.dst.shape;
    dst.dim[dst.rank - 1] = kernel * dilation + opc_draw(d, stride, 3 * stride);
    opc_draft_resize(d, &dst);
}

static bool has_output_pad(const opc_case *c)
{
    const opc_shape *pad = &opc_conv_of(c)->output_pad;
    return pad->dim[pad->rank - 1] > 0;
}

static void to_output_pad(opc_draft *d)
{
    set_last_axis(d, opc_draw(d, 2, 4), 3, 1);
}

static bool overlaps_unevenly(const opc_case *c)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    return g->stride[2] > 1 && g->kernel[2] > g->stride[2] && g->kernel[2] % g->stride[2];
}

static void to_uneven_overlap(opc_draft *d)
{
    set_last_axis(d, OPC_PICK(d, 3, 5), 2, 1);
}

static bool shares_a_factor(const opc_case *c)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    return g->kernel[2] > 1 && opc_deconv_tap_step(g, 2) < g->stride[2];
}

static void to_common_factor(opc_draft *d)
{
    set_last_axis(d, 3, OPC_PICK(d, 2, 4), 2);
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=1x70001x1 weights=70001x1x2 stride=2 fill=exact");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x5x5 weights=3x3x3x3 stride=2 type=s8 dst_halo=15000 overflow=wrap");
}

static const opc_edge_class classes[] = {
    {"output_pad", "Outputs added to the end of the last axis", OPC_SMOKE, has_output_pad,
     .steer = to_output_pad},
    {"uneven_overlap", "A kernel of no whole number of strides, so sums differ in length",
     OPC_SMOKE, overlaps_unevenly, .steer = to_uneven_overlap},
    {"common_factor", "A stride and a dilation with a common factor, so some outputs have no tap",
     OPC_SMOKE, shares_a_factor, .steer = to_common_factor},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_deconv_case_generator = {
    .min_rank = 3,
    .max_rank = 5,
    .resize = opc_conv_resize,
    .moves = (const opc_move[]){OPC_CONV_MOVES, opc_draw_bias, opc_draw_numerics, NULL},
    .result_size = result_size,
    .classes = {opc_conv_geometry_classes, opc_sum_classes, classes},
    .finish = opc_fit_keys_to_type,
    .extent = opc_conv_extent,
    .set_extent = opc_conv_set_extent,
};
