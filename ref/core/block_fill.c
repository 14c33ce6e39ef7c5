/*
 * The fills of block formats. A block's codes are random bytes, and the fill chooses its scales. As
 * in fill.c, nothing here may ever change what it produces.
 */
#include <math.h>

#include "ref/core/block_format.h"
#include "ref/core/random.h"

/* Past the streams of fill.c. */
enum { CODE_STREAM = 1000, SCALE_STREAM, SOURCE_STREAM };

#define MOST_GROUPS 16
#define SPARSE_PERIOD 8 /* fill=sparse keeps one source in so many */

/* Exact sums aim at this share of what their format holds, since some are above the mean. */
#define MARGIN 0.7

static const struct {
    int exponent;          /* a d from this power of two to the next keeps weights within 1 */
    int largest_scale;     /* of a group */
    double usual_weight;   /* the mean magnitude of a random code with its offset, in scales */
    int signs, sign_bytes; /* where the bytes that decide the weights' signs start, and how many */
    uint8_t clear, set;    /* the bits in each of them that put weights above zero */
} traits[OPC_BLOCK_FORMATS] = {
    [OPC_Q4_0] = {-4, 1, 15.5, 2, 16, 0, 0x99},     [OPC_Q8_0] = {-8, 1, 64, 2, 32, 0x80, 1},
    [OPC_Q4_K] = {-11, 63, 11.5, 16, 128, 0, 0x11}, [OPC_Q6_K] = {-13, 127, 63.5, 0, 192, 0, 0xaa},
    [OPC_MXFP4] = {-5, 1, 4.5, 1, 16, 0x88, 0x11},
};

typedef struct {
    double d, dmin;
    int scale[MOST_GROUPS], min[MOST_GROUPS];
} block_scales;

/* What keeps the sums of fill=exact exact. */
typedef struct {
    int64_t source, scale, doublings; /* the largest of each; d takes doublings + 1 sizes */
    int64_t groups;                   /* of a row that may be other than zero */
    bool small_codes;                 /* even one group of q8_0's would be too much */
} exact_limits;

static exact_limits exact_limits_of(const opc_case *c, const opc_block_format *format)
{
    double whole = c->accumulate == OPC_ACCUMULATE_F16 ? 0x1p11 : 0x1p24;
    double terms = (double)c->terms * traits[format->kind].usual_weight;
    /* With q8, each 32 sources hold a 127, which is as much as 4 more in each. */
    double room = MARGIN * whole / terms / (c->precision == OPC_PRECISION_Q8 ? 6 : 1);
    double groups = room * (double)c->terms / format->group;
    exact_limits limits = {1, 1, 0, (int64_t)fmax(groups, 1),
                           groups < 1 && format->kind == OPC_Q8_0};
    bool cut = c->precision != OPC_PRECISION_FULL && c->precision != OPC_PRECISION_Q8;
    /* Weights that may be cut keep within the 8 bits of a bf16. */
    limits.doublings = room >= 2 && !(cut && format->kind == OPC_Q6_K);
    room /= (double)(1 + limits.doublings);
    limits.source = (int64_t)fmin(fmax(sqrt(room), 1), 32);
    limits.scale = (int64_t)fmin(fmax(room / (double)limits.source, 1),
                                 fmin(traits[format->kind].largest_scale, cut ? 2 : 127));
    return limits;
}

static void store_half(uint8_t *bytes, double value)
{
    uint32_t bits = opc_encode(OPC_F16, value);
    bytes[0] = (uint8_t)bits;
    bytes[1] = (uint8_t)(bits >> 8);
}

static void store_q4_k_scales(const block_scales *s, uint8_t *block)
{
    store_half(block, s->d);
    store_half(block + 2, s->dmin);
    for (int j = 0; j < 4; j++) {
        block[4 + j] = (uint8_t)(s->scale[j] + 64 * (s->scale[j + 4] / 16));
        block[8 + j] = (uint8_t)(s->min[j] + 64 * (s->min[j + 4] / 16));
        block[12 + j] = (uint8_t)(s->scale[j + 4] % 16 + 16 * (s->min[j + 4] % 16));
    }
}

