#include "ocl/walk.h"
#include "ref/ops/broadcast/broadcast.h"

static opc_view view_of(const opc_case *c)
{
    opc_view view = {.tensor = &c->input[0]};
    for (int axis = 0; axis < c->dst.shape.rank; axis++)
        if (opc_broadcast_of(c)->source_axis[axis] >= 0)
            opc_view_set(&view, opc_broadcast_of(c)->source_axis[axis], &c->dst, axis, 1);
    return view;
}

static void plan_direct(opc_plan *plan)
{
    opc_view view = view_of(plan->c);
    opc_plan_input(plan, 0);
    opc_plan_tensor(plan, "SRC", view.tensor);
    memcpy(opc_plan_array(plan, "DST_AXIS", OPC_MAX_RANK), view.dst_axis, sizeof view.dst_axis);
    opc_plan_source(plan, "broadcast_direct.cl");
    opc_plan_launch_items(plan, "broadcast_direct", opc_elements(&plan->c->dst.shape));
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
    opc_view view = view_of(c);
    return opc_can_walk(c, &view, 1);
}

static void plan_vector(opc_plan *plan)
{
    opc_view view = view_of(plan->c);
    opc_plan_copy_vectors(plan, &view);
}

OPC_VECTOR_VARIANTS("layouts plain and channels_last, and whole repeats that make at most 6 axes",
                    "broadcast src=3x1x7 dst=2x3x5x7", takes_vector, opc_vector_tiles, plan_vector);

const opc_variant *const opc_broadcast_variants[] = {&direct, &vector, &vector_half, NULL};
