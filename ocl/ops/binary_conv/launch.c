#include "ocl/ops/conv/launch.h"

/* As in binary_conv_popcount.cl. */
#define WORD_BITS 32
#define BLOCK_FILTERS 8

static void fill_weight_bits(const opc_plan *plan, const opc_buffer *buffer,
                             const opc_inputs *inputs, void *data)
{
    (void)buffer;
    opc_pack_signs(inputs->data[OPC_CONV_WEIGHTS], opc_elements(&opc_conv_of(plan->c)->weights),
                   data);
}

static void plan_inputs(opc_planner *planner)
{
    const opc_conv_params *p = opc_conv_of(planner->c);
    int64_t bits = opc_elements(&p->weights);
    opc_plan_conv_geometry(planner);
    opc_plan_buffer(
        planner, (opc_buffer){"weights", OPC_U8, opc_ceil_div(bits, 8), .fill = fill_weight_bits});
    opc_plan_reach(planner, (double)bits);
    opc_plan_arg(planner, "PAD_VALUE", p->pad_value);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_source(planner, "binary_conv_sign.cl");
}

static void plan_direct(opc_planner *planner)
{
    plan_inputs(planner);
    opc_plan_source(planner, "binary_conv_direct.cl");
    opc_plan_launch_items(planner, "binary_conv_direct", opc_elements(&planner->c->dst.shape));
}

static void plan_popcount(opc_planner *planner)
{
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    int64_t words = opc_ceil_div(g->channels, WORD_BITS);
    int64_t blocks = g->groups * opc_ceil_div(g->filters, BLOCK_FILTERS);
    int64_t src_words = g->batch * g->groups * g->in[0] * g->in[1] * g->in[2] * words;
    int64_t weight_words = blocks * (g->taps / g->channels) * words * BLOCK_FILTERS;
    plan_inputs(planner);
    opc_plan_buffer(planner, (opc_buffer){"packed src", OPC_S32, src_words, .access = OPC_SCRATCH});
    opc_plan_buffer(planner,
                    (opc_buffer){"packed weights", OPC_S32, weight_words, .access = OPC_SCRATCH});
    opc_plan_arg(planner, "SRC_WORDS", src_words);
    opc_plan_arg(planner, "WEIGHT_WORDS", weight_words);
    opc_plan_source(planner, "binary_conv_popcount.cl");
    opc_plan_launch_items(planner, "binary_conv_pack", src_words + weight_words);
    opc_plan_launch_items(planner, "binary_conv_popcount", blocks * opc_conv_pixels(g));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "binary_conv src=1x9x5x5 weights=3x9x3x3 pad=1",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

static const opc_variant popcount = {
    .name = "popcount",
    .cases = "every case",
    .example = "binary_conv src=1x35x4x4 weights=9x35x3x3 pad=1",
    .takes = opc_takes_all,
    .tiles =
        (const opc_tile[]){{OPC_TILE_CHANNELS, WORD_BITS}, {OPC_TILE_FILTERS, BLOCK_FILTERS}, {0}},
    .plan = plan_popcount,
};

const opc_variant *const opc_binary_conv_variants[] = {&direct, &popcount, NULL};