/* A format of one group keeps only whether its scale is zero. */
static void store_scales(const opc_block_format *format, const block_scales *s, uint8_t *block)
{
    double d = s->scale[0] ? s->d : 0;
    switch (format->kind) {
    case OPC_Q4_K: store_q4_k_scales(s, block); break;
    case OPC_Q6_K:
        for (int j = 0; j < MOST_GROUPS; j++)
            block[192 + j] = (uint8_t)s->scale[j];
        store_half(block + 208, s->d);
        break;
    case OPC_MXFP4: /* whose scale is never zero */
        memset(block, 0, d ? 0 : (size_t)format->bytes);
        block[0] = (uint8_t)(d ? ilogb(d) + 128 : 0);
        break;
    default: store_half(block, d);
    }
}

typedef struct {
    const opc_case *c;
    const opc_block_format *format;
    exact_limits exact;
    int64_t row_blocks;
} filler;

/* A sign, and a fraction whose lowest bit in an f16 is set. */
static double with_exponent(int64_t exponent, uint64_t *random)
{
    double fraction = (double)(1025 + 2 * opc_take(random, 512));
    return ldexp(opc_take(random, 2) ? -fraction : fraction, (int)exponent - 10);
}

static double draw_d(const filler *f, uint64_t random)
{
    static const double special[] = {0, -0.0, 0x1p-24, -0x3ffp-24, 0x1p-14, 1, -65504};
    int exponent = traits[f->format->kind].exponent;
    switch (f->c->fill) {
    case OPC_EXACT:
    case OPC_TIES: {
        double d = opc_take(&random, 2) ? -0x1p-4 : 0x1p-4;
        return ldexp(d, (int)opc_take(&random, f->exact.doublings + 1));
    }
    case OPC_WIDE: return with_exponent(exponent + 4 - opc_take(&random, 16), &random);
    case OPC_SAME_SIGN: return fabs(with_exponent(exponent + 8, &random));
    case OPC_SPECIAL:
        if (!opc_take(&random, 3))
            return special[opc_take(&random, OPC_COUNT(special))];
        return with_exponent(exponent, &random);
    default: return with_exponent(exponent - opc_take(&random, 2), &random);
    }
}

/* Neighbouring rows keep different groups, so that a lost term still shows. */
static bool is_kept(const filler *f, int64_t block, int group)
{
    int64_t groups = f->format->values / f->format->group, row_groups = f->row_blocks * groups;
    int64_t period = f->c->fill == OPC_SPARSE  ? row_groups
                     : f->c->fill == OPC_EXACT ? opc_ceil_div(row_groups, f->exact.groups)
                                               : 1;
    int64_t from_end = row_groups - 1 - (block % f->row_blocks * groups + group);
    return from_end % period == block / f->row_blocks % period;
}

static block_scales draw_scales(const filler *f, int64_t block)
{
    opc_random_block random = opc_random(f->c->seed, SCALE_STREAM, (uint64_t)block);
    bool whole = f->c->fill == OPC_EXACT || f->c->fill == OPC_TIES;
    bool positive = f->c->fill == OPC_SAME_SIGN;
    block_scales s = {draw_d(f, (uint32_t)random.v[0]), 8 * draw_d(f, random.v[0] >> 32), {0}, {0}};
    s.dmin *= positive ? 0 : whole ? 0.5 : 1;
    uint32_t largest = (uint32_t)(whole ? f->exact.scale : traits[f->format->kind].largest_scale);
    for (int j = 0; j < f->format->values / f->format->group; j++) {
        uint32_t scale = random.v[1 + j / 8] >> j % 8 * 8 & 0xff,
                 min = random.v[3] >> j % 8 * 8 & 0xff;
        if (!is_kept(f, block, j))
            continue;
        s.scale[j] = (int)(1 + scale % 128 % largest);
        if (f->c->fill == OPC_SPARSE) /* a small scale would leave cut factors under a bias */
            s.scale[j] |= (int)(largest + 1) / 2;
        s.min[j] = (int)(min % (largest + 1));
        if (f->format->kind == OPC_Q6_K && scale >= 128 && !positive)
            s.scale[j] = -s.scale[j] - (s.scale[j] == 127 && !whole);
    }
    return s;
}

