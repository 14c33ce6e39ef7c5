/*
 * The value that each fill gives an element. Each function is compiled for every type, and avoids
 * branches on random bits.
 */
#include <pthread.h>

#include "ref/core/filler.h"

/* The uniform f16 and bf16 values, by their 15 random bits. */
static uint16_t uniform_16[2][1 << 15];
static pthread_once_t tabulated = PTHREAD_ONCE_INIT;

static void tabulate(void)
{
    for (int i = 0; i < 1 << 15; i++) {
        float value = (float)(int16_t)(2 * i + 1) * 0x1p-15f;
        uniform_16[0][i] = (uint16_t)opc_encode(OPC_F16, value);
        uniform_16[1][i] = (uint16_t)opc_encode(OPC_BF16, value);
    }
}

/* A float is an odd multiple of 2^-31 or 2^-15 in (-1, 1), rounded: never zero. */
INLINE uint32_t uniform(opc_type type, uint32_t random)
{
    switch (type) {
    case OPC_F32: return opc_bits_from_float((float)(int32_t)(random | 1) * 0x1p-31f);
    case OPC_F16:
    case OPC_BF16: return uniform_16[type == OPC_BF16][(uint16_t)random >> 1];
    default: return random;
    }
}

/* As above, but an s32 bias stays near the size of a sum, and a factor stays away from zero. */
INLINE uint32_t uniform_for(opc_type type, const opc_tensor *tensor, uint32_t random)
{
    if (type == OPC_S8 && tensor->role == OPC_SIGNS)
        return (uint32_t)opc_choose(random & 1, 1, 0xff);
    if (type == OPC_S32 && tensor->role == OPC_BIAS)
        return (uint32_t)(int16_t)random;
    if (type == OPC_F32 && tensor->role == OPC_OPERAND && tensor->use == OPC_MULTIPLIED)
        return (random & 0x80ffffff) | 0x3f000000; /* magnitudes from 1/2 to 2 */
    return uniform(type, random);
}

/* 1/2, 1 or 2, of either sign. */
INLINE uint32_t exact_factor(uint64_t random)
{
    uint32_t sign = (uint32_t)opc_take(&random, 2) << 31;
    return sign | (uint32_t)(126 + opc_take(&random, 3)) << 23;
}

INLINE void make_exact(opc_type type, const opc_filler *f, opc_batch *batch)
{
    int64_t low = type == OPC_U8 ? 0 : -f->range;
    opc_divisor values = opc_divisor_of(f->range - low + 1);
    if (type == OPC_F32 && f->tensor->role == OPC_OPERAND && f->tensor->use == OPC_MULTIPLIED)
        OPC_SET_EACH(batch, exact_factor(random))
    else if (type == OPC_F16)
        OPC_SET_EACH(batch, opc_float_to_half((float)(low + opc_take_by(&random, values))))
    else
        OPC_SET_EACH(batch, opc_encode(type, (double)(low + opc_take_by(&random, values))))
}

/* The largest power of two, up to 64, whose sums stay exact and mostly fit the output's type. */
static int64_t exact_range(const opc_case *c)
{
    if (!c->sums)
        return c->small_range;
    int64_t range = 64;
    double terms = (double)c->terms;
    for (; range > 1; range /= 2) {
        double product = (double)(range * range);
        if (terms * product <= opc_exact_limit(c) &&
            product * sqrt(terms) <= opc_types[c->dst_type].max)
            break;
    }
    return range;
}

INLINE uint32_t sign_bit(opc_type type)
{
    return 1u << (8 * opc_types[type].size - 1);
}

/* A normal number: a sign, all the fraction's bits from `random`, and the lowest of them set. */
INLINE uint32_t with_exponent(opc_type type, int exponent, uint64_t random)
{
    int bits = opc_types[type].precision - 1;
    uint32_t fraction = ((uint32_t)random >> 1 & ((1u << bits) - 1)) | 1;
    return (uint32_t)(random & 1) * sign_bit(type) |
           (uint32_t)(exponent + 1 - opc_types[type].min_exponent) << bits | fraction;
}

INLINE uint32_t sparse(opc_type type, const opc_filler *f, uint64_t random)
{
    if (opc_is_integer(type))
        return f->tensor->role == OPC_SIGNS ? 0xff
                                            : uniform_for(type, f->tensor, (uint32_t)random | 1);
    uint32_t bits = with_exponent(type, -1, random);
    /* Beside signs, nine in ten sources are positive, so that sums grow with their length. */
    if (f->c->inputs > 1 && f->c->input[1].role == OPC_SIGNS)
        return (uint32_t)opc_choose((random >> 32) % 10, bits & ~sign_bit(type), bits);
    return bits;
}

