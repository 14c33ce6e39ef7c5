/* Element types: their ranges, and how one element is read, written and rounded. */
#ifndef OPC_TYPE_H
#define OPC_TYPE_H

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

extern const opc_type_info opc_types[OPC_TYPES];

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

float opc_half_to_float(uint32_t bits);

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

/*
 * A float type takes the value rounded to f32 and then to the type, both to nearest even; every
 * NaN becomes the positive quiet one. An integer type takes a whole number in its range.
 */
uint32_t opc_encode(opc_type type, double value);

static inline void opc_store(opc_type type, void *data, int64_t index, double value)
{
    opc_store_bits(type, data, index, opc_encode(type, value));
}

bool opc_is_signalling(opc_type type, uint32_t bits);

/* Numbers the type's values in order, so that neighbours differ by one. Both zeros are 0. */
static inline int64_t opc_ordinal(opc_type type, uint32_t bits)
{
    switch (type) {
    case OPC_F32: return bits >> 31 ? -(int64_t)(bits & 0x7fffffff) : bits;
    case OPC_F16:
    case OPC_BF16: return bits >> 15 ? -(int64_t)(bits & 0x7fff) : bits;
    default: return (int64_t)opc_decode(type, bits);
    }
}

/* The value `steps` places above (or below) a number, stopping at the type's finite ends. */
uint32_t opc_step(opc_type type, uint32_t bits, int steps);

#endif
