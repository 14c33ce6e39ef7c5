#include "ocl/plan.h"

static void plan_direct(opc_plan *plan)
{
    opc_plan_input(plan, 0);
    opc_plan_tensor(plan, "SRC", &plan->c->input[0]);
    opc_plan_source(plan, "convert_direct.cl");
    opc_plan_launch_items(plan, "convert_direct", opc_elements(&plan->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "convert src=2x5x3x7",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_convert_variants[] = {&direct, NULL};
