#include "ocl/ops/conv/launch.h"

#define WIDTH 4

static bool takes(const opc_case *c)
{
    return opc_conv_of(c)->geometry.channels == 1;
}

static bool takes_halves(const opc_case *c)
{
    return takes(c) && c->type == OPC_F16;
}

static int64_t place_weight(const opc_contraction_shape *g, int64_t unused, int64_t filter,
                            int64_t tap)
{
    (void)unused;
    return tap * g->groups * g->filters + filter;
}

static void fill_weights(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                         void *data)
{
    opc_reorder_weights(plan, buffer, inputs, place_weight, data);
}

static void plan_depthwise(opc_planner *planner)
{
    const opc_case *c = planner->c;
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    const opc_tensor *weights = &c->input[OPC_CONV_WEIGHTS];
    bool along_channels = g->filters == 1 && c->input[OPC_CONV_SRC].layout != OPC_PLAIN;
    opc_plan_conv_geometry(planner);
    opc_plan_buffer(planner, (opc_buffer){"weights", weights->type, opc_elements(&weights->shape),
                                          .fill = fill_weights});
    opc_plan_conv_bias(planner);
    opc_plan_arg(planner, "ALONG_CHANNELS", along_channels);
    opc_plan_define(planner, "WIDTH", WIDTH);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_source(planner, "conv_sum.cl");
    opc_plan_source(planner, "conv_depthwise.cl");
    int64_t length = along_channels ? g->groups : g->out[2];
    opc_plan_launch_items(planner, "conv_depthwise",
                          opc_elements(&c->dst.shape) / length * opc_ceil_div(length, WIDTH));
}

static const opc_tile tiles[] = {{OPC_TILE_WIDTH, WIDTH}, {0}};

const opc_variant opc_conv_depthwise = {
    .name = "depthwise",
    .cases = "one channel a group",
    .example = "conv src=1x6x5x7 weights=6x1x3x3 groups=6 pad=1 bias=1",
    .takes = takes,
    .tiles = tiles,
    .plan = plan_depthwise,
};

const opc_variant opc_conv_depthwise_half = {
    .name = "depthwise_half",
    .cases = "f16 with one channel a group",
    .example = "conv src=1x6x5x7 weights=6x1x3x3 groups=6 pad=1 bias=1 type=f16",
    .takes = takes_halves,
    .tiles = tiles,
    .plan = plan_depthwise,
    .needs = OPC_HAS_HALF,
};