static void fill_block(const filler *f, int64_t number, uint8_t *block)
{
    const opc_block_format *format = f->format;
    opc_random_block codes[8];
    for (int i = 0; i * (int)sizeof codes[0] < format->bytes && f->c->fill != OPC_UNIFORM; i++)
        codes[i] = opc_random(f->c->seed, CODE_STREAM, (uint64_t)(8 * number + i));
    if (f->c->fill != OPC_UNIFORM)
        memcpy(block, codes, (size_t)format->bytes);
    uint8_t *signs = block + traits[format->kind].signs;
    for (int i = 0; i < traits[format->kind].sign_bytes && f->c->fill == OPC_SAME_SIGN; i++)
        signs[i] = (signs[i] & ~traits[format->kind].clear) | traits[format->kind].set;
    for (int i = 0; i < format->values && f->exact.small_codes && f->c->fill == OPC_EXACT; i++)
        signs[i] = (uint8_t)((int8_t)signs[i] / 16);
    block_scales scales = draw_scales(f, number);
    store_scales(format, &scales, block);
}

/*
 * Whole numbers, none of them zero, so that every lost term shows. With precision=q8, one of each
 * 32 along K is 127 or -127, so that they quantise with a scale of 1, or of 2 where every value is
 * doubled.
 */
static void fill_exact_source(const filler *f, const opc_tensor *source, void *dense)
{
    int64_t range = f->exact.source;
    for (int64_t run = 0; run < opc_elements(&source->shape) / OPC_Q8_VALUES; run++) {
        opc_random_block random = opc_random(f->c->seed, SOURCE_STREAM, (uint64_t)run);
        bool q8 = f->c->precision == OPC_PRECISION_Q8;
        int64_t peak = q8 ? opc_take(&random.v[0], OPC_Q8_VALUES) : -1;
        int64_t scale = q8 && range > 2 ? 1 + opc_take(&random.v[1], 2) : 1;
        for (int i = 0; i < OPC_Q8_VALUES; i++) {
            int64_t value = opc_take(&random.v[i % 4], 2 * range) - range;
            value += value >= 0;
            if (i == peak)
                value = value < 0 ? -127 : 127;
            opc_store(source->type, dense, run * OPC_Q8_VALUES + i, (double)(value * scale));
        }
    }
}

/* With few terms in a group, the errors of cut weights do not cancel. */
static void thin_source(const opc_case *c, const opc_tensor *source, void *dense)
{
    for (int64_t i = 0; i < opc_elements(&source->shape); i++)
        if ((c->seed + (uint64_t)(i + i / OPC_Q8_VALUES)) % SPARSE_PERIOD)
            opc_store_bits(source->type, dense, i, 0);
}

void opc_shape_block_values(const opc_case *c, int weights, int input, void *dense)
{
    const opc_tensor *tensor = &c->input[weights];
    const opc_block_format *format = tensor->format;
    filler f = {c, format, exact_limits_of(c, format),
                tensor->shape.dim[tensor->shape.rank - 1] / format->bytes};
    if (c->input[input].role == OPC_SOURCE && c->fill == OPC_EXACT)
        fill_exact_source(&f, &c->input[input], dense);
    if (c->input[input].role == OPC_SOURCE && c->fill == OPC_SPARSE)
        thin_source(c, &c->input[input], dense);
    int64_t blocks = input == weights ? opc_elements(&tensor->shape) / format->bytes : 0;
#pragma omp parallel if (opc_use_threads((double)(blocks * format->values)))
    {
        OPC_DEFAULT_FLOATS;
#pragma omp for schedule(static)
        for (int64_t i = 0; i < blocks; i++)
            fill_block(&f, i, (uint8_t *)dense + i * format->bytes);
    }
}
