#include "ocl/ops/conv/launch.h"

void opc_plan_conv_geometry(opc_plan *plan)
{
    static const char *const names[3][4] = {
        {"KERNEL_Z", "STRIDE_Z", "DILATION_Z", "PAD_Z"},
        {"KERNEL_Y", "STRIDE_Y", "DILATION_Y", "PAD_Y"},
        {"KERNEL_X", "STRIDE_X", "DILATION_X", "PAD_X"},
    };
    const opc_conv_geometry *g = &opc_conv_of(plan->c)->geometry;
    opc_plan_input(plan, OPC_CONV_SRC);
    opc_plan_tensor(plan, "SRC", &plan->c->input[OPC_CONV_SRC]);
    opc_plan_arg(plan, "GROUPS", g->groups);
    opc_plan_arg(plan, "CHANNELS", g->channels);
    opc_plan_arg(plan, "FILTERS", g->filters);
    opc_plan_arg(plan, "TAPS", g->taps);
    for (int axis = 0; axis < 3; axis++) {
        opc_plan_arg(plan, names[axis][0], g->kernel[axis]);
        opc_plan_arg(plan, names[axis][1], g->stride[axis]);
        opc_plan_arg(plan, names[axis][2], g->dilation[axis]);
        opc_plan_arg(plan, names[axis][3], g->pad[axis]);
        opc_plan_reach(plan, (double)(g->in[axis] + g->pad[axis] + g->pad_end[axis]));
    }
}

static void plan_direct(opc_plan *plan)
{
    const opc_conv_params *p = opc_conv_of(plan->c);
    opc_plan_conv_geometry(plan);
    opc_plan_input(plan, OPC_CONV_WEIGHTS);
    opc_plan_input(plan, p->bias ? OPC_CONV_BIAS : -1);
    opc_plan_arg(plan, "HAS_BIAS", p->bias);
    opc_plan_arg(plan, "SRC_ZERO", p->src_zero);
    opc_plan_source(plan, "conv_taps.cl");
    opc_plan_source(plan, "conv_direct.cl");
    opc_plan_launch_items(plan, "conv_direct", opc_elements(&plan->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "conv src=2x6x7x7 weights=4x3x3x3 groups=2 pad=1 bias=1",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_conv_variants[] = {&direct, NULL};
