/* vec.h's primitives for AVX-512 F, BW, DQ and VL. */
#ifndef OPC_AVX512_H
#define OPC_AVX512_H

#include <immintrin.h>

#define TIER_NAME "avx512"
#define TIERED(name) name##_avx512
#define SLEEF(function, accuracy) Sleef_cinz_##function##d8_##accuracy##avx512fnofma
#define REGISTERS 32

typedef __mmask8 vmask;

INLINE vmask lt(vd a, vd b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}

INLINE vmask le(vd a, vd b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
}

INLINE vmask eq(vd a, vd b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ);
}

INLINE vmask unordered(vd a, vd b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q);
}

INLINE vd choose(vmask mask, vd yes, vd no)
{
    return _mm512_mask_blend_pd(mask, no, yes);
}

INLINE bool any(vmask mask)
{
    return mask != 0;
}

INLINE vd lower(vd a, vd b)
{
    return _mm512_min_pd(b, a);
}

INLINE vd higher(vd a, vd b)
{
    return _mm512_max_pd(b, a);
}

INLINE vd add_product(vd sum, vd a, vd b)
{
    return _mm512_fmadd_pd(a, b, sum);
}

INLINE vd square_root(vd x)
{
    return _mm512_sqrt_pd(x);
}

INLINE vd to_f32(vd x)
{
    return _mm512_cvtps_pd(_mm512_cvtpd_ps(x));
}

INLINE vd widen(vf x, int half)
{
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(x, 1) : _mm512_castps512_ps256(x));
}

INLINE vd widen_ints(vi x, int half)
{
    return _mm512_cvtepi32_pd(half ? _mm512_extracti32x8_epi32((__m512i)x, 1)
                                   : _mm512_castsi512_si256((__m512i)x));
}

INLINE vf narrow(vd low, vd high)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high),
                              1);
}

INLINE vi narrow_ints(vd low, vd high)
{
    return (vi)_mm512_inserti32x8(_mm512_castsi256_si512(_mm512_cvttpd_epi32(low)),
                                  _mm512_cvttpd_epi32(high), 1);
}

INLINE vi nearest_ints(vf x)
{
    return (vi)_mm512_cvtps_epi32(x);
}

INLINE vi load_bytes(const void *from, int64_t count)
{
    if (count >= VECTOR_BYTES)
        return load_words(from);
    return (vi)_mm512_maskz_loadu_epi8((UINT64_C(1) << count) - 1, from);
}

INLINE void store_bytes(void *to, int64_t count, vi x)
{
    _mm512_mask_storeu_epi8(to, (UINT64_C(1) << count) - 1, (__m512i)x);
}

INLINE vi load_u8(const void *from)
{
    return (vi)_mm512_cvtepu8_epi32(_mm_loadu_si128(from));
}

INLINE vi load_s8(const void *from)
{
    return (vi)_mm512_cvtepi8_epi32(_mm_loadu_si128(from));
}

INLINE vi load_u16(const void *from)
{
    return (vi)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
}

INLINE void store_past_cache(void *to, vi x)
{
    _mm512_stream_si512(to, (__m512i)x);
}

INLINE void store_8(void *to, vi x)
{
    _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)x));
}

INLINE void store_16(void *to, vi x)
{
    _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)x));
}

INLINE vf from_half(vi bits)
{
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)bits));
}

INLINE vi to_half(vf x)
{
    return (vi)_mm512_cvtepu16_epi32(_mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT));
}

INLINE bool any_word(vi mask)
{
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
}

INLINE vi least(vi a, vi b)
{
    return (vi)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

INLINE vi most(vi a, vi b)
{
    return (vi)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE vi lookup(vi low, vi high, vi index)
{
    return (vi)_mm512_permutex2var_epi32((__m512i)low, (__m512i)index, (__m512i)high);
}

INLINE vi pair_products(vs a, vs b)
{
    return (vi)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

INLINE uint64_t byte_signs(vi x)
{
    return _mm512_movepi8_mask((__m512i)x);
}

INLINE vi popcount(vi x)
{
    return count_bits(x);
}

/*
 * Later processors have one instruction for add_dot, and one for popcount. They are written as
 * assembly so that the compiler cannot use their extensions anywhere else.
 */
#define HAS_QUICK_DOT __builtin_cpu_supports("avx512vnni")
#define HAS_QUICK_POPCOUNT __builtin_cpu_supports("avx512vpopcntdq")

INLINE vi quick_add_dot(vi sum, vi x, vi w)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(w));
    return sum;
}

INLINE vi quick_popcount(vi x)
{
    __asm__("vpopcntd %0, %0" : "+v"(x));
    return x;
}

#endif
