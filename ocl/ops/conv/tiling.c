#include "ocl/ops/conv/tiling.h"

static size_t items_of(const opc_tiling *t)
{
    return (size_t)(t->rows / t->item_rows) * (size_t)(t->columns / t->item_columns * t->slices);
}

/* Two stages, or all the sums: those of a tile with gaps pass through only to join slices. */
static size_t local_bytes_of(const opc_tiling *t, int gap)
{
    int stages = 2 * t->terms * (t->rows + t->columns + 8 * gap);
    int sums = gap && t->slices == 1 ? 0 : t->rows * t->columns;
    return (size_t)opc_max(stages, sums) * sizeof(float);
}

static bool fits(const opc_tiling *t, int gap, const opc_limits *limits)
{
    return items_of(t) <= limits->largest_group && items_of(t) <= limits->largest_range[0] &&
           local_bytes_of(t, gap) <= limits->local_memory;
}

void opc_plan_tiles(opc_planner *planner, const char *kernel, opc_tiling wanted, int gap,
                    int64_t matrices, int64_t rows, int64_t columns)
{
    const opc_tiling tilings[] = {wanted, {OPC_SMALL_TILING}, {16, 4, 8, 4, 4, 1}}, *t = tilings;
    while (t < tilings + OPC_COUNT(tilings) - 1 && !fits(t, gap, planner->limits))
        t++;
    opc_plan_define(planner, "TILE_ROWS", t->rows);
    opc_plan_define(planner, "TILE_COLUMNS", t->columns);
    opc_plan_define(planner, "TILE_TERMS", t->terms);
    opc_plan_define(planner, "ITEM_ROWS", t->item_rows);
    opc_plan_define(planner, "ITEM_COLUMNS", t->item_columns);
    opc_plan_define(planner, "SLICES", t->slices);
    opc_plan_define(planner, "LINE_GAP", gap);
    opc_plan_define(planner, "LOCAL_FOURS", (int64_t)local_bytes_of(t, gap) / 16);
    opc_plan_source(planner, "conv_sum.cl");
    opc_plan_source(planner, "conv_tile.cl");
    opc_plan_local_memory(planner, local_bytes_of(t, gap));
    int64_t tiles = matrices * opc_ceil_div(rows, t->rows) * opc_ceil_div(columns, t->columns);
    opc_plan_launch(planner,
                    (opc_nd_range){kernel, 1, {(size_t)tiles * items_of(t)}, {items_of(t)}});
}
