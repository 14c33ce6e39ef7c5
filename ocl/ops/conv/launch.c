#include "ocl/ops/conv/launch.h"

void opc_plan_conv_window(opc_planner *planner)
{
    static const char *const names[3][4] = {
        {"KERNEL_Z", "STRIDE_Z", "DILATION_Z", "PAD_Z"},
        {"KERNEL_Y", "STRIDE_Y", "DILATION_Y", "PAD_Y"},
        {"KERNEL_X", "STRIDE_X", "DILATION_X", "PAD_X"},
    };
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    opc_plan_tensor(planner, "SRC", &planner->c->input[OPC_CONV_SRC]);
    opc_plan_arg(planner, "GROUPS", g->groups);
    opc_plan_arg(planner, "CHANNELS", g->channels);
    opc_plan_arg(planner, "FILTERS", g->filters);
    opc_plan_arg(planner, "TAPS", g->taps);
    for (int axis = 0; axis < 3; axis++) {
        opc_plan_arg(planner, names[axis][0], g->kernel[axis]);
        opc_plan_arg(planner, names[axis][1], g->stride[axis]);
        opc_plan_arg(planner, names[axis][2], g->dilation[axis]);
        opc_plan_arg(planner, names[axis][3], g->pad[axis]);
        opc_plan_reach(planner, (double)(g->in[axis] + g->pad[axis] + g->pad_end[axis]));
    }
}

void opc_plan_conv_geometry(opc_planner *planner)
{
    opc_plan_input(planner, OPC_CONV_SRC);
    opc_plan_conv_window(planner);
}

void opc_plan_conv_bias(opc_planner *planner)
{
    const opc_conv_params *p = opc_conv_of(planner->c);
    opc_plan_input(planner, p->bias ? OPC_CONV_BIAS : -1);
    opc_plan_arg(planner, "HAS_BIAS", p->bias);
    opc_plan_arg(planner, "SRC_ZERO", p->src_zero);
}

void opc_reorder_weights(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                         opc_weight_order *order, void *data)
{
    const opc_contraction_shape *g = &opc_conv_of(plan->c)->geometry;
    opc_type type = plan->c->input[OPC_CONV_WEIGHTS].type;
    const void *weights = inputs->data[OPC_CONV_WEIGHTS];
    memset(data, 0, opc_buffer_bytes(buffer));
    for (int64_t filter = 0, from = 0; filter < g->groups * g->filters; filter++)
        for (int64_t tap = 0; tap < g->taps; tap++, from++) {
            int64_t to = order(g, buffer->detail, filter, tap);
            if (buffer->type == type)
                opc_store_bits(type, data, to, opc_load_bits(type, weights, from));
            else
                ((float *)data)[to] = (float)opc_load(type, weights, from);
        }
}

static void plan_direct(opc_planner *planner)
{
    opc_plan_conv_geometry(planner);
    opc_plan_input(planner, OPC_CONV_WEIGHTS);
    opc_plan_conv_bias(planner);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_source(planner, "conv_direct.cl");
    opc_plan_launch_items(planner, "conv_direct", opc_elements(&planner->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "conv src=2x6x7x7 weights=4x3x3x3 groups=2 pad=1 bias=1",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_conv_variants[] = {&direct,
                                                &opc_conv_tiled,
                                                &opc_conv_1x1_subgroup,
                                                &opc_conv_depthwise,
                                                &opc_conv_depthwise_half,
                                                &opc_conv_image,
                                                &opc_conv_image_half,
                                                NULL};
