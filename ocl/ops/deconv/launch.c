#include "ocl/ops/conv/launch.h"

static void plan_direct(opc_planner *planner)
{
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    opc_plan_conv_geometry(planner);
    for (int axis = 0; axis < 3; axis++)
        opc_plan_reach(planner, (double)(g->out[axis] + g->pad[axis] + g->pad_end[axis]));
    opc_plan_input(planner, OPC_CONV_WEIGHTS);
    opc_plan_conv_bias(planner);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_source(planner, "deconv_direct.cl");
    opc_plan_launch_items(planner, "deconv_direct", opc_elements(&planner->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "deconv src=2x6x4x4 weights=6x2x3x3 groups=2 stride=2 pad=1 bias=1",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_deconv_variants[] = {&direct, NULL};
