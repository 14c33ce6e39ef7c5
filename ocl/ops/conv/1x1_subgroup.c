#include "ocl/ops/conv/launch.h"

#define LANES 8

static bool takes(const opc_case *c)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    return !c->integer && g->groups == 1 && g->taps == g->channels && !g->padded;
}

static int64_t place_weight(const opc_contraction_shape *g, int64_t block, int64_t filter,
                            int64_t channel)
{
    return filter % block + block * (channel + g->channels * (filter / block));
}

static void fill_weights(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                         void *data)
{
    opc_reorder_weights(plan, buffer, inputs, place_weight, data);
}

/* The tile's sizes are arguments, so that one generic program has all nine. */
static void plan_subgroup(opc_planner *planner)
{
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    int64_t rows = g->out[1], columns = g->out[2];
    int64_t width = opc_round_up(columns, 8) <= opc_round_up(columns, 7) ? 8 : 7;
    /* Two rows, unless a ragged last tile would waste a quarter of the work or more. */
    int64_t height = width == 7 && (rows % 2 == 0 || rows > 3) ? 2 : 1;
    int64_t depth = g->filters <= 2 * LANES ? 2 : g->filters <= 4 * LANES ? 4 : 8;
    int64_t block = LANES * depth, blocks = opc_ceil_div(g->filters, block);

    opc_plan_conv_geometry(planner);
    opc_plan_buffer(planner, (opc_buffer){"weights", OPC_F32, blocks * g->channels * block,
                                          fill_weights, .detail = block});
    opc_plan_conv_bias(planner);
    opc_plan_arg(planner, "TILE_WIDTH", width);
    opc_plan_arg(planner, "TILE_HEIGHT", height);
    opc_plan_arg(planner, "TILE_DEPTH", depth);
    opc_plan_define(planner, "WIDTH", 4);
    opc_plan_sub_groups(planner, LANES);
    opc_plan_source(planner, "conv_1x1_subgroup.cl");

    /* Each work-item has a word for shuffles, and room for the largest tile. */
    size_t items = 2 * (size_t)LANES;
    opc_plan_local_memory(planner, items * (1 + 8 * 2 * 8) * sizeof(float));
    int64_t tiles =
        g->batch * blocks * g->out[0] * opc_ceil_div(rows, height) * opc_ceil_div(columns, width);
    opc_plan_launch(planner,
                    (opc_nd_range){"conv_1x1_subgroup", 1, {(size_t)tiles * items}, {items}});
}

const opc_variant opc_conv_1x1_subgroup = {
    .name = "1x1_subgroup",
    .cases = "floats with a kernel of size 1, one group and no padding",
    .example = "conv src=1x5x5x9 weights=18x5x1x1 bias=1",
    .takes = takes,
    .tiles = (const opc_tile[]){{OPC_TILE_WIDTH, 7},
                                {OPC_TILE_WIDTH, 8},
                                {OPC_TILE_HEIGHT, 2},
                                {OPC_TILE_CHANNELS, 2},
                                {OPC_TILE_FILTERS, 16},
                                {OPC_TILE_FILTERS, 32},
                                {OPC_TILE_FILTERS, 64},
                                {0}},
    .plan = plan_subgroup,
};