uint32_t opc_sparse_value(const opc_filler *f, uint64_t random)
{
    return sparse(f->tensor->type, f, random);
}

INLINE uint32_t wide_value(opc_type type, bool narrow, uint64_t random)
{
    uint32_t high = (uint32_t)(random >> 32);
    if (opc_is_integer(type))
        return (uint32_t)(opc_ordinal(type, (uint32_t)random) >>
                          high % (uint32_t)(8 * opc_types[type].size - 1));
    return with_exponent(type, narrow ? (int)(high % 13) - 9 : (int)(high % 41) - 20, random);
}

/* At a quarter of the positions all sources hold nearly one magnitude, so they often cancel. */
INLINE uint32_t wide_source(opc_type type, bool narrow, const opc_random_block *shared,
                            uint64_t random)
{
    bool shares = shared->v[1] % 4 == 0;
    uint32_t change = (uint32_t)(random >> 2 & 1) * sign_bit(type) ^ (uint32_t)(random & 3);
    return wide_value(type, narrow, opc_choose(shares, shared->v[0], random)) ^
           (uint32_t)opc_choose(shares, change, 0);
}

INLINE void make_wide(opc_type type, const opc_filler *f, opc_batch *batch)
{
    bool narrow = type == OPC_F16 || f->c->type == OPC_F16 || f->c->dst_type == OPC_F16;
    if (f->tensor->role != OPC_SOURCE || opc_is_integer(type)) {
        OPC_SET_EACH(batch, wide_value(type, narrow, random))
        return;
    }
    opc_random_block shared[OPC_BATCH / 2];
    opc_draw_blocks(f->c->seed, OPC_SHARED_STREAM, batch->first / 2, shared,
                    opc_ceil_div(batch->count, 2));
    OPC_SET_EACH(batch, wide_source(type, narrow, &shared[index % OPC_BATCH / 2], random))
}

/* Places in `listed`. The negative of a float lies 8 places on. */
enum { SPECIAL_INTEGERS = 13, MILD = 0, HARSH = 16 };

static void list_special_integers(opc_filler *f)
{
    opc_type type = f->tensor->type;
    double min = opc_types[type].min, max = opc_types[type].max;
    const double rest[] = {min, min + 1, max, max - 1, 0, 1, 2, type == OPC_U8 ? 128 : -1};
    /* The largest magnitude is the most frequent, so that sums of products grow. */
    int repeats = SPECIAL_INTEGERS - OPC_COUNT(rest);
    for (int i = 0; i < SPECIAL_INTEGERS; i++)
        f->listed[i] = opc_encode(type, i >= repeats     ? rest[i - repeats]
                                        : type == OPC_U8 ? max
                                                         : min);
}

static void list_special_floats(opc_filler *f)
{
    const opc_tensor *tensor = f->tensor;
    const opc_type_info *info = &opc_types[tensor->type];
    double normal = ldexp(1, info->min_exponent);
    double tiny = ldexp(normal, 1 - info->precision);
    const double mild[] = {0, 0, tiny, normal - tiny, normal / 2, normal, 1, 0.5};
    const double harsh[] = {INFINITY, INFINITY, NAN, info->max};
    for (int sign = 0; sign < 2; sign++) {
        for (int i = 0; i < OPC_COUNT(mild); i++)
            f->listed[MILD + 8 * sign + i] = opc_encode(tensor->type, sign ? -mild[i] : mild[i]);
        for (int i = 0; i < OPC_COUNT(harsh); i++)
            f->listed[HARSH + 8 * sign + i] = opc_encode(tensor->type, sign ? -harsh[i] : harsh[i]);
    }
    /* One harsh term decides a whole sum, so a sum meets one about every fourth time. */
    bool may_be_harsh =
        tensor->role == OPC_SOURCE || opc_same_shape(&tensor->shape, &f->c->dst.shape);
    if (may_be_harsh && tensor->role != OPC_WEIGHTS)
        f->harsh_odds = opc_min(f->c->sums ? 4 * f->c->terms : 6, 1 << 20);
}

