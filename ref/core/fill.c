#include "ref/core/fill.h"

#include <math.h>
#include <pthread.h>

#include "ref/core/op.h"
#include "ref/core/random.h"

/* The streams after the tensors' own. */
enum { SHARED_STREAM = OPC_MAX_INPUTS, FILTER_STREAM };

#define SPARSE_WEIGHTS 4

typedef struct {
    const opc_case *c;
    const opc_tensor *tensor;
    opc_fill_kind kind;
    int64_t range; /* of fill=exact */
    int exponent;  /* of fill=same_sign */
    opc_ties ties;
    uint32_t mild[2][8], harsh[2][4]; /* of fill=special, by sign */
    int64_t harsh_odds;               /* 0 for never */
} filler;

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
static inline uint32_t uniform(opc_type type, uint32_t random)
{
    switch (type) {
    case OPC_F32: return opc_bits_from_float((float)(int32_t)(random | 1) * 0x1p-31f);
    case OPC_F16:
    case OPC_BF16: return uniform_16[type == OPC_BF16][(uint16_t)random >> 1];
    default: return random;
    }
}

/* As above, but an s32 bias stays near the size of a sum, and a factor stays away from zero. */
static uint32_t uniform_for(const opc_tensor *tensor, uint32_t random)
{
    if (tensor->role == OPC_SIGNS)
        return random & 1 ? 1 : 0xff;
    if (tensor->role == OPC_BIAS && tensor->type == OPC_S32)
        return (uint32_t)(int16_t)random;
    if (tensor->role == OPC_OPERAND && tensor->use == OPC_MULTIPLIED)
        return (random & 0x80ffffff) | 0x3f000000; /* magnitudes from 1/2 to 2 */
    return uniform(tensor->type, random);
}

static uint32_t exact(const filler *f, uint64_t random)
{
    const opc_tensor *tensor = f->tensor;
    if (tensor->role == OPC_OPERAND && tensor->use == OPC_MULTIPLIED) {
        double sign = opc_take(&random, 2) ? -1 : 1;
        return opc_encode(OPC_F32, ldexp(sign, (int)opc_take(&random, 3) - 1));
    }
    int64_t low = tensor->type == OPC_U8 ? 0 : -f->range;
    return opc_encode(tensor->type, (double)(low + opc_take(&random, f->range - low + 1)));
}

/* Whole numbers whose magnitudes add up to this have exact partial sums. */
static double exact_limit(const opc_case *c)
{
    return c->accumulate == OPC_ACCUMULATE_F16 ? 0x1p11 : 0x1p24;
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
        if (terms * product <= exact_limit(c) &&
            product * sqrt(terms) <= opc_types[c->dst_type].max)
            break;
    }
    return range;
}

/* A sign, all the fraction's bits from `random`, and the lowest of them set. */
static uint32_t with_exponent(opc_type type, int exponent, uint64_t random)
{
    int bits = opc_types[type].precision - 1;
    uint32_t fraction = ((uint32_t)random >> 1 & ((1u << bits) - 1)) | 1;
    uint32_t f32 =
        (uint32_t)random << 31 | (uint32_t)(exponent + 127) << 23 | fraction << (23 - bits);
    return type == OPC_F32 ? f32 : opc_encode(type, opc_float_from_bits(f32));
}

static uint32_t sparse(const filler *f, bool chosen, uint64_t random)
{
    const opc_tensor *tensor = f->tensor;
    if (tensor->role == OPC_SIGNS)
        return chosen ? 0xff : 1;
    if (!chosen)
        return 0;
    if (opc_is_integer(tensor->type))
        return uniform_for(tensor, (uint32_t)random | 1);
    uint32_t bits = with_exponent(tensor->type, -1, random);
    /* Beside signs, nine in ten sources are positive, so that sums grow with their length. */
    if (f->c->inputs > 1 && f->c->input[1].role == OPC_SIGNS && (random >> 32) % 10)
        return opc_encode(tensor->type, fabs(opc_decode(tensor->type, bits)));
    return bits;
}

