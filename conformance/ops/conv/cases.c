/* conv's generator, and the classes that no other op shares. */
#include "conformance/ops/conv/geometry.h"
#include "conformance/ops/conv/sums.h"

static double result_size(opc_draft *d)
{
    return opc_size_of_sums(d, opc_input_size(d, OPC_CONV_WEIGHTS));
}

static bool pads_zero_point(const opc_case *c)
{
    return opc_conv_of(c)->src_zero && opc_conv_of(c)->geometry.padded;
}

static void to_padded_zero_point(opc_draft *d)
{
    d->c.type = OPC_PICK(d, OPC_S8, OPC_U8);
    opc_conv_draft(d)->src_zero = (int64_t)opc_types[d->c.type].min + opc_draw(d, 0, 255);
    opc_conv_draw_pads(d);
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=1x70001x1x1 weights=2x70001x1x1 fill=exact");
    if (d->level == OPC_SMOKE)
        return;
    opc_emit(d, "src=1x140003x1x2 weights=3x140003x1x1 fill=exact");
    opc_emit(d, "src=1x1x70003 weights=2x1x70001 type=s8 dst_type=s32");
    opc_emit(d, "src=1x2x263x258 weights=2x1x263x257 groups=2 type=f16 dst_type=f32 fill=exact");
}

/* A long stride keeps the output small, and the last one still reads the source's end. */
static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x27001x27001 weights=4x3x1x1 stride=900 type=s8 dst_type=s32");
    opc_emit(d, "src=1x3x9x9 weights=3x1x3x3 groups=3 type=s8 dst_halo=15000 overflow=wrap");
}

static const opc_edge_class classes[] = {
    {"padded_zero_point", "A zero point, which padded taps must not subtract", OPC_SMOKE,
     pads_zero_point, .steer = to_padded_zero_point},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_conv_case_generator = {
    .min_rank = 3,
    .max_rank = 5,
    .resize = opc_conv_resize,
    .moves = (const opc_move[]){OPC_CONV_MOVES, opc_draw_bias, opc_draw_numerics, NULL},
    .result_size = result_size,
    .classes = {opc_conv_geometry_classes, opc_sum_classes, classes},
    .finish = opc_fit_keys_to_type,
    .extent = opc_conv_extent,
    .set_extent = opc_conv_set_extent,
};
