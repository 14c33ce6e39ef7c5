/* vec.h's primitives for AVX2 with FMA and F16C. */
#ifndef OPC_AVX2_H
#define OPC_AVX2_H

#include <immintrin.h>

#define TIER_NAME "avx2"
#define TIERED(name) name##_avx2
#define SLEEF(function, accuracy) Sleef_cinz_##function##d4_##accuracy##avx
#define REGISTERS 16

INLINE vmask lt(vd a, vd b)
{
    return (vmask)_mm256_cmp_pd(a, b, _CMP_LT_OQ);
}

INLINE vmask le(vd a, vd b)
{
    return (vmask)_mm256_cmp_pd(a, b, _CMP_LE_OQ);
}

INLINE vmask eq(vd a, vd b)
{
    return (vmask)_mm256_cmp_pd(a, b, _CMP_EQ_OQ);
}

INLINE vmask unordered(vd a, vd b)
{
    return (vmask)_mm256_cmp_pd(a, b, _CMP_UNORD_Q);
}

INLINE vd choose(vmask mask, vd yes, vd no)
{
    return _mm256_blendv_pd(no, yes, (vd)mask);
}

INLINE bool any(vmask mask)
{
    return _mm256_movemask_pd((vd)mask) != 0;
}

INLINE vd lower(vd a, vd b)
{
    return _mm256_min_pd(b, a);
}

INLINE vd higher(vd a, vd b)
{
    return _mm256_max_pd(b, a);
}

INLINE vd add_product(vd sum, vd a, vd b)
{
    return _mm256_fmadd_pd(a, b, sum);
}

INLINE vd square_root(vd x)
{
    return _mm256_sqrt_pd(x);
}

INLINE vd to_f32(vd x)
{
    return _mm256_cvtps_pd(_mm256_cvtpd_ps(x));
}

INLINE vd widen(vf x, int half)
{
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(x, 1) : _mm256_castps256_ps128(x));
}

INLINE vd widen_ints(vi x, int half)
{
    return _mm256_cvtepi32_pd(half ? _mm256_extracti128_si256((__m256i)x, 1)
                                   : _mm256_castsi256_si128((__m256i)x));
}

INLINE vf narrow(vd low, vd high)
{
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}

INLINE vi narrow_ints(vd low, vd high)
{
    return (vi)_mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
}

INLINE vi nearest_ints(vf x)
{
    return (vi)_mm256_cvtps_epi32(x);
}

INLINE vi load_u8(const void *from)
{
    return (vi)_mm256_cvtepu8_epi32(_mm_loadu_si64(from));
}

INLINE vi load_s8(const void *from)
{
    return (vi)_mm256_cvtepi8_epi32(_mm_loadu_si64(from));
}

INLINE vi load_u16(const void *from)
{
    return (vi)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
}

INLINE __m128i low_halves(vi x)
{
    __m256i low = (__m256i)(x & 0xffff);
    return _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
}

INLINE void store_past_cache(void *to, vi x)
{
    _mm256_stream_si256(to, (__m256i)x);
}

INLINE void store_8(void *to, vi x)
{
    __m128i halves = low_halves(x & 0xff);
    _mm_storeu_si64(to, _mm_packus_epi16(halves, halves));
}

INLINE void store_16(void *to, vi x)
{
    _mm_storeu_si128(to, low_halves(x));
}

INLINE vf from_half(vi bits)
{
    return _mm256_cvtph_ps(low_halves(bits));
}

INLINE vi to_half(vf x)
{
    return (vi)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE bool any_word(vi mask)
{
    return !_mm256_testz_si256((__m256i)mask, (__m256i)mask);
}

INLINE vi least(vi a, vi b)
{
    return (vi)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE vi most(vi a, vi b)
{
    return (vi)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE vi lookup(vi low, vi high, vi index)
{
    return choose_words(index < WORDS,
                        (vi)_mm256_permutevar8x32_epi32((__m256i)low, (__m256i)index),
                        (vi)_mm256_permutevar8x32_epi32((__m256i)high, (__m256i)index));
}

INLINE vi pair_products(vs a, vs b)
{
    return (vi)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

INLINE uint64_t byte_signs(vi x)
{
    return (uint32_t)_mm256_movemask_epi8((__m256i)x);
}

INLINE vi popcount(vi x)
{
    __m256i nibbles =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    __m256i bytes = _mm256_add_epi8(_mm256_shuffle_epi8(nibbles, (__m256i)(x & 0x0f0f0f0f)),
                                    _mm256_shuffle_epi8(nibbles, (__m256i)(x >> 4 & 0x0f0f0f0f)));
    return pair_products((vs)_mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1)),
                         (vs)_mm256_set1_epi16(1));
}

#endif