static uint32_t wide_value(const filler *f, uint64_t random)
{
    opc_type type = f->tensor->type;
    uint64_t high = random >> 32;
    if (opc_is_integer(type)) {
        int bits = 8 * opc_types[type].size;
        int64_t value = (int64_t)opc_decode(type, (uint32_t)random);
        return (uint32_t)opc_floor_div(value, INT64_C(1) << opc_take(&high, bits - 1));
    }
    bool narrow = f->c->type == OPC_F16 || f->c->dst_type == OPC_F16;
    return with_exponent(type, (int)(narrow ? opc_take(&high, 13) - 9 : opc_take(&high, 41) - 20),
                         random);
}

/* At a quarter of the positions all sources hold nearly one magnitude, so they often cancel. */
static uint32_t wide(const filler *f, int64_t index, uint64_t random)
{
    opc_type type = f->tensor->type;
    if (f->tensor->role != OPC_SOURCE || opc_is_integer(type))
        return wide_value(f, random);
    opc_random_block shared = opc_random(f->c->seed, SHARED_STREAM, (uint64_t)index / 2);
    if (shared.v[1] % 4)
        return wide_value(f, random);
    uint32_t sign = (uint32_t)(random >> 2 & 1) << (8 * opc_types[type].size - 1);
    return wide_value(f, shared.v[0]) ^ sign ^ (uint32_t)(random & 3);
}

static uint32_t special_integer(opc_type type, uint64_t random)
{
    double min = opc_types[type].min, max = opc_types[type].max;
    /* The largest magnitude is the most frequent, so that sums of products grow. */
    double most = type == OPC_U8 ? max : min;
    const double values[] = {most,
                             most,
                             most,
                             most,
                             most,
                             min,
                             min + 1,
                             max,
                             max - 1,
                             0,
                             1,
                             2,
                             type == OPC_U8 ? 128 : -1};
    int64_t pick = opc_take(&random, OPC_COUNT(values) + 3);
    return pick < OPC_COUNT(values) ? opc_encode(type, values[pick]) : (uint32_t)random;
}

static void prepare_special(filler *f)
{
    const opc_tensor *tensor = f->tensor;
    const opc_type_info *info = &opc_types[tensor->type];
    double normal = ldexp(1, info->min_exponent);
    double tiny = ldexp(normal, 1 - info->precision);
    const double mild[] = {0, 0, tiny, normal - tiny, normal / 2, normal, 1, 0.5};
    const double harsh[] = {INFINITY, INFINITY, NAN, info->max};
    for (int sign = 0; sign < 2; sign++) {
        for (int i = 0; i < OPC_COUNT(mild); i++)
            f->mild[sign][i] = opc_encode(tensor->type, sign ? -mild[i] : mild[i]);
        for (int i = 0; i < OPC_COUNT(harsh); i++)
            f->harsh[sign][i] = opc_encode(tensor->type, sign ? -harsh[i] : harsh[i]);
    }
    /* One harsh term decides a whole sum, so a sum meets one about every fourth time. */
    bool may_be_harsh =
        tensor->role == OPC_SOURCE || opc_same_shape(&tensor->shape, &f->c->dst.shape);
    if (may_be_harsh && tensor->role != OPC_WEIGHTS)
        f->harsh_odds = opc_min(f->c->sums ? 4 * f->c->terms : 6, 1 << 20);
}

