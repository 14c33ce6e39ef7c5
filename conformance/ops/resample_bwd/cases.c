/* resample_bwd's generator, and its classes about sums. The rest are in resample_coordinates.c. */
#include "conformance/ops/resample/coordinates.h"

/* How many gradients an output gathers, on average. */
static int64_t gathered(const opc_case *c)
{
    return opc_ceil_div(opc_plane(&c->input[0].shape), opc_plane(&c->dst.shape));
}

static double result_size(opc_draft *d)
{
    double terms = (double)gathered(&d->c);
    return opc_source_size(d) * (d->c.type == OPC_U8 ? terms : sqrt(terms));
}

static bool is_exact_sum(const opc_case *c, opc_type type, int64_t terms)
{
    return opc_resample_of(c)->mode == OPC_NEAREST && c->type == type && gathered(c) >= terms;
}

/* With fill=exact the terms reach 64, so the sum of K is about 37 sqrt(K). */
static bool passes_2048(const opc_case *c)
{
    return is_exact_sum(c, OPC_F16, 4000) && c->fill == OPC_EXACT;
}

static void list_past_2048(opc_draft *d)
{
    opc_emit(d, "src=1x4x81x241 dst=1x4x1x3 type=f16 dst_type=f32 fill=exact");
}

static bool passes_2_24(const opc_case *c)
{
    return is_exact_sum(c, OPC_S32, 2) && c->dst_type == OPC_S32 && c->fill == OPC_UNIFORM;
}

static void list_past_2_24(opc_draft *d)
{
    opc_emit(d, "src=2x3x11x37 dst=2x3x4x9 type=s32");
}

static bool sums_in_half(const opc_case *c)
{
    return c->accumulate == OPC_ACCUMULATE_F16;
}

static void list_half_sums(opc_draft *d)
{
    opc_emit(d, "src=2x5x9x14 dst=2x5x4x5 type=f16 accumulate=f16");
    opc_emit(d,
             "src=1x7x61x83 dst=1x7x2x3 type=f16 layout=channels_last accumulate=f16 fill=exact");
}

static bool has_long_loop(const opc_case *c)
{
    return gathered(c) > 65535;
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=1x2x70001 dst=1x2x1 fill=exact");
    if (d->level > OPC_SMOKE)
        opc_emit(d, "src=1x2x263x521 dst=1x2x1x2 type=u8 dst_type=s32");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x9x19 dst=1x3x5x7 type=s8 overflow=wrap halo=15000 dst_halo=15000");
}

static const opc_edge_class classes[] = {
    {"sum_past_2048", "Exact f16 sums that an f16 accumulator would round", OPC_SMOKE, passes_2048,
     .list = list_past_2048},
    {"sum_past_2_24", "s32 sums that an f32 accumulator would round", OPC_SMOKE, passes_2_24,
     .list = list_past_2_24},
    {"half_sums", "accumulate=f16, in sums that are short or exact", OPC_SMOKE, sums_in_half,
     .list = list_half_sums},
    {"long_loop", "One output sums more than 65,535 terms", OPC_SMOKE, has_long_loop,
     .list = list_long_loops},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_resample_bwd_case_generator = {
    .min_rank = 3,
    .max_rank = 5,
    .resize = opc_resample_resize,
    .moves = opc_resample_moves,
    .result_size = result_size,
    .classes = {opc_resample_coordinate_classes, classes},
};
