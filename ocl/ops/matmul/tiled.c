#include "ocl/ops/conv/tiling.h"
#include "ocl/ops/matmul/launch.h"

#define COMPUTE_UNITS INT64_C(128) /* about what a large GPU has to fill */

static int64_t count_tiles(opc_matmul_sizes s, int width)
{
    return s.matrices * opc_ceil_div(s.rows, 64) * opc_ceil_div(s.columns, width);
}

/* Small specialised cases take turns, so that the levels reach every tile on every device. */
static int choose_tile(const opc_case *c, opc_build build)
{
    opc_matmul_sizes s = opc_matmul_sizes_of(c);
    if (opc_case_work(c) < OPC_LARGE_PRODUCT)
        return build == OPC_GENERIC ? 32 : 32 << c->seed % 3;
    if (opc_min(s.rows, s.columns) <= 32)
        return 32;
    return count_tiles(s, 128) >= 5 * COMPUTE_UNITS ? 128 : 64;
}

/* `tile` is the tile's width. The larger two are the fastest on an H200. */
static void plan_tiled(opc_planner *planner)
{
    opc_matmul_sizes s = opc_matmul_sizes_of(planner->c);
    int slices = count_tiles(s, 64) < 2 * COMPUTE_UNITS ? 2 : 1;
    const opc_tiling tilings[] = {
        {OPC_SMALL_TILING}, {64, 64, 16, 8, 8, slices}, {64, 128, 16, 8, 8, 1}};
    opc_plan_matmul_inputs(planner);
    opc_plan_matmul_vectors(planner);
    opc_plan_tiles(planner, "matmul_tiled", tilings[opc_plan_parameter(planner, "tile") / 64], 1,
                   s.matrices, s.rows, s.columns);
    opc_plan_source(planner, "matmul_tiled.cl");
}

static bool takes_halves(const opc_case *c)
{
    const opc_tensor *weights = &c->input[OPC_MATMUL_WEIGHTS];
    return c->accumulate == OPC_ACCUMULATE_F16 && c->type == OPC_F16 &&
           (weights->type == OPC_F16 || weights->format);
}

static const opc_tile tiles[] = {
    {OPC_TILE_HEIGHT, 16}, {OPC_TILE_WIDTH, 32}, {OPC_TILE_TAPS, 8}, {0}};
static const opc_parameter parameters[] = {{"tile", {32, 64, 128}, choose_tile}, {0}};

const opc_variant opc_matmul_tiled = {
    .name = "tiled",
    .cases = "every case",
    .example = "matmul src=2x19x11 weights=2x11x35 bias=1",
    .takes = opc_takes_all,
    .tiles = tiles,
    .plan = plan_tiled,
    .parameters = parameters,
};

const opc_variant opc_matmul_tiled_half = {
    .name = "tiled_half",
    .cases = "f16 with accumulate=f16, and weights of f16 or in blocks",
    .example = "matmul src=2x19x11 weights=2x11x35 bias=1 type=f16 accumulate=f16",
    .takes = takes_halves,
    .tiles = tiles,
    .plan = plan_tiled,
    .needs = OPC_HAS_HALF,
    .parameters = parameters,
};