static uint32_t special(const filler *f, uint64_t random)
{
    const opc_tensor *tensor = f->tensor;
    if (opc_is_integer(tensor->type))
        return tensor->role == OPC_BIAS ? (uint32_t)random : special_integer(tensor->type, random);
    uint32_t ordinary = uniform_for(tensor, (uint32_t)random);
    random >>= 32;
    int64_t sign = opc_take(&random, 2);
    if (f->harsh_odds && !opc_take(&random, f->harsh_odds))
        return f->harsh[sign][opc_take(&random, OPC_COUNT(f->harsh[0]))];
    bool is_mild = !opc_take(&random, 3);
    uint32_t mild = f->mild[sign][opc_take(&random, OPC_COUNT(f->mild[0]))];
    return is_mild ? mild : ordinary;
}

/* Source k skips k patterns after each 256, so two 8-bit sources of 65,536 hold every pair. */
static uint32_t sweep(const filler *f, int64_t index)
{
    return (uint32_t)(f->c->seed + (uint64_t)(index + f->tensor->stream * (index / 256)));
}

/* Walks through every sign and exponent in turn, with a random fraction. */
static uint32_t binades(const filler *f, int64_t index, uint64_t random)
{
    opc_type type = f->tensor->type;
    if (opc_is_integer(type))
        return wide_value(f, random);
    int bits = opc_types[type].precision - 1;
    return (uint32_t)sweep(f, index) << bits | ((uint32_t)random & ((1u << bits) - 1));
}

/* Values from 2^exponent up make terms that add up to 2^17 or more, if f16 can hold them. */
static int same_sign_exponent(const opc_case *c)
{
    int term = 17 - ilogb((double)c->terms);
    return (int)opc_min(opc_max(c->op->sums_products ? (term + 1) / 2 : term, 2), 15);
}

static uint32_t same_sign(const filler *f, uint64_t random)
{
    opc_type type = f->tensor->type;
    if (opc_is_integer(type))
        return ((uint32_t)random | 0x40404040) & (uint32_t)opc_types[type].max;
    uint32_t bits = with_exponent(type, f->exponent, random & ~UINT64_C(1));
    /* Just short of half a TF32 step is lost by rounding as by cutting, so those errors add up. */
    return type == OPC_F32 ? (bits & ~0x1000u) | 0xf00 : bits;
}

/*
 * Finite values at which conversions saturate and activations overflow or change course. The first
 * elements take them in turn, the most telling first, so that even a tiny tensor reaches some.
 */
static uint32_t edges(const filler *f, int64_t index, uint64_t random)
{
    static const double turns[] = {300,   -300,   100,   -100, 11,   -11,   7e4,  -7e4,
                                   3e9,   -3e9,   20,    -20,  88,   -88,   89,   -104,
                                   127.5, -128.5, 255.5, -0.5, 1e13, -1e13, 0,    1,
                                   -1,    3,      -3,    6,    1e-9, -1e-9, 3e38, -3e38};
    const opc_type_info *type = &opc_types[f->tensor->type];
    uint64_t kind = random >> 61, high = random >> 32;
    double value;
    if (index < OPC_COUNT(turns) || kind == 0)
        value =
            turns[(index < OPC_COUNT(turns) ? (uint64_t)(index + 3 * f->tensor->stream) : high) %
                  OPC_COUNT(turns)];
    else if (kind < 4)
        value = (int32_t)random * 0x1p-27; /* from -16 to 16 */
    else
        value = opc_float_from_bits(with_exponent(
            OPC_F32, kind < 7 ? (int)(high % 16) - 6 : (int)(high % 64) - 30, random));
    value = value < type->min ? type->min : value > type->max ? type->max : value;
    return opc_encode(f->tensor->type, type->integer ? (double)(int64_t)value : value);
}

static uint32_t element(const filler *f, int64_t index, uint64_t random)
{
    switch (f->kind) {
    case OPC_EXACT: return exact(f, random);
    case OPC_TIES: return opc_tie_bits(f->c, &f->ties, f->tensor, random);
    case OPC_SPARSE: return sparse(f, f->tensor - f->c->input != f->c->sparse.input, random);
    case OPC_WIDE: return wide(f, index, random);
    case OPC_SPECIAL: return special(f, random);
    case OPC_SWEEP: return sweep(f, index);
    case OPC_SAME_SIGN: return same_sign(f, random);
    case OPC_EDGES: return edges(f, index, random);
    case OPC_BINADES: return binades(f, index, random);
    default: return uniform_for(f->tensor, (uint32_t)random);
    }
}

