#include "ocl/plan.h"
#include "ocl/view.h"
#include "ref/ops/eltwise/eltwise.h"

static opc_view view_of(const opc_case *c, int source)
{
    opc_view view = {.tensor = &c->input[source]};
    int rank = view.tensor->shape.rank;
    for (int axis = 0; axis < rank; axis++)
        opc_view_set(&view, axis, &c->dst, c->dst.shape.rank - rank + axis,
                     opc_eltwise_stride(opc_eltwise_of(c), source, axis));
    return view;
}

static void plan_fold(opc_plan *plan)
{
    const opc_eltwise_params *p = opc_eltwise_of(plan->c);
    int64_t *coeffs = opc_plan_array(plan, "COEFFS", OPC_MAX_SOURCES);
    for (int i = 0; i < p->coeffs.count; i++)
        coeffs[i] = (int32_t)opc_encode(plan->c->integer ? OPC_S32 : OPC_F32, p->coeffs.item[i]);
    for (int i = 0; i < OPC_MAX_SOURCES; i++)
        opc_plan_input(plan, i < p->src.count ? i : -1);
    opc_plan_names(plan, "MODE", opc_eltwise_modes);
    opc_plan_arg(plan, "MODE", p->mode);
    opc_plan_arg(plan, "SOURCE_COUNT", p->src.count);
    opc_plan_arg(plan, "HAS_COEFFS", p->coeffs.count > 0);
    opc_plan_source(plan, "eltwise_fold.cl");
}

static void plan_views(opc_plan *plan)
{
    int64_t *fields = opc_plan_array(plan, "SOURCES", OPC_MAX_SOURCES * OPC_TENSOR_FIELDS);
    int64_t *axes = opc_plan_array(plan, "DST_AXIS", OPC_MAX_SOURCES * OPC_MAX_RANK);
    int64_t *strides = opc_plan_array(plan, "STRIDE", OPC_MAX_SOURCES * OPC_MAX_RANK);
    for (int i = 0; i < opc_eltwise_of(plan->c)->src.count; i++) {
        opc_view view = view_of(plan->c, i);
        opc_tensor_fields(view.tensor, fields + i * OPC_TENSOR_FIELDS);
        memcpy(axes + i * OPC_MAX_RANK, view.dst_axis, sizeof view.dst_axis);
        memcpy(strides + i * OPC_MAX_RANK, view.stride, sizeof view.stride);
    }
}

static void plan_direct(opc_plan *plan)
{
    plan_fold(plan);
    plan_views(plan);
    opc_plan_source(plan, "eltwise_direct.cl");
    opc_plan_launch_items(plan, "eltwise_direct", opc_elements(&plan->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "eltwise src=2x3x4x5,1x3x1x1 mode=sum",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_eltwise_variants[] = {&direct, NULL};
