#include "ref/core/type.h"

#include <float.h>
#include <math.h>

const opc_type_info opc_types[OPC_TYPES] = {
    [OPC_F32] = {"f32", 4, false, 24, -126, -FLT_MAX, FLT_MAX},
    [OPC_F16] = {"f16", 2, false, 11, -14, -65504, 65504},
    [OPC_BF16] = {"bf16", 2, false, 8, -126, -0x1.fep127, 0x1.fep127},
    [OPC_S32] = {"s32", 4, true, 0, 0, INT32_MIN, INT32_MAX},
    [OPC_S8] = {"s8", 1, true, 0, 0, INT8_MIN, INT8_MAX},
    [OPC_U8] = {"u8", 1, true, 0, 0, 0, UINT8_MAX},
};

float opc_half_to_float(uint32_t bits)
{
    uint32_t sign = (bits & 0x8000) << 16;
    uint32_t exponent = bits >> 10 & 31;
    uint32_t fraction = bits & 0x3ff;
    if (exponent == 0)
        return opc_float_from_bits(sign | opc_bits_from_float((float)fraction * 0x1p-24f));
    return opc_float_from_bits(sign | (exponent == 31 ? 255 : exponent + 112) << 23 |
                               fraction << 13);
}

/* Drops the low `count` bits, rounding to nearest even. */
static uint32_t drop_bits(uint32_t bits, int count)
{
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static uint32_t float_to_half(float value)
{
    uint32_t sign = opc_bits_from_float(value) >> 16 & 0x8000;
    float magnitude = fabsf(value);
    if (magnitude >= 65520)
        return sign | 0x7c00;
    if (magnitude < 0x1p-14f)
        return sign | (uint32_t)rintf(magnitude * 0x1p24f);
    return sign | drop_bits(opc_bits_from_float(magnitude) - (112u << 23), 13);
}

uint32_t opc_encode(opc_type type, double value)
{
    switch (type) {
    case OPC_F32: return isnan(value) ? 0x7fc00000 : opc_bits_from_float((float)value);
    case OPC_F16: return isnan(value) ? 0x7e00 : float_to_half((float)value);
    case OPC_BF16: return isnan(value) ? 0x7fc0 : drop_bits(opc_bits_from_float((float)value), 16);
    case OPC_S32: return (uint32_t)(int32_t)value;
    default: return (uint32_t)(int32_t)value & 0xff;
    }
}

bool opc_is_signalling(opc_type type, uint32_t bits)
{
    return isnan(opc_decode(type, bits)) && !(bits >> (opc_types[type].precision - 2) & 1);
}

uint32_t opc_step(opc_type type, uint32_t bits, int steps)
{
    const opc_type_info *info = &opc_types[type];
    int64_t place = opc_ordinal(type, bits) + steps;
    place = opc_max(place, opc_ordinal(type, opc_encode(type, info->min)));
    place = opc_min(place, opc_ordinal(type, opc_encode(type, info->max)));
    if (info->integer)
        return opc_encode(type, (double)place);
    return place < 0 ? (uint32_t)-place | 1u << (8 * info->size - 1) : (uint32_t)place;
}
