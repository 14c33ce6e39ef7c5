#include "ocl/ops/conv/launch.h"
#include "ocl/ops/conv/tiling.h"

/* The work-items must be a multiple of the columns. */
static opc_tiling choose_tiling(const opc_planner *planner)
{
    static const opc_tiling small = {OPC_SMALL_TILING}, wide = {16, 256, 8, 4, 4, 1};
    /* The fastest on an H200 over the layers of evidence/bench/ops/conv.txt. */
    static const opc_tiling large = {64, 64, 32, 8, 8, 2};
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    if (planner->build == OPC_GENERIC && !planner->limits->gpu &&
        opc_case_work(planner->c) < OPC_LARGE_PRODUCT)
        return small;
    return g->filters > 2 * small.rows             ? large
           : opc_conv_pixels(g) > wide.columns / 2 ? wide
                                                   : small;
}

static int64_t place_weight(const opc_contraction_shape *g, int64_t pitch, int64_t filter,
                            int64_t tap)
{
    int64_t positions = g->taps / g->channels;
    int64_t term = tap % positions * g->channels + tap / positions;
    return (filter / g->filters * g->taps + term) * pitch + filter % g->filters;
}

static void fill_weights(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                         void *data)
{
    opc_reorder_weights(plan, buffer, inputs, place_weight, data);
}

static void plan_tiled(opc_planner *planner)
{
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    int64_t pitch = opc_round_up(g->filters, 4);
    opc_plan_conv_geometry(planner);
    opc_plan_buffer(planner,
                    (opc_buffer){"weights", planner->c->input[OPC_CONV_WEIGHTS].type,
                                 g->groups * g->taps * pitch, fill_weights, .detail = pitch});
    opc_plan_conv_bias(planner);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_tiles(planner, "conv_tiled", choose_tiling(planner), 0, g->groups, g->filters,
                   opc_conv_pixels(g));
    opc_plan_source(planner, "conv_tiled.cl");
}

const opc_variant opc_conv_tiled = {
    .name = "tiled",
    .cases = "every case",
    .example = "conv src=2x6x5x5 weights=10x3x3x3 groups=2 pad=1 bias=1",
    .takes = opc_takes_all,
    .tiles = (const opc_tile[]){{OPC_TILE_FILTERS, 16},
                                {OPC_TILE_FILTERS, 64},
                                {OPC_TILE_PIXELS, 32},
                                {OPC_TILE_PIXELS, 256},
                                {OPC_TILE_TAPS, 8},
                                {OPC_TILE_CHANNELS, 8},
                                {0}},
    .plan = plan_tiled,
};
