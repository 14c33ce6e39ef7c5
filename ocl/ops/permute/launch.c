#include "ocl/planner/walk.h"
#include "ref/ops/permute/permute.h"

static opc_index_map index_map_of(const opc_case *c)
{
    opc_index_map map = {.tensor = &c->input[0]};
    for (int axis = 0; axis < c->dst.shape.rank; axis++)
        opc_index_map_set(&map, opc_permuted_axis(c, axis), &c->dst, axis, 1);
    return map;
}

static void plan_direct(opc_planner *planner)
{
    opc_index_map map = index_map_of(planner->c);
    opc_plan_copy_elements(planner, &map, "permute_direct.cl", "permute_direct");
}

static void plan_vector(opc_planner *planner)
{
    opc_index_map map = index_map_of(planner->c);
    opc_plan_copy_vectors(planner, &map);
}

#define EXAMPLE "permute src=2x3x5x7 order=0,2,1,3"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", EXAMPLE, opc_is_unblocked, opc_vector_tiles,
                    plan_vector);

const opc_variant *const opc_permute_variants[] = {&direct, &vector, &vector_half, NULL};
