/*
 * Vectors, for the code that is compiled once for each tier. A `vd` holds DOUBLES doubles; `vf`,
 * `vi` and `vu` hold WORDS values of 32 bits. What GCC's vector extensions cannot say, or compile
 * badly, comes from the tier's own header:
 *
 *   lt le eq unordered choose any    compare doubles to a `vmask`, which takes & | ^ and ~
 *   lower higher                     b < a ? b : a and b > a ? b : a, so a NaN in `a` stays
 *   add_product                      fused or not, so only for products that are exact
 *   square_root to_f32               to_f32 rounds, and keeps the type
 *   widen widen_ints                 one half of the words, as doubles
 *   narrow narrow_ints nearest_ints  the last two need values that fit s32; narrow_ints truncates
 *   load_u8 load_s8 load_u16         WORDS elements, extended
 *   load_bytes store_bytes           the first `count`; a store takes fewer than a whole vector
 *   byte_signs                       the top bit of each byte, the first one lowest
 *   store_8 store_16                 the low bits of each word
 *   store_past_cache                 a whole aligned vector, without reading its cache line
 *   from_half to_half                f16 bits and f32 values; a NaN stays some NaN
 *   any_word least most              on signed words
 *   lookup                           words of two vectors, by indices below 2 * WORDS
 *   pair_products                    sums of two neighbouring products of s16
 *   popcount                         of each word
 */
#ifndef OPC_VEC_H
#define OPC_VEC_H

#include <string.h>

#include "ref/core/base.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 8")

#if defined(OPC_TIER_AVX512)
#define VECTOR_BYTES 64
#elif defined(OPC_TIER_AVX2)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

enum { DOUBLES = VECTOR_BYTES / 8, WORDS = VECTOR_BYTES / 4 };

typedef double vd __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t vl __attribute__((vector_size(VECTOR_BYTES)));
typedef float vf __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t vi __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t vu __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t vs __attribute__((vector_size(VECTOR_BYTES)));

/* Subtracting zero keeps the sign of a zero. */
INLINE vd doubles(double x)
{
    return x - (vd){0};
}

INLINE vf floats(float x)
{
    return x - (vf){0};
}

INLINE vi words(int32_t x)
{
    return x + (vi){0};
}

INLINE vd load_doubles(const double *from)
{
    vd x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE vi load_words(const void *from)
{
    vi x;
    memcpy(&x, from, sizeof x);
    return x;
}

/* These stores name their element type, so that the compiler knows what they cannot change. */
INLINE void store_doubles(double *to, vd x)
{
    typedef vd unaligned __attribute__((aligned(8)));
    *(unaligned *)to = x;
}

INLINE void store_words(int32_t *to, vi x)
{
    typedef vi unaligned __attribute__((aligned(4)));
    *(unaligned *)to = x;
}

#define AHEAD 8192 /* bytes: how far before its use a stream is prefetched */

/* The place may be outside the buffer. */
INLINE void prefetch(const void *data, int64_t offset)
{
    const void *place = (const void *)((uintptr_t)data + (uintptr_t)offset); // NOLINT(*-int-to-ptr)
    __builtin_prefetch(place, 0, 2); /* into the second level, which has more misses in flight */
}

/* `mask` is a comparison of words. */
INLINE vi choose_words(vi mask, vi yes, vi no)
{
    return (mask & yes) | (~mask & no);
}

#ifndef OPC_TIER_AVX512
typedef vl vmask;

INLINE vi load_bytes(const void *from, int64_t count)
{
    if (count >= VECTOR_BYTES)
        return load_words(from);
    vi some = {0};
    memcpy(&some, from, (size_t)count);
    return some;
}

INLINE void store_bytes(void *to, int64_t count, vi x)
{
    memcpy(to, &x, (size_t)count);
}
#endif

/* The bits set in each word, for processors that have no instruction for it. */
INLINE vi count_bits(vi word)
{
    vu x = (vu)word;
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f;
    x += x >> 8;
    return (vi)((x + (x >> 16)) & 63);
}

#if defined(OPC_TIER_AVX512)
#include "ref/simd/avx512.h"
#elif defined(OPC_TIER_AVX2)
#include "ref/simd/avx2.h"
#elif defined(__aarch64__)
#include "ref/simd/neon.h"
#else
#include "ref/simd/sse2.h"
#endif

/* Adds to each word the products of its four u8 in `x` and four s8 in `w`, modulo 2^32. */
INLINE vi add_dot(vi sum, vi x, vi w)
{
    typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES)));
    vi even = pair_products((vs)x & 0xff, (vs)((halves)w << 8) >> 8);
    vi odd = pair_products((vs)((halves)x >> 8), (vs)w >> 8);
    return (vi)((vu)sum + (vu)even + (vu)odd);
}

#ifndef HAS_QUICK_DOT
#define HAS_QUICK_DOT false
#define HAS_QUICK_POPCOUNT false
#define quick_add_dot add_dot
#define quick_popcount popcount
#endif

INLINE vmask is_nan(vd x)
{
    return unordered(x, x);
}

INLINE bool all(vmask mask)
{
    return !any(~mask);
}

INLINE vd absolute(vd x)
{
    return (vd)((vl)x & INT64_MAX);
}

/* For a magnitude whose sign bit is clear. */
INLINE vd with_sign(vd magnitude, vd sign)
{
    return (vd)((vl)magnitude | ((vl)sign & INT64_MIN));
}

/* rint() or round(). Adding 2^52 leaves no bits for a fraction. */
INLINE vd whole(vd x, bool away)
{
    vd size = absolute(x), nearest = size + 0x1p52 - 0x1p52;
    if (away)
        nearest = choose(eq(size - nearest, doubles(0.5)), nearest + 1, nearest);
    return choose(lt(size, doubles(0x1p52)), with_sign(nearest, x), x);
}

INLINE vf whole_floats(vf x, bool away)
{
    vf size = (vf)((vi)x & INT32_MAX), nearest = size + 0x1p23f - 0x1p23f;
    if (away)
        nearest += (vf)((size - nearest == 0.5f) & (vi)floats(1));
    return (vf)choose_words(size < 0x1p23f, (vi)nearest | ((vi)x & INT32_MIN), (vi)x);
}

/* Which words are NaNs, as f32. */
INLINE vi nan_words(vi x)
{
    return (x & INT32_MAX) > 0x7f800000;
}

INLINE vi lane_numbers(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_words(numbers);
}

#endif
