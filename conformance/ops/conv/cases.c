/* conv's generator, and its classes about sums. Those about shapes are in geometry.c. */
#include "conformance/ops/conv/geometry.h"

static void draw_bias(opc_draft *d)
{
    opc_conv_params *p = opc_conv_draft(d);
    if (d->c.type == OPC_S32)
        d->c.type = OPC_U8;
    p->bias = opc_draw(d, 0, 1);
    p->src_zero = 0;
    if (opc_is_integer(d->c.type) && opc_one_in(d, 3))
        p->src_zero = (int64_t)opc_types[d->c.type].min + opc_draw(d, 0, 255);
}

static double result_size(opc_draft *d)
{
    opc_conv_params *p = opc_conv_draft(d);
    /* These fills size their sums for sources around zero. */
    if (d->c.fill == OPC_TIES || d->c.fill == OPC_EXACT)
        p->src_zero %= 3;
    double terms = (double)(d->c.fill == OPC_SPARSE ? opc_min(d->c.terms, 4) : d->c.terms);
    double src = opc_input_size(d, OPC_CONV_SRC), weights = opc_input_size(d, OPC_CONV_WEIGHTS);
    double size = 0.7 * fmax(src, fabs((double)p->src_zero)) * weights * sqrt(terms);
    if (d->c.integer && d->c.fill == OPC_SPECIAL) /* the terms mostly have one sign */
        size *= fmax(1, sqrt(terms) / 4);
    return p->bias ? size + opc_input_size(d, OPC_CONV_BIAS) : size;
}

static void to_plain_sum(opc_draft *d, opc_type type, opc_type dst_type, opc_fill_kind fill)
{
    d->c.type = type;
    d->c.dst_type = dst_type;
    d->c.fill = fill;
    d->steps = OPC_NO_STEPS;
    opc_conv_draft(d)->src_zero = 0;
}

/* With fill=exact the factors reach 64, so the sum of K terms is about 1,400 sqrt(K). */
static bool is_exact_half_sum(const opc_case *c)
{
    return c->type == OPC_F16 && c->dst_type == OPC_F32 && c->fill == OPC_EXACT;
}

static bool passes_2048(const opc_case *c)
{
    return is_exact_half_sum(c) && c->terms >= 4;
}

static void to_past_2048(opc_draft *d)
{
    to_plain_sum(d, OPC_F16, OPC_F32, OPC_EXACT);
}

static bool passes_65504(const opc_case *c)
{
    return is_exact_half_sum(c) && c->terms >= 3000 && c->terms <= 4096;
}

static void to_past_65504(opc_draft *d)
{
    to_past_2048(d);
    opc_conv_deepen(d, 3500);
}

/* With fill=special, a product of u8 and s8 is about -5,000 on average. */
static bool passes_2_24(const opc_case *c)
{
    return c->type == OPC_U8 && c->dst_type == OPC_S32 && c->fill == OPC_SPECIAL &&
           c->terms >= 6000 && !c->post.count && !opc_conv_of(c)->src_zero;
}

static void to_past_2_24(opc_draft *d)
{
    to_plain_sum(d, OPC_U8, OPC_S32, OPC_SPECIAL);
    opc_conv_draft(d)->bias = 0;
    opc_conv_deepen(d, 8000);
}

static bool is_f32_sum(const opc_case *c, opc_fill_kind fill)
{
    return c->type == OPC_F32 && c->dst_type == OPC_F32 && c->fill == fill && !c->post.count;
}

static bool meets_aggregate_test(const opc_case *c)
{
    return is_f32_sum(c, OPC_UNIFORM) && c->terms >= 9 && opc_elements(&c->dst.shape) >= 1000;
}

static void to_aggregate_test(opc_draft *d)
{
    to_plain_sum(d, OPC_F32, OPC_F32, OPC_UNIFORM);
    opc_draft_resize(d, &(opc_shape){4, {1, 12, 7, 13}});
    if (opc_conv_of(&d->c)->geometry.groups == 1)
        opc_conv_set_extent(d, OPC_TILE_TAPS, 6 * opc_draw(d, 10, 60));
}

static bool is_sparse_sum(const opc_case *c)
{
    return is_f32_sum(c, OPC_SPARSE);
}

static void to_sparse_sum(opc_draft *d)
{
    to_plain_sum(d, OPC_F32, OPC_F32, OPC_SPARSE);
    if (opc_one_in(d, 2))
        opc_conv_deepen(d, 1500);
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
    {"sum_past_2048", "Exact f16 sums that an f16 accumulator would round", OPC_SMOKE, passes_2048,
     .steer = to_past_2048},
    {"sum_past_65504", "Exact f16 sums that an f16 accumulator would overflow", OPC_SMOKE,
     passes_65504, .steer = to_past_65504},
    {"sum_past_2_24", "8-bit sums that an f32 accumulator would round", OPC_SMOKE, passes_2_24,
     .steer = to_past_2_24},
    {"aggregate", "Enough f32 sums for the test of their total error", OPC_SMOKE,
     meets_aggregate_test, .steer = to_aggregate_test},
    {"sparse_weights", "A few f32 weights with every bit in use, which shows TF32", OPC_SMOKE,
     is_sparse_sum, .steer = to_sparse_sum},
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
    .moves = (const opc_move[]){OPC_CONV_MOVES, draw_bias, NULL},
    .result_size = result_size,
    .classes = {opc_conv_geometry_classes, classes},
    .extent = opc_conv_extent,
    .set_extent = opc_conv_set_extent,
};