/* `reciprocal` is 2^64 / harsh_odds, rounded up: it divides any number of 32 bits exactly. */
INLINE uint32_t special(opc_type type, const opc_filler *f, uint64_t reciprocal, uint64_t random)
{
    if (opc_is_integer(type)) {
        if (f->tensor->role == OPC_BIAS)
            return (uint32_t)random;
        int64_t pick = opc_take(&random, 16);
        return (uint32_t)opc_choose(pick < SPECIAL_INTEGERS, f->listed[pick], random);
    }
    uint32_t ordinary = uniform_for(type, f->tensor, (uint32_t)random);
    uint64_t sign = random >> 32 & 1, rest = random >> 33;
    /* The product's low half is the remainder's share of the odds. */
    bool harsh = reciprocal && mulhilo64(rest, reciprocal, &rest) < reciprocal;
    uint32_t third = (uint32_t)rest / 3;
    uint64_t place = opc_choose(harsh, HARSH + rest % 4, MILD + third % 8) + 8 * sign;
    return (uint32_t)opc_choose(harsh | (3 * third == rest), f->listed[place], ordinary);
}

/* Source k skips k patterns after each 256, so two 8-bit sources of 65,536 hold every pair. */
INLINE uint32_t sweep(const opc_filler *f, int64_t index)
{
    return (uint32_t)(f->c->seed + (uint64_t)(index + f->tensor->stream * (index >> 8)));
}

/* Walks through every sign and exponent in turn, with a random fraction. */
INLINE uint32_t binades(opc_type type, const opc_filler *f, int64_t index, uint64_t random)
{
    if (opc_is_integer(type))
        return wide_value(type, false, random);
    int bits = opc_types[type].precision - 1;
    return sweep(f, index) << bits | ((uint32_t)random & ((1u << bits) - 1));
}

/*
 * Values from 2^exponent up make terms that add up to 2^17 or more, if f16 can hold them. A bias is
 * as large as a product, or its loss would not show.
 */
static int same_sign_exponent(const opc_case *c, const opc_tensor *tensor)
{
    int term = 17 - ilogb((double)c->terms);
    int exponent = (int)opc_min(opc_max(c->op->sums_products ? (term + 1) / 2 : term, 2), 15);
    return tensor->role == OPC_BIAS ? 2 * exponent + 2 : exponent;
}

INLINE uint32_t same_sign(opc_type type, int exponent, uint64_t random)
{
    if (opc_is_integer(type))
        return ((uint32_t)random | 0x40404040) & (uint32_t)opc_types[type].max;
    uint32_t bits = with_exponent(type, exponent, random & ~UINT64_C(1));
    /* Just short of half a TF32 step is lost by rounding as by cutting, so those errors add up. */
    return type == OPC_F32 ? (bits & ~0x1000u) | 0xf00 : bits;
}

/* Finite values at which conversions saturate and activations overflow or change course. */
static void list_edges(opc_filler *f)
{
    static const double turns[OPC_COUNT(f->listed)] = {
        300, -300, 100, -100, 11,   -11,   7e4,    -7e4,  3e9,  -3e9, 20,
        -20, 88,   -88, 89,   -104, 127.5, -128.5, 255.5, -0.5, 1e13, -1e13,
        0,   1,    -1,  3,    -3,   6,     1e-9,   -1e-9, 3e38, -3e38};
    for (int i = 0; i < OPC_COUNT(turns); i++)
        f->listed[i] = opc_nearest_in(f->tensor->type, turns[i]);
}

/*
 * The first elements take the listed values in turn, the most telling first, so that even a tiny
 * tensor reaches some. Of the rest, one in eight is listed. The others have every size, but most
 * floats lie where activations bend.
 */
INLINE uint32_t edges(opc_type type, const opc_filler *f, int64_t index, uint64_t random)
{
    static const int8_t exponents[32] = {-14, -12, -10, -8, -6, -4, -3, -2, -1, -1, 0,
                                         0,   1,   1,   1,  2,  2,  2,  3,  3,  3,  3,
                                         4,   4,   5,   6,  7,  8,  9,  11, 13, 15};
    if (index < OPC_COUNT(f->listed))
        return f->listed[(index + 3 * f->tensor->stream) % OPC_COUNT(f->listed)];
    uint64_t pick = random >> 32 & 31;
    uint32_t drawn = opc_is_integer(type) ? wide_value(type, false, random)
                                          : with_exponent(type, exponents[pick], random);
    return (uint32_t)opc_choose(random >> 61, drawn, f->listed[pick]);
}