/* Blocks are made several at a time, so that their rounds overlap. */
enum { BATCH = 16 };

__attribute__((flatten)) static void draw(const filler *f, int64_t first, opc_random_block *blocks,
                                          int64_t count)
{
    uint64_t seed = f->c->seed, stream = (uint64_t)f->tensor->stream;
    for (int64_t i = 0; i < count; i++)
        blocks[i] = opc_random(seed, stream, (uint64_t)(first + i));
}

/* Each element takes 64 random bits. */
static void fill_any(const filler *f, void *dense, int64_t begin, int64_t end)
{
    opc_random_block blocks[BATCH] = {{{0}}};
    for (; begin < end; begin += 4 * BATCH) {
        int count = (int)opc_min(4 * BATCH, end - begin);
        if (f->kind != OPC_SWEEP)
            draw(f, begin / 4, blocks, opc_ceil_div(count, 4));
        for (int i = 0; i < count; i++)
            opc_store_bits(f->tensor->type, dense, begin + i,
                           element(f, begin + i, blocks[i >> 2].v[i & 3]));
    }
}

/* The common fill, made quick: each element takes only as many random bits as it has. */
static inline __attribute__((always_inline)) void
fill_uniform_as(opc_type type, int size, const filler *f, void *dense, int64_t begin, int64_t end)
{
    int per_word = 8 / size, per_block = 4 * per_word;
    opc_random_block blocks[BATCH];
    for (int64_t i = begin, b = 0; i < end; i += per_block, b = (b + 1) % BATCH) {
        if (!b)
            draw(f, i / per_block, blocks, opc_min(BATCH, opc_ceil_div(end - i, per_block)));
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

static void fill_uniform(const filler *f, void *dense, int64_t begin, int64_t end)
{
    switch (f->tensor->type) {
    case OPC_F32: fill_uniform_as(OPC_F32, 4, f, dense, begin, end); break;
    case OPC_F16: fill_uniform_as(OPC_F16, 2, f, dense, begin, end); break;
    case OPC_BF16: fill_uniform_as(OPC_BF16, 2, f, dense, begin, end); break;
    case OPC_S32: fill_uniform_as(OPC_S32, 4, f, dense, begin, end); break;
    default: fill_uniform_as(OPC_U8, 1, f, dense, begin, end);
    }
}

/* The sums that run through the case's `sparse` input. */
typedef struct {
    const opc_shape *shape;
    unsigned axes;
    int64_t count, length;
} sums;

static sums sums_of(const filler *f)
{
    sums s = {&f->tensor->shape, f->c->sparse.axes, 1, 1};
    for (int axis = 0; axis < s.shape->rank; axis++)
        *(s.axes >> axis & 1 ? &s.length : &s.count) *= s.shape->dim[axis];
    return s;
}

static int64_t index_of(const sums *s, int64_t sum, int64_t term)
{
    int64_t index = 0, pitch = 1;
    for (int axis = s->shape->rank - 1; axis >= 0; pitch *= s->shape->dim[axis--]) {
        int64_t *rest = s->axes >> axis & 1 ? &term : &sum;
        index += *rest % s->shape->dim[axis] * pitch;
        *rest /= s->shape->dim[axis];
    }
    return index;
}

static void place_sparse(const filler *f, void *dense)
{
    sums s = sums_of(f);
    for (int64_t sum = 0; sum < s.count; sum++) {
        opc_random_block places = opc_random(f->c->seed, FILTER_STREAM, (uint64_t)sum);
        for (int i = 0; i < SPARSE_WEIGHTS; i++) {
            int64_t index = index_of(&s, sum, opc_take(&places.v[i], s.length));
            opc_random_block block;
            draw(f, index / 4, &block, 1);
            opc_store_bits(f->tensor->type, dense, index, sparse(f, true, block.v[index % 4]));
        }
    }
}

/*
 * An f16 sum of more than 2,048 ones may round, so each sum keeps its ends and every so many terms
 * between. Neighbouring sums keep different ones, so that a lost term still shows.
 */
static void thin_exact(const filler *f, void *dense)
{
    sums s = sums_of(f);
    int64_t period = opc_ceil_div(s.length, (int64_t)exact_limit(f->c) - 4);
    for (int64_t sum = 0; sum < s.count; sum++)
        for (int64_t term = 1; term < s.length - 1; term++)
            if ((f->c->seed + (uint64_t)(sum + term)) % (uint64_t)period)
                opc_store_bits(f->tensor->type, dense, index_of(&s, sum, term), 0);
}

/* The fill that a tensor follows: some fills have nothing to say about some roles. */
static opc_fill_kind kind_for(const opc_case *c, const opc_tensor *tensor)
{
    bool by_position = c->fill == OPC_SWEEP || c->fill == OPC_BINADES || c->fill == OPC_EDGES;
    if ((by_position && tensor->role != OPC_SOURCE) ||
        (tensor->role == OPC_SIGNS && c->fill != OPC_SPARSE) ||
        (tensor->role == OPC_OPERAND && c->fill == OPC_WIDE) ||
        (c->fill == OPC_SAME_SIGN && tensor->role != OPC_SOURCE && tensor->role != OPC_WEIGHTS))
        return OPC_UNIFORM;
    return c->fill;
}

void opc_fill_plainly(const opc_case *c, int input, void *dense)
{
    enum { CHUNK = 16384 };
    const opc_tensor *tensor = &c->input[input];
    filler f = {.c = c, .tensor = tensor, .kind = kind_for(c, tensor), .range = exact_range(c)};
    f.exponent = same_sign_exponent(c);
    if (f.kind == OPC_TIES)
        f.ties = opc_ties_of(c);
    if (f.kind == OPC_SPECIAL && !opc_is_integer(tensor->type))
        prepare_special(&f);
    if (opc_size_of(tensor->type) == 2)
        pthread_once(&tabulated, tabulate);
    bool quick =
        f.kind == OPC_UNIFORM && (tensor->role == OPC_SOURCE || tensor->role == OPC_WEIGHTS);
    int64_t count = opc_elements(&tensor->shape);
#pragma omp parallel for schedule(static) if (opc_use_threads((double)count))
    for (int64_t begin = 0; begin < count; begin += CHUNK) {
        OPC_DEFAULT_FLOATS;
        (quick ? fill_uniform : fill_any)(&f, dense, begin, opc_min(begin + CHUNK, count));
    }
    if (input == c->sparse.input && f.kind == OPC_SPARSE)
        place_sparse(&f, dense);
    if (input == c->sparse.input && f.kind == OPC_EXACT && (double)c->terms > exact_limit(c) &&
        !c->integer)
        thin_exact(&f, dense);
}

void opc_fill_input(const opc_case *c, int input, void *dense)
{
    OPC_DEFAULT_FLOATS;
    opc_fill_plainly(c, input, dense);
    if (c->op->shape_values)
        c->op->shape_values(c, input, dense);
}

void opc_fill_for(const opc_case *c, int input, const opc_model *model, void *dense)
{
    opc_fill_input(c, input, dense);
    if (!model->relaxed || input != c->mask)
        return;
    const opc_tensor *mask = &c->input[input];
    for (int64_t i = 0, count = opc_elements(&mask->shape); i < count; i++)
        if (opc_load(mask->type, dense, i) == -INFINITY)
            opc_store(mask->type, dense, i, opc_types[OPC_F16].min);
}
