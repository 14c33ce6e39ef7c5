#include "ocl/planner/walk.h"
#include "ref/ops/broadcast/broadcast.h"

static opc_index_map index_map_of(const opc_case *c)
{
    opc_index_map map = {.tensor = &c->input[0]};
    for (int axis = 0; axis < c->dst.shape.rank; axis++)
        if (opc_broadcast_of(c)->source_axis[axis] >= 0)
            opc_index_map_set(&map, opc_broadcast_of(c)->source_axis[axis], &c->dst, axis, 1);
    return map;
}

static void plan_direct(opc_planner *planner)
{
    opc_index_map map = index_map_of(planner->c);
    opc_plan_copy_elements(planner, &map, "broadcast_direct.cl", "broadcast_direct");
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "broadcast src=3x1x4 dst=2x3x5x8",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

static bool takes_vector(const opc_case *c)
{
    opc_index_map map = index_map_of(c);
    return opc_can_walk(c, &map, 1);
}

static void plan_vector(opc_planner *planner)
{
    opc_index_map map = index_map_of(planner->c);
    opc_plan_copy_vectors(planner, &map);
}

OPC_VECTOR_VARIANTS("layouts plain and channels_last, and whole repeats that make at most 6 axes",
                    "broadcast src=3x1x7 dst=2x3x5x7", takes_vector, opc_vector_tiles, plan_vector);

const opc_variant *const opc_broadcast_variants[] = {&direct, &vector, &vector_half, NULL};
