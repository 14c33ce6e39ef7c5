/*
 * Vectors of a tensor's elements. In a register an element is a word: an f32 for the float types,
 * and an s32 for the others. Call these with a constant type, through FOR_TYPE.
 */
#ifndef OPC_ELEMENT_H
#define OPC_ELEMENT_H

#include "ref/core/type.h"
#include "ref/simd/vec.h"

/* opc_size_of() and opc_is_integer(), in forms that the compiler can fold. */
INLINE int size_of(opc_type type)
{
    return type == OPC_F32 || type == OPC_S32 ? 4 : type == OPC_F16 || type == OPC_BF16 ? 2 : 1;
}

INLINE bool is_integer(opc_type type)
{
    return type == OPC_S32 || type == OPC_S8 || type == OPC_U8;
}

/* From the type's bits, extended with zeros. A signalling NaN stays one. */
INLINE vi decode(opc_type type, vi bits)
{
    switch (type) {
    case OPC_F16: return (vi)from_half(bits) & ~(((bits & 0x7e00) == 0x7c00) & 0x400000);
    case OPC_BF16: return (vi)((vu)bits << 16);
    case OPC_S8: return (vi)((vu)bits << 24) >> 24;
    case OPC_U8: return bits & 0xff;
    default: return bits;
    }
}

/* opc_encode(), of words. */
INLINE vi encode(opc_type type, vi word)
{
    if (is_integer(type))
        return word;
    vu x = (vu)choose_words(nan_words(word), words(0x7fc00000), word);
    if (type == OPC_BF16)
        return (vi)((x + 0x7fff + (x >> 16 & 1)) >> 16);
    return type == OPC_F16 ? to_half((vf)x) : (vi)x;
}

INLINE vi load_elements(opc_type type, const void *data, int64_t index)
{
    const char *from = (const char *)data + index * size_of(type);
    if (size_of(type) == 1)
        return type == OPC_S8 ? load_s8(from) : load_u8(from);
    return size_of(type) == 2 ? decode(type, load_u16(from)) : load_words(from);
}

/* Reads only `count` elements, if that is fewer than WORDS; the others are zero. */
INLINE vi load_some(opc_type type, const void *data, int64_t index, int64_t count)
{
    if (count >= WORDS)
        return load_elements(type, data, index);
    vi some = load_bytes((const char *)data + index * size_of(type), count * size_of(type));
    return load_elements(type, &some, 0);
}

/* Stores encoded elements: only `count` of them, if that is fewer than WORDS. */
INLINE void store_some(opc_type type, void *data, int64_t index, int64_t count, vi bits)
{
    vi some = {0};
    char *place = (char *)data + index * size_of(type),
         *to = count >= WORDS ? place : (char *)&some;
    prefetch(place, AHEAD);
    if (size_of(type) == 4)
        memcpy(to, &bits, sizeof bits);
    else if (size_of(type) == 2)
        store_16(to, bits);
    else
        store_8(to, bits);
    if (count < WORDS)
        store_bytes(place, count * size_of(type), some);
}

/*
 * The same for a result. One that is too large for the cache goes straight to memory, which saves
 * reading each line first; opc_run_tasks() ends with the fence that this needs.
 */
INLINE void store_result(opc_type type, bool large, void *data, int64_t index, int64_t count,
                         vi bits)
{
    if (large && size_of(type) == 4 && count >= WORDS && index % WORDS == 0)
        store_past_cache((int32_t *)data + index, bits);
    else
        store_some(type, data, index, count, bits);
}

/* Whether load_near() can serve these offsets. */
INLINE bool are_near(vi offsets)
{
    return !any_word((offsets & -2 * WORDS) != 0);
}

/* The elements at index + offsets. It reads 2 * WORDS elements from `index` on. */
INLINE vi load_near(opc_type type, const void *data, int64_t index, vi offsets)
{
    return lookup(load_elements(type, data, index), load_elements(type, data, index + WORDS),
                  offsets);
}

/* The same for any offsets, reading nothing else. */
INLINE vi load_far(opc_type type, const void *data, int64_t index, const int32_t *offsets)
{
    vi bits = {0};
#pragma GCC unroll 16
    for (int lane = 0; lane < WORDS; lane++)
        bits[lane] = (int32_t)opc_load_bits(type, data, index + offsets[lane]);
    return decode(type, bits);
}

INLINE vd as_doubles(vi x, int half, bool integer)
{
    return integer ? widen_ints(x, half) : widen((vf)x, half);
}

#endif
