/* Element types: their ranges, and how one element is read, written and rounded. */
#ifndef OPC_TYPE_H
#define OPC_TYPE_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "ref/core/base.h"

#define OPC_TYPES 6

typedef struct {
    const char *name;
    int size;
    bool integer;
    int precision;    /* floats: significant bits */
    int min_exponent; /* floats: the smallest normal number is 2^min_exponent */
    double min, max;  /* finite */
} opc_type_info;

/* All of this file is inline, so that code for one constant type folds to a few instructions. */
static const opc_type_info opc_types[OPC_TYPES] = {
    [OPC_F32] = {"f32", 4, false, 24, -126, -FLT_MAX, FLT_MAX},
    [OPC_F16] = {"f16", 2, false, 11, -14, -65504, 65504},
    [OPC_BF16] = {"bf16", 2, false, 8, -126, -0x1.fep127, 0x1.fep127},
    [OPC_S32] = {"s32", 4, true, 0, 0, INT32_MIN, INT32_MAX},
    [OPC_S8] = {"s8", 1, true, 0, 0, INT8_MIN, INT8_MAX},
    [OPC_U8] = {"u8", 1, true, 0, 0, 0, UINT8_MAX},
};

/* Calls an inline function with `type` as a constant first argument. */
#define FOR_TYPE(type, function, ...)                          \
    do {                                                       \
        switch (type) {                                        \
        case OPC_F32: function(OPC_F32, __VA_ARGS__); break;   \
        case OPC_F16: function(OPC_F16, __VA_ARGS__); break;   \
        case OPC_BF16: function(OPC_BF16, __VA_ARGS__); break; \
        case OPC_S32: function(OPC_S32, __VA_ARGS__); break;   \
        case OPC_S8: function(OPC_S8, __VA_ARGS__); break;     \
        default: function(OPC_U8, __VA_ARGS__);                \
        }                                                      \
    } while (0)

/* `yes` or `no` without a branch, which a random condition would mispredict. */
static inline uint64_t opc_choose(bool condition, uint64_t yes, uint64_t no)
{
    return no ^ ((yes ^ no) & -(uint64_t)condition);
}

static inline size_t opc_size_of(opc_type type)
{
    return (size_t)opc_types[type].size;
}

static inline bool opc_is_integer(opc_type type)
{
    return opc_types[type].integer;
}

static inline float opc_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t opc_bits_from_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t opc_load_bits(opc_type type, const void *data, int64_t index)
{
    switch (type) {
    case OPC_F32:
    case OPC_S32: {
        uint32_t bits;
        memcpy(&bits, (const char *)data + 4 * index, sizeof bits);
        return bits;
    }
    case OPC_F16:
    case OPC_BF16: return ((const uint16_t *)data)[index];
    default: return ((const uint8_t *)data)[index];
    }
}

static inline void opc_store_bits(opc_type type, void *data, int64_t index, uint32_t bits)
{
    switch (type) {
    case OPC_F32:
    case OPC_S32: memcpy((char *)data + 4 * index, &bits, sizeof bits); break;
    case OPC_F16:
    case OPC_BF16: ((uint16_t *)data)[index] = (uint16_t)bits; break;
    default: ((uint8_t *)data)[index] = (uint8_t)bits;
    }
}

static inline float opc_half_to_float(uint32_t bits)
{
    uint32_t sign = (bits & 0x8000) << 16;
    uint32_t exponent = bits >> 10 & 31;
    uint32_t fraction = bits & 0x3ff;
    if (exponent == 0)
        return opc_float_from_bits(sign | opc_bits_from_float((float)fraction * 0x1p-24f));
    return opc_float_from_bits(sign | (exponent == 31 ? 255 : exponent + 112) << 23 |
                               fraction << 13);
}

/* Every value of every type is exact as a double. */
static inline double opc_decode(opc_type type, uint32_t bits)
{
    switch (type) {
    case OPC_F32: return opc_float_from_bits(bits);
    case OPC_F16: return opc_half_to_float(bits);
    case OPC_BF16: return opc_float_from_bits(bits << 16);
    case OPC_S32: return (int32_t)bits;
    case OPC_S8: return (int8_t)bits;
    default: return (uint8_t)bits;
    }
}

static inline double opc_load(opc_type type, const void *data, int64_t index)
{
    return opc_decode(type, opc_load_bits(type, data, index));
}

/* Drops the low `count` bits, rounding to nearest even. */
static inline uint32_t opc_drop_bits(uint32_t bits, int count)
{
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static inline uint32_t opc_float_to_half(float value)
{
    float size = fabsf(value);
    uint32_t normal = opc_drop_bits(opc_bits_from_float(size) - (112u << 23), 13);
    /* The last bit of a sum with 1/2 weighs 2^-24, as that of a subnormal f16 does. */
    uint32_t subnormal = opc_bits_from_float(size + 0.5f) - opc_bits_from_float(0.5f);
    return (opc_bits_from_float(value) >> 16 & 0x8000) |
           (uint32_t)opc_choose(size < 0x1p-14f, subnormal, opc_min(normal, 0x7c00));
}

/*
 * A float type takes the value rounded to f32 and then to the type, both to nearest even; every
 * NaN becomes the positive quiet one. An integer type takes a whole number in its range.
 */
static inline uint32_t opc_encode(opc_type type, double value)
{
    switch (type) {
    case OPC_F32: return isnan(value) ? 0x7fc00000 : opc_bits_from_float((float)value);
    case OPC_F16: return isnan(value) ? 0x7e00 : opc_float_to_half((float)value);
    case OPC_BF16:
        return isnan(value) ? 0x7fc0 : opc_drop_bits(opc_bits_from_float((float)value), 16);
    case OPC_S32: return (uint32_t)(int32_t)value;
    default: return (uint32_t)(int32_t)value & 0xff;
    }
}

static inline void opc_store(opc_type type, void *data, int64_t index, double value)
{
    opc_store_bits(type, data, index, opc_encode(type, value));
}

static inline bool opc_is_signalling(opc_type type, uint32_t bits)
{
    return !opc_is_integer(type) && isnan(opc_decode(type, bits)) &&
           !(bits >> (opc_types[type].precision - 2) & 1);
}

/* Numbers the type's values in order, so that neighbours differ by one. Both zeros are 0. */
static inline int64_t opc_ordinal(opc_type type, uint32_t bits)
{
    switch (type) {
    case OPC_F32: return (int64_t)opc_choose(bits >> 31, -(uint64_t)(bits & 0x7fffffff), bits);
    case OPC_F16:
    case OPC_BF16: return (int64_t)opc_choose(bits >> 15, -(uint64_t)(bits & 0x7fff), bits);
    default: return (int64_t)opc_decode(type, bits);
    }
}

/* The value `steps` places above (or below) a number, stopping at the type's finite ends. */
static inline uint32_t opc_step(opc_type type, uint32_t bits, int steps)
{
    const opc_type_info *info = &opc_types[type];
    int64_t place = opc_ordinal(type, bits) + steps;
    place = opc_max(place, opc_ordinal(type, opc_encode(type, info->min)));
    place = opc_min(place, opc_ordinal(type, opc_encode(type, info->max)));
    if (info->integer)
        return (uint32_t)place & (info->size == 1 ? 0xff : UINT32_MAX);
    return (uint32_t)opc_choose(place < 0, (uint32_t)-place | 1u << (8 * info->size - 1), place);
}

#endif
