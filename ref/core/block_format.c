#include "ref/core/block_format.h"

#include <math.h>

static float half_at(const uint8_t *bytes)
{
    return opc_half_to_float(bytes[0] | (uint32_t)bytes[1] << 8);
}

static int nibble(uint8_t byte, int which)
{
    return which ? byte / 16 : byte % 16;
}

static opc_block_scales leading_half(const uint8_t *block, int i)
{
    (void)i;
    return (opc_block_scales){half_at(block), .scale = 1};
}

/* f16 d, and 16 bytes whose low nibbles come first. */
static int q4_0_code(const uint8_t *block, int i)
{
    return nibble(block[2 + i % 16], i / 16);
}

/* f16 d, and 32 signed bytes. */
static int q8_0_code(const uint8_t *block, int i)
{
    return (int8_t)block[2 + i];
}

/* f16 d, f16 dmin, 12 bytes that hold 8 scales and 8 mins of 6 bits, and 128 bytes of nibbles. */
static opc_block_scales q4_k_scales(const uint8_t *block, int i)
{
    const uint8_t *s = block + 4;
    int j = i / 32;
    return (opc_block_scales){half_at(block), half_at(block + 2),
                              j < 4 ? s[j] % 64 : s[j + 4] % 16 + 16 * (s[j - 4] / 64),
                              j < 4 ? s[j + 4] % 64 : s[j + 4] / 16 + 16 * (s[j] / 64)};
}

static int q4_k_code(const uint8_t *block, int i)
{
    return nibble(block[16 + 32 * (i / 64) + i % 32], i / 32 % 2);
}

/* 128 bytes of low nibbles, 64 bytes of high pairs of bits, 16 signed scales, and f16 d. */
static opc_block_scales q6_k_scales(const uint8_t *block, int i)
{
    return (opc_block_scales){half_at(block + 208), .scale = (int8_t)block[192 + i / 16]};
}

static int q6_k_code(const uint8_t *block, int i)
{
    int half = i / 128, quarter = i % 128 / 32, place = i % 32;
    int low = nibble(block[64 * half + 32 * (quarter % 2) + place], quarter / 2);
    return low + 16 * (block[128 + 32 * half + place] >> 2 * quarter & 3);
}

/* A byte e, and nibbles as in q4_0. The codes are twice the values, so d is 2^(e - 127) halved. */
static opc_block_scales mxfp4_scales(const uint8_t *block, int i)
{
    (void)i;
    uint32_t e = block[0];
    return (opc_block_scales){opc_float_from_bits(e < 2 ? 0x200000u << e : (e - 1) << 23),
                              .scale = 1};
}

static int mxfp4_code(const uint8_t *block, int i)
{
    static const int codes[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
    return codes[nibble(block[1 + i % 16], i / 16)];
}

const opc_block_format opc_block_formats[OPC_BLOCK_FORMATS] = {
    {"q4_0", OPC_Q4_0, 32, 18, 32, 8, 15, leading_half, q4_0_code},
    {"q8_0", OPC_Q8_0, 32, 34, 32, 0, 128, leading_half, q8_0_code},
    {"q4_k", OPC_Q4_K, 256, 144, 32, 0, 15, q4_k_scales, q4_k_code},
    {"q6_k", OPC_Q6_K, 256, 210, 16, 32, 63, q6_k_scales, q6_k_code},
    {"mxfp4", OPC_MXFP4, 32, 17, 32, 0, 12, mxfp4_scales, mxfp4_code},
};

opc_block_weight opc_block_weight_at(const opc_block_format *format, const uint8_t *blocks,
                                     int64_t index)
{
    const uint8_t *block = blocks + index / format->values * format->bytes;
    int i = (int)(index % format->values), code = format->code(block, i);
    opc_block_scales s = format->scales(block, i);
    float scale = s.d * (float)s.scale, offset = s.dmin * (float)s.min;
    return (opc_block_weight){scale * (float)(code - format->zero) - offset,
                              fabsf(scale * (float)(code + format->zero)) + fabsf(offset)};
}
