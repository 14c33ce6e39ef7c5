/* binary_conv's generator and classes. Those about shapes are in ../conv/geometry.c. */
#include "conformance/ops/conv/geometry.h"

static void draw_pad_value(opc_draft *d)
{
    opc_conv_draft(d)->pad_value = opc_draw(d, -1, 1);
}

static double result_size(opc_draft *d)
{
    /* Under the other fills nearly every u8 is above zero. */
    if (d->c.type == OPC_U8)
        d->c.fill = OPC_PICK(d, OPC_SPECIAL, OPC_WIDE);
    /* The sums of a few filters often all have one sign, which u8 would lose. */
    if (d->c.dst_type == OPC_U8 && d->c.dst.shape.dim[1] < 4)
        d->c.overflow = OPC_WRAP;
    double terms = (double)d->c.terms;
    return d->c.fill == OPC_SPARSE && !opc_is_integer(d->c.type) ? 0.8 * terms : sqrt(terms);
}

static bool pads_with(const opc_case *c, int value)
{
    return opc_conv_of(c)->geometry.padded && opc_conv_of(c)->pad_value == value;
}

static void to_pad_value(opc_draft *d, int value)
{
    opc_conv_draft(d)->pad_value = value;
    opc_conv_draw_pads(d);
}

static bool pads_with_minus_one(const opc_case *c)
{
    return pads_with(c, -1);
}

static void to_pad_minus_one(opc_draft *d)
{
    to_pad_value(d, -1);
}

static bool pads_with_zero(const opc_case *c)
{
    return pads_with(c, 0);
}

static void to_pad_zero(opc_draft *d)
{
    to_pad_value(d, 0);
}

static bool pads_with_one(const opc_case *c)
{
    return pads_with(c, 1);
}

static void to_pad_one(opc_draft *d)
{
    to_pad_value(d, 1);
}

static bool has_word_tail(const opc_case *c)
{
    int64_t channels = opc_conv_of(c)->geometry.channels;
    return channels > 32 && channels % 32;
}

static void to_word_tail(opc_draft *d)
{
    opc_conv_set_extent(d, OPC_TILE_CHANNELS, opc_draw(d, 33, 140));
}

/* With fill=sparse and a float source, a sum is about 0.8 of its terms. */
static bool sum_passes(const opc_case *c, double limit)
{
    return c->fill == OPC_SPARSE && !opc_is_integer(c->type) && 0.75 * (double)c->terms > limit;
}

static bool passes_2048(const opc_case *c)
{
    return sum_passes(c, 2048);
}

static void to_past_2048(opc_draft *d)
{
    d->c.type = OPC_F16;
    d->c.dst_type = OPC_F32;
    d->c.fill = OPC_SPARSE;
    d->steps = OPC_NO_STEPS;
    opc_conv_deepen(d, 3001);
}

static bool passes_65504(const opc_case *c)
{
    return sum_passes(c, 65504);
}

static void list_past_65504(opc_draft *d)
{
    opc_emit(d, "src=1x90001x1x1 weights=2x90001x1x1 type=bf16 dst_type=s32 fill=sparse");
}

static bool passes_2_24(const opc_case *c)
{
    return sum_passes(c, 0x1p24);
}

static void list_past_2_24(opc_draft *d)
{
    opc_emit(d, "src=1x2500001x3x3 weights=2x2500001x3x3 type=bf16 dst_type=s32 fill=sparse");
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=1x70001x1x1 weights=2x70001x1x1");
    if (d->level > OPC_SMOKE) /* long also for a kernel that takes 32 channels a turn */
        opc_emit(d, "src=1x2200001x1x1 weights=2x2200001x1x1 type=s8 dst_type=s32");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x33x9x9 weights=4x33x3x3 type=s8 halo=4200");
}

static const opc_edge_class classes[] = {
    {"pad_minus_one", "Padded taps that count as -1", OPC_SMOKE, pads_with_minus_one,
     .steer = to_pad_minus_one},
    {"pad_zero", "Padded taps that do not count", OPC_SMOKE, pads_with_zero, .steer = to_pad_zero},
    {"pad_one", "Padded taps that count as +1", OPC_SMOKE, pads_with_one, .steer = to_pad_one},
    {"word_tail", "Channels that fill some 32-bit words and part of another", OPC_SMOKE,
     has_word_tail, .steer = to_word_tail},
    {"sum_past_2048", "Sums that an f16 accumulator would round", OPC_SMOKE, passes_2048,
     .steer = to_past_2048},
    {"sum_past_65504", "Sums that a 16-bit accumulator would overflow", OPC_SMOKE, passes_65504,
     .list = list_past_65504},
    {"sum_past_2_24", "Sums that an f32 accumulator would round", OPC_FULL, passes_2_24,
     .list = list_past_2_24},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_binary_conv_case_generator = {
    .min_rank = 3,
    .max_rank = 5,
    .resize = opc_conv_resize,
    .moves = (const opc_move[]){OPC_CONV_MOVES, draw_pad_value, NULL},
    .result_size = result_size,
    .classes = {opc_conv_geometry_classes, classes},
    .extent = opc_conv_extent,
    .set_extent = opc_conv_set_extent,
};
