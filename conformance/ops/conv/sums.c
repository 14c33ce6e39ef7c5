#include "conformance/ops/conv/sums.h"

#include <math.h>

/* The field of one of the op's whole-number keys, or `absent` if it has no such key. */
static int64_t *number_key(opc_case *c, const char *name, int64_t *absent)
{
    const opc_key *key = opc_key_find(c->op, name);
    return key ? (int64_t *)((char *)c + key->offset) : absent;
}

#define KEY(c, name) (*number_key((opc_case *)(c), name, &(int64_t){0}))

void opc_draw_bias(opc_draft *d)
{
    if (d->c.type == OPC_S32)
        d->c.type = OPC_U8;
    KEY(&d->c, "bias") = opc_draw(d, 0, 1);
    int64_t zero = 0;
    if (opc_is_integer(d->c.type) && opc_one_in(d, 3))
        zero = (int64_t)opc_types[d->c.type].min + opc_draw(d, 0, 255);
    KEY(&d->c, "src_zero") = zero;
}

static void draw_precision(opc_draft *d)
{
    d->c.precision = OPC_PICK(d, OPC_PRECISION_TF32, OPC_PRECISION_BF16, OPC_PRECISION_F16);
}

void opc_draw_numerics(opc_draft *d)
{
    if (opc_one_in(d, 16))
        d->c.accumulate = OPC_ACCUMULATE_F16;
    if (opc_one_in(d, 16))
        draw_precision(d);
}

void opc_fit_keys_to_type(opc_draft *d)
{
    if (d->c.type == OPC_S32)
        d->c.type = OPC_U8;
    const opc_type_info *type = &opc_types[d->c.type];
    double zero = (double)KEY(&d->c, "src_zero");
    if (!type->integer || zero < type->min || zero > type->max)
        KEY(&d->c, "src_zero") = 0;
    if (type->integer) {
        d->c.accumulate = OPC_ACCUMULATE_F32;
        d->c.precision = OPC_PRECISION_FULL;
    }
}

double opc_size_of_sums(opc_draft *d, double weights)
{
    /* These fills size their sums for sources around zero. */
    if (d->c.fill == OPC_TIES || d->c.fill == OPC_EXACT)
        KEY(&d->c, "src_zero") %= 3;
    double terms = (double)(d->c.fill == OPC_SPARSE ? opc_min(d->c.terms, 4) : d->c.terms);
    double src = fmax(opc_source_size(d), fabs((double)KEY(&d->c, "src_zero")));
    double size = 0.7 * src * weights * sqrt(terms);
    if (d->c.integer && d->c.fill == OPC_SPECIAL) /* the terms mostly have one sign */
        size *= fmax(1, sqrt(terms) / 4);
    if (d->c.fill == OPC_SAME_SIGN)
        size *= sqrt(terms);
    return KEY(&d->c, "bias") ? size + opc_input_size(d, opc_case_find_input(&d->c, "bias")) : size;
}

static void set_terms(opc_draft *d, int64_t terms)
{
    opc_case_generators[d->op->index]->set_extent(d, OPC_TILE_TAPS, terms);
}

static void to_plain_sum(opc_draft *d, opc_type type, opc_type dst_type, opc_fill_kind fill)
{
    d->c.type = type;
    d->c.dst_type = dst_type;
    d->c.fill = fill;
    d->steps = OPC_NO_STEPS;
    KEY(&d->c, "src_zero") = 0;
}

/* With fill=exact the factors reach 64, so the sum of K terms is about 1,400 sqrt(K). */
static bool is_exact_half_sum(const opc_case *c)
{
    return c->type == OPC_F16 && c->dst_type == OPC_F32 && c->fill == OPC_EXACT && !c->accumulate &&
           !c->input[1].format;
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
    set_terms(d, 3500);
}

/* With fill=special, a product of u8 and s8 is about -5,000 on average. */
static bool passes_2_24(const opc_case *c)
{
    return c->type == OPC_U8 && c->dst_type == OPC_S32 && c->fill == OPC_SPECIAL &&
           c->terms >= 6000 && !c->post.count && !KEY(c, "src_zero");
}

static void to_past_2_24(opc_draft *d)
{
    to_plain_sum(d, OPC_U8, OPC_S32, OPC_SPECIAL);
    KEY(&d->c, "bias") = 0;
    set_terms(d, 8000);
}

static bool is_f32_sum(const opc_case *c, opc_fill_kind fill)
{
    return c->type == OPC_F32 && c->dst_type == OPC_F32 && c->fill == fill && !c->post.count &&
           !c->accumulate && !c->precision;
}

static bool meets_aggregate_test(const opc_case *c)
{
    return is_f32_sum(c, OPC_UNIFORM) && c->terms >= 9 && opc_elements(&c->dst.shape) >= 1000;
}

static void to_aggregate_test(opc_draft *d)
{
    to_plain_sum(d, OPC_F32, OPC_F32, OPC_UNIFORM);
    opc_draft_resize(d, &(opc_shape){4, {1, 12, 7, 13}});
    if (KEY(&d->c, "groups") <= 1)
        set_terms(d, 6 * opc_draw(d, 10, 60));
}

static bool is_sparse_sum(const opc_case *c)
{
    return is_f32_sum(c, OPC_SPARSE);
}

static void to_sparse_sum(opc_draft *d)
{
    to_plain_sum(d, OPC_F32, OPC_F32, OPC_SPARSE);
    if (opc_one_in(d, 2))
        set_terms(d, OPC_DEEP_SUM);
}

static bool has_large_sums(const opc_case *c)
{
    return c->fill == OPC_SAME_SIGN && c->dst_type == OPC_F32 && !c->integer && !c->accumulate;
}

static void to_large_sums(opc_draft *d)
{
    to_plain_sum(d, OPC_PICK(d, OPC_F16, OPC_F16, OPC_F32), OPC_F32, OPC_SAME_SIGN);
}

static bool sums_in_half(const opc_case *c)
{
    return c->accumulate && (c->fill == OPC_EXACT || c->terms <= 64);
}

/* Only an exact sum says anything at length. */
static void to_half_sums(opc_draft *d)
{
    to_plain_sum(d, OPC_F16, OPC_F16, OPC_PICK(d, OPC_EXACT, OPC_EXACT, OPC_UNIFORM));
    d->c.accumulate = OPC_ACCUMULATE_F16;
    if (d->c.fill == OPC_EXACT && opc_one_in(d, 2))
        set_terms(d, OPC_PICK(d, OPC_DEEP_SUM, 5000));
}

static bool cuts_factors(const opc_case *c)
{
    return c->precision && c->precision != OPC_PRECISION_Q8;
}

static void to_cut_factors(opc_draft *d)
{
    to_plain_sum(d, OPC_F32, OPC_F32, OPC_PICK(d, OPC_EXACT, OPC_SPARSE, OPC_UNIFORM, OPC_WIDE));
    draw_precision(d);
}

const opc_edge_class opc_sum_classes[] = {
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
    {"same_sign", "Large products of one sign, whose sums pass 65,504", OPC_SMOKE, has_large_sums,
     .steer = to_large_sums},
    {"half_sums", "accumulate=f16, in sums that are short or exact", OPC_SMOKE, sums_in_half,
     .steer = to_half_sums},
    {"cut_factors", "A precision of tf32, bf16 or f16", OPC_SMOKE, cuts_factors,
     .steer = to_cut_factors},
    {0},
};