INLINE void make_values(opc_type type, const opc_filler *restrict f, opc_batch *restrict batch)
{
    uint64_t odds = f->harsh_odds ? UINT64_MAX / (uint64_t)f->harsh_odds + 1 : 0;
    switch (f->kind) {
    case OPC_EXACT: make_exact(type, f, batch); break;
    case OPC_TIES: opc_make_ties(f, batch); break;
    case OPC_SPARSE: OPC_SET_EACH(batch, sparse(type, f, random)) break;
    case OPC_WIDE: make_wide(type, f, batch); break;
    case OPC_SPECIAL: OPC_SET_EACH(batch, special(type, f, odds, random)) break;
    case OPC_SWEEP: OPC_SET_EACH(batch, sweep(f, index)) break;
    case OPC_BINADES: OPC_SET_EACH(batch, binades(type, f, index, random)) break;
    case OPC_SAME_SIGN: OPC_SET_EACH(batch, same_sign(type, f->exponent, random)) break;
    case OPC_EDGES: OPC_SET_EACH(batch, edges(type, f, index, random)) break;
    default: OPC_SET_EACH(batch, uniform_for(type, f->tensor, (uint32_t)random))
    }
}

__attribute__((flatten)) void opc_make_values(const opc_filler *f, opc_batch *batch)
{
    FOR_TYPE(f->tensor->type, make_values, f, batch);
}

/* The common fill, made quick: each element takes only as many random bits as it has. */
INLINE void make_uniform(opc_type type, const opc_filler *f, void *dense, int64_t begin,
                         int64_t end)
{
    enum { BLOCKS = 16 };
    int size = opc_types[type].size, per_word = 8 / size, per_block = 4 * per_word;
    opc_random_block blocks[BLOCKS];
    for (int64_t i = begin, b = 0; i < end; i += per_block, b = (b + 1) % BLOCKS) {
        if (!b)
            opc_draw_blocks(f->c->seed, f->tensor->stream, i / per_block, blocks,
                            opc_min(BLOCKS, opc_ceil_div(end - i, per_block)));
        uint32_t values[8];
#pragma GCC unroll 32
        for (int j = 0; j < per_block; j++) {
            uint64_t random = blocks[b].v[j / per_word] >> (8 * size * (j % per_word));
            opc_store_bits(type, values, j, uniform(type, (uint32_t)random));
        }
        if (end - i >= per_block)
            memcpy((char *)dense + i * size, values, sizeof values);
        else
            memcpy((char *)dense + i * size, values, (size_t)((end - i) * size));
    }
}

void opc_make_uniform(const opc_filler *f, void *dense, int64_t begin, int64_t end)
{
    FOR_TYPE(f->tensor->type, make_uniform, f, dense, begin, end);
}

/* The fill that a tensor follows: some fills have nothing to say about some roles. */
static opc_fill_kind kind_for(const opc_case *c, const opc_tensor *tensor)
{
    bool by_position = c->fill == OPC_SWEEP || c->fill == OPC_BINADES || c->fill == OPC_EDGES;
    bool term = tensor->role == OPC_SOURCE || tensor->role == OPC_WEIGHTS ||
                (tensor->role == OPC_BIAS && c->op->sums_products && !c->integer);
    if ((by_position && tensor->role != OPC_SOURCE) ||
        (tensor->role == OPC_SIGNS && c->fill != OPC_SPARSE) ||
        (tensor->role == OPC_OPERAND && c->fill == OPC_WIDE) || (c->fill == OPC_SAME_SIGN && !term))
        return OPC_UNIFORM;
    return c->fill;
}

void opc_filler_start(opc_filler *f, const opc_case *c, int input)
{
    const opc_tensor *tensor = &c->input[input];
    *f = (opc_filler){
        .c = c, .tensor = tensor, .kind = kind_for(c, tensor), .tier = opc_best_tier()};
    if (f->kind == OPC_EXACT)
        f->range = exact_range(c);
    if (f->kind == OPC_SAME_SIGN)
        f->exponent = same_sign_exponent(c, tensor);
    if (f->kind == OPC_TIES)
        f->ties = opc_ties_of(c);
    if (f->kind == OPC_SPECIAL)
        (opc_is_integer(tensor->type) ? list_special_integers : list_special_floats)(f);
    if (f->kind == OPC_EDGES)
        list_edges(f);
    if (opc_size_of(tensor->type) == 2)
        pthread_once(&tabulated, tabulate);
}
