#include "ref/core/sum.h"

static opc_format f32_format(const opc_model *model)
{
    return (opc_format){
        opc_unit_roundoff(model), opc_underflow(model), FLT_MIN, FLT_MAX, 0x1p24, model->flushes};
}

opc_format opc_sum_format(const opc_case *c, const opc_model *model)
{
    if (c->accumulate == OPC_ACCUMULATE_F32)
        return f32_format(model);
    bool flushes = model->flushes || model->flushes_f16 || model->embedded;
    bool truncates = model->truncates || model->truncates_f16;
    /* A kernel may compute in f32 and store in f16, which rounds twice. */
    double unit = (truncates ? 0x1p-10 : 0x1p-11) + 0x1p-22;
    return (opc_format){unit, flushes ? 0x1p-13 : 0x1p-12 * unit, 0x1p-14, 65504, 0x1p11, flushes};
}

opc_format opc_factor_format(const opc_case *c, const opc_model *model, opc_type type)
{
    opc_format format = f32_format(model);
    int bits = 24;
    if (c->precision == OPC_PRECISION_TF32 || c->precision == OPC_PRECISION_F16)
        bits = 11;
    if (c->precision == OPC_PRECISION_BF16)
        bits = 8;
    format.whole = ldexp(1, bits);
    format.unit = bits < opc_types[type].precision ? 2 / format.whole : 0;
    if (format.unit > 0)
        format.max = ldexp(2 - format.unit, 127);
    bool halves = c->precision == OPC_PRECISION_F16;
    if (halves || (c->accumulate == OPC_ACCUMULATE_F16 && type == OPC_F16)) {
        format.normal = 0x1p-14;
        format.max = 65504;
        /* A subnormal f16 has too few bits even for a bf16. */
        format.flushes |= model->flushes_f16 || model->embedded || (halves && type == OPC_BF16);
    }
    return format;
}

opc_grid opc_grid_of(const opc_tensor *tensor, const void *data)
{
    opc_grid grid = {INFINITY, 0};
    int64_t count = opc_elements(&tensor->shape);
    for (int64_t i = 0; i < count; i++) {
        float value = fabsf((float)opc_load(tensor->type, data, i));
        if (value == 0)
            continue;
        uint32_t bits = opc_bits_from_float(value);
        /* Clearing the fraction's lowest set bit takes away exactly that bit's weight. */
        double quantum = bits & 0x7fffff ? value - opc_float_from_bits(bits & (bits - 1)) : value;
        if (quantum < grid.quantum)
            grid.quantum = quantum;
        if (value > grid.largest)
            grid.largest = value;
        if (!isfinite(value) || grid.largest > grid.quantum * 0x1p24)
            return (opc_grid){0, INFINITY};
    }
    return grid;
}

typedef int32_t four __attribute__((vector_size(16)));

typedef struct {
    four zeros, small, finite; /* counts of the magnitudes below 1, `normal` and `infinity` */
    int32_t normal, infinity;
} counters;

static inline void count_sizes(counters *c, four size)
{
    c->zeros -= size == 0;
    c->small -= size < c->normal;
    c->finite -= size < c->infinity;
}

static inline void count_vector(counters *c, opc_type type, const void *from, size_t bytes)
{
    four bits = {0};
    memcpy(&bits, from, bytes);
    count_sizes(c, bits & (type == OPC_F32 ? INT32_MAX : INT16_MAX));
    if (type != OPC_F32)
        count_sizes(c, bits >> 16 & INT16_MAX);
}

opc_census opc_census_of(opc_type type, const void *data, int64_t first, int64_t count)
{
    enum { STRETCH = 1 << 20 }; /* bytes, few enough for the counters */
    size_t size = opc_size_of(type);
    const char *next = (const char *)data + (size_t)first * size;
    const char *end = next + (size_t)count * size;
    opc_census census = {0};
    while (next < end) {
        counters c = {.normal = type == OPC_F16 ? 1 : (int32_t)opc_encode(type, FLT_MIN),
                      .infinity = (int32_t)opc_encode(type, INFINITY)};
        size_t bytes = (size_t)opc_min(end - next, STRETCH), done = 0;
        for (; done + sizeof(four) <= bytes; done += sizeof(four))
            count_vector(&c, type, next + done, sizeof(four));
        count_vector(&c, type, next + done, bytes - done);
        int32_t each = (int32_t)((done + sizeof(four)) / size / 4); /* with the zeros at the end */
        for (int lane = 0; lane < 4; lane++) {
            census.nonzero += each - c.zeros[lane];
            census.subnormal |= c.small[lane] > c.zeros[lane];
            census.non_finite |= c.finite[lane] < each;
        }
        next += bytes;
    }
    return census;
}
