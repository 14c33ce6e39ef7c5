#include "ocl/walk.h"

static void plan_direct(opc_plan *plan)
{
    opc_plan_input(plan, 0);
    opc_plan_copy(plan, &plan->c->input[0]);
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "convert src=2x5x3x7",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

static void plan_vector(opc_plan *plan)
{
    const opc_case *c = plan->c;
    opc_view view = {.tensor = &c->input[0]};
    for (int axis = 0; axis < c->dst.shape.rank; axis++)
        opc_view_set(&view, axis, &c->dst, axis, 1);
    opc_plan_copy_vectors(plan, &view);
}

static const opc_tile tiles[] = {
    {OPC_TILE_WIDTH, 4}, {OPC_TILE_WIDTH, 16}, {OPC_TILE_CHANNELS, 4}, {0}};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", "convert src=2x5x3x7 dst_halo=1",
                    opc_is_unblocked, tiles, plan_vector);

const opc_variant *const opc_convert_variants[] = {&direct, &vector, &vector_half, NULL};
