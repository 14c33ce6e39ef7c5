#include "ref/core/sum.h"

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
