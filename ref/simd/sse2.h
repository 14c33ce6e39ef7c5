/* vec.h's primitives for SSE2, which every x86-64 processor has. */
#ifndef OPC_SSE2_H
#define OPC_SSE2_H

#include <emmintrin.h>

#define TIER_NAME "sse2"
#define TIERED(name) name##_sse2
#define SLEEF(function, accuracy) Sleef_cinz_##function##d2_##accuracy##sse2
#define REGISTERS 16

INLINE vmask lt(vd a, vd b)
{
    return (vmask)_mm_cmplt_pd(a, b);
}

INLINE vmask le(vd a, vd b)
{
    return (vmask)_mm_cmple_pd(a, b);
}

INLINE vmask eq(vd a, vd b)
{
    return (vmask)_mm_cmpeq_pd(a, b);
}

INLINE vmask unordered(vd a, vd b)
{
    return (vmask)_mm_cmpunord_pd(a, b);
}

INLINE vd choose(vmask mask, vd yes, vd no)
{
    return _mm_or_pd(_mm_and_pd((vd)mask, yes), _mm_andnot_pd((vd)mask, no));
}

INLINE bool any(vmask mask)
{
    return _mm_movemask_pd((vd)mask) != 0;
}

INLINE vd lower(vd a, vd b)
{
    return _mm_min_pd(b, a);
}

INLINE vd higher(vd a, vd b)
{
    return _mm_max_pd(b, a);
}

INLINE vd add_product(vd sum, vd a, vd b)
{
    return sum + a * b;
}

INLINE vd square_root(vd x)
{
    return _mm_sqrt_pd(x);
}

INLINE vd to_f32(vd x)
{
    return _mm_cvtps_pd(_mm_cvtpd_ps(x));
}

INLINE vd widen(vf x, int half)
{
    return _mm_cvtps_pd(half ? (vf)_mm_movehl_ps(x, x) : x);
}

INLINE vd widen_ints(vi x, int half)
{
    return _mm_cvtepi32_pd((__m128i)(half ? (vi)_mm_shuffle_epi32((__m128i)x, 0xee) : x));
}

INLINE vf narrow(vd low, vd high)
{
    return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
}

INLINE vi narrow_ints(vd low, vd high)
{
    return (vi)_mm_unpacklo_epi64(_mm_cvttpd_epi32(low), _mm_cvttpd_epi32(high));
}

INLINE vi nearest_ints(vf x)
{
    return (vi)_mm_cvtps_epi32(x);
}

INLINE vi repeated_bytes(const void *from)
{
    int32_t four;
    memcpy(&four, from, sizeof four);
    __m128i bytes = _mm_cvtsi32_si128(four), pairs = _mm_unpacklo_epi8(bytes, bytes);
    return (vi)_mm_unpacklo_epi16(pairs, pairs);
}

INLINE vi load_u8(const void *from)
{
    return repeated_bytes(from) & 0xff;
}

INLINE vi load_s8(const void *from)
{
    return repeated_bytes(from) >> 24;
}

INLINE vi load_u16(const void *from)
{
    return (vi)_mm_unpacklo_epi16(_mm_loadu_si64(from), _mm_setzero_si128());
}

INLINE void store_past_cache(void *to, vi x)
{
    _mm_stream_si128(to, (__m128i)x);
}

INLINE void store_8(void *to, vi x)
{
    __m128i halves = _mm_packs_epi32((__m128i)(x & 0xff), _mm_setzero_si128());
    int32_t four = _mm_cvtsi128_si32(_mm_packus_epi16(halves, halves));
    memcpy(to, &four, sizeof four);
}

INLINE void store_16(void *to, vi x)
{
    _mm_storeu_si64(to, _mm_packs_epi32((__m128i)((vi)((vu)x << 16) >> 16), _mm_setzero_si128()));
}

INLINE vf from_half(vi bits)
{
    vi size = bits & 0x7fff, rebias = words(112 << 23);
    vi normal = (size << 13) + rebias + ((size >= 0x7c00) & rebias);
    vi subnormal = (vi)(__builtin_convertvector(size, vf) * 0x1p-24f);
    return (vf)(choose_words(size < 0x400, subnormal, normal) | (vi)((vu)(bits & 0x8000) << 16));
}

INLINE vi to_half(vf x)
{
    vi size = (vi)x & INT32_MAX;
    vi half = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    /* Beside 1/2, an f32 has the spacing of a subnormal f16. */
    half = choose_words((vf)size < 0x1p-14f, (vi)((vf)size + 0.5f) - (vi)floats(0.5f), half);
    half = choose_words((vf)size < 65520, half, 0x7c00 | ((size > 0x7f800000) & 0x200));
    return half | ((vi)x >> 16 & 0x8000);
}

INLINE bool any_word(vi mask)
{
    return _mm_movemask_epi8((__m128i)mask) != 0;
}

INLINE vi least(vi a, vi b)
{
    return choose_words(b < a, b, a);
}

INLINE vi most(vi a, vi b)
{
    return choose_words(b > a, b, a);
}

INLINE vi lookup(vi low, vi high, vi index)
{
    int32_t both[2 * WORDS];
    store_words(both, low);
    store_words(both + WORDS, high);
    return (vi){both[index[0]], both[index[1]], both[index[2]], both[index[3]]};
}

INLINE vi pair_products(vs a, vs b)
{
    return (vi)_mm_madd_epi16((__m128i)a, (__m128i)b);
}

INLINE uint64_t byte_signs(vi x)
{
    return (uint16_t)_mm_movemask_epi8((__m128i)x);
}

INLINE vi popcount(vi x)
{
    return count_bits(x);
}

#endif
