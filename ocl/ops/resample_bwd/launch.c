#include "ocl/ops/resample/launch.h"

static void plan_gather(opc_plan *plan)
{
    opc_plan_resampling(plan, &plan->c->dst.shape, &plan->c->input[0].shape);
    opc_plan_source(plan, "resample_bwd_gather.cl");
}

static void plan_direct(opc_plan *plan)
{
    plan_gather(plan);
    opc_plan_source(plan, "resample_bwd_direct.cl");
    opc_plan_launch_items(plan, "resample_bwd_direct", opc_elements(&plan->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "resample_bwd src=1x3x7x9 dst=1x3x4x5 mode=linear",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_resample_bwd_variants[] = {&direct, NULL};
