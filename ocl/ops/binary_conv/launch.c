#include "ocl/ops/conv/launch.h"

static void fill_weight_bits(const opc_plan *plan, const opc_buffer *buffer,
                             const opc_inputs *inputs, void *data)
{
    (void)buffer;
    opc_pack_signs(inputs->data[OPC_CONV_WEIGHTS], opc_elements(&opc_conv_of(plan->c)->weights),
                   data);
}

static void plan_direct(opc_plan *plan)
{
    const opc_conv_params *p = opc_conv_of(plan->c);
    int64_t bits = opc_elements(&p->weights);
    opc_plan_conv_geometry(plan);
    opc_plan_buffer(plan, (opc_buffer){"weights", OPC_U8, opc_ceil_div(bits, 8), .fill = fill_weight_bits});
    opc_plan_reach(plan, (double)bits);
    opc_plan_arg(plan, "PAD_VALUE", p->pad_value);
    opc_plan_source(plan, "conv_taps.cl");
    opc_plan_source(plan, "binary_conv_sign.cl");
    opc_plan_source(plan, "binary_conv_direct.cl");
    opc_plan_launch_items(plan, "binary_conv_direct", opc_elements(&plan->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "binary_conv src=1x9x5x5 weights=3x9x3x3 pad=1",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_binary_conv_variants[] = {&direct, NULL};
