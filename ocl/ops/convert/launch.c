#include "ocl/planner/walk.h"

static void plan_direct(opc_planner *planner)
{
    opc_plan_input(planner, 0);
    opc_plan_tensor(planner, "SRC", &planner->c->input[0]);
    opc_plan_source(planner, "convert_direct.cl");
    opc_plan_launch_items(planner, "convert_direct", opc_elements(&planner->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "convert src=2x5x3x7",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

static void plan_vector(opc_planner *planner)
{
    const opc_case *c = planner->c;
    opc_index_map map = {.tensor = &c->input[0]};
    for (int axis = 0; axis < c->dst.shape.rank; axis++)
        opc_index_map_set(&map, axis, &c->dst, axis, 1);
    opc_plan_copy_vectors(planner, &map);
}

static const opc_tile tiles[] = {
    {OPC_TILE_WIDTH, 4}, {OPC_TILE_WIDTH, 16}, {OPC_TILE_CHANNELS, 4}, {0}};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", "convert src=2x5x3x7 dst_halo=1",
                    opc_is_unblocked, tiles, plan_vector);

const opc_variant *const opc_convert_variants[] = {&direct, &vector, &vector_half, NULL};
