#include "ocl/ops/conv/launch.h"

/* conv_tiled.cl names these. The work-items must be a multiple of `pixels`. */
typedef struct {
    int filters, pixels, taps, item_filters, item_pixels;
} tiling;

/* The large one is the fastest on an H100 over the layers of evidence/bench/gpu_peers.py. */
static const tiling small = {16, 32, 8, 4, 4};
static const tiling wide = {16, 256, 8, 4, 4};
static const tiling large = {64, 64, 16, 8, 4};

/* The products from which a faster generic program repays its build on a processor. */
#define LARGE_WORK 5e7

static size_t items_of(const tiling *t)
{
    return (size_t)(t->filters / t->item_filters) * (size_t)(t->pixels / t->item_pixels);
}

static size_t local_bytes_of(const tiling *t)
{
    int64_t stages = 2 * t->taps * (t->filters + t->pixels);
    return (size_t)opc_max(stages, t->filters * t->pixels) * sizeof(float);
}

static const tiling *choose_tiling(const opc_planner *planner)
{
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    const opc_limits *limits = planner->limits;
    double work = (double)opc_elements(&planner->c->dst.shape) * (double)g->taps;
    if (planner->build == OPC_GENERIC && !limits->gpu && work < LARGE_WORK)
        return &small;
    const tiling *t = g->filters > 2 * small.filters         ? &large
                      : opc_conv_pixels(g) > wide.pixels / 2 ? &wide
                                                             : &small;
    bool fits = items_of(t) <= limits->largest_group && items_of(t) <= limits->largest_range[0] &&
                local_bytes_of(t) <= limits->local_memory;
    return fits ? t : &small;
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
    const tiling *t = choose_tiling(planner);
    int64_t pitch = opc_round_up(g->filters, 4);
    opc_plan_conv_geometry(planner);
    opc_plan_buffer(planner,
                    (opc_buffer){"weights", planner->c->input[OPC_CONV_WEIGHTS].type,
                                 g->groups * g->taps * pitch, fill_weights, .detail = pitch});
    opc_plan_conv_bias(planner);
    opc_plan_define(planner, "TILE_FILTERS", t->filters);
    opc_plan_define(planner, "TILE_PIXELS", t->pixels);
    opc_plan_define(planner, "TILE_TAPS", t->taps);
    opc_plan_define(planner, "ITEM_FILTERS", t->item_filters);
    opc_plan_define(planner, "ITEM_PIXELS", t->item_pixels);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_source(planner, "conv_sum.cl");
    opc_plan_source(planner, "conv_tiled.cl");
    opc_plan_local_memory(planner, local_bytes_of(t));
    int64_t tiles = g->groups * opc_ceil_div(g->filters, t->filters) *
                    opc_ceil_div(opc_conv_pixels(g), t->pixels);
    opc_plan_launch(planner,
                    (opc_nd_range){"conv_tiled", 1, {(size_t)tiles * items_of(t)}, {items_of(t)}});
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
