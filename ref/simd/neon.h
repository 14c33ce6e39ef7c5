/* vec.h's primitives for AArch64's Advanced SIMD. */
#ifndef OPC_NEON_H
#define OPC_NEON_H

#include <arm_neon.h>

#define TIER_NAME "neon"
#define TIERED(name) name##_neon
#define SLEEF(function, accuracy) Sleef_cinz_##function##d2_##accuracy##advsimdnofma
#define REGISTERS 32

INLINE vmask lt(vd a, vd b)
{
    return (vmask)vcltq_f64(a, b);
}

INLINE vmask le(vd a, vd b)
{
    return (vmask)vcleq_f64(a, b);
}

INLINE vmask eq(vd a, vd b)
{
    return (vmask)vceqq_f64(a, b);
}

INLINE vmask unordered(vd a, vd b)
{
    return ~(eq(a, a) & eq(b, b));
}

INLINE vd choose(vmask mask, vd yes, vd no)
{
    return vbslq_f64((uint64x2_t)mask, yes, no);
}

INLINE bool any(vmask mask)
{
    return vmaxvq_u32((uint32x4_t)mask) != 0;
}

INLINE vd lower(vd a, vd b)
{
    return choose(lt(b, a), b, a);
}

INLINE vd higher(vd a, vd b)
{
    return choose(lt(a, b), b, a);
}

INLINE vd add_product(vd sum, vd a, vd b)
{
    return vfmaq_f64(sum, a, b);
}

INLINE vd square_root(vd x)
{
    return vsqrtq_f64(x);
}

INLINE vd to_f32(vd x)
{
    return vcvt_f64_f32(vcvt_f32_f64(x));
}

INLINE vd widen(vf x, int half)
{
    return half ? vcvt_high_f64_f32(x) : vcvt_f64_f32(vget_low_f32(x));
}

INLINE vd widen_ints(vi x, int half)
{
    return vcvtq_f64_s64(half ? vmovl_high_s32(x) : vmovl_s32(vget_low_s32(x)));
}

INLINE vf narrow(vd low, vd high)
{
    return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}

INLINE vi narrow_ints(vd low, vd high)
{
    return vmovn_high_s64(vmovn_s64(vcvtq_s64_f64(low)), vcvtq_s64_f64(high));
}

INLINE vi nearest_ints(vf x)
{
    return vcvtnq_s32_f32(x);
}

INLINE vi load_u8(const void *from)
{
    uint32_t four;
    memcpy(&four, from, sizeof four);
    return (vi)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four))));
}

INLINE vi load_s8(const void *from)
{
    return (vi)((vu)load_u8(from) << 24) >> 24;
}

INLINE vi load_u16(const void *from)
{
    return (vi)vmovl_u16(vld1_u16(from));
}

INLINE void store_past_cache(void *to, vi x)
{
    memcpy(to, &x, sizeof x);
}

INLINE void store_8(void *to, vi x)
{
    int16x4_t halves = vmovn_s32(x);
    int8x8_t bytes = vmovn_s16(vcombine_s16(halves, halves));
    memcpy(to, &bytes, WORDS);
}

INLINE void store_16(void *to, vi x)
{
    vst1_s16(to, vmovn_s32(x));
}

INLINE vf from_half(vi bits)
{
    return vcvt_f32_f16(vreinterpret_f16_s16(vmovn_s32(bits)));
}

INLINE vi to_half(vf x)
{
    return (vi)vmovl_u16(vreinterpret_u16_f16(vcvt_f16_f32(x)));
}

INLINE bool any_word(vi mask)
{
    return vmaxvq_u32((uint32x4_t)mask) != 0;
}

INLINE vi least(vi a, vi b)
{
    return vminq_s32(a, b);
}

INLINE vi most(vi a, vi b)
{
    return vmaxq_s32(a, b);
}

INLINE vi lookup(vi low, vi high, vi index)
{
    uint8x16x2_t both = {{(uint8x16_t)low, (uint8x16_t)high}};
    return (vi)vqtbl2q_u8(both, (uint8x16_t)(index * 0x04040404 + 0x03020100));
}

INLINE vi pair_products(vs a, vs b)
{
    return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

INLINE uint64_t byte_signs(vi x)
{
    uint8x16_t places = (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    uint8x16_t bits = vandq_u8(vcltzq_s8((int8x16_t)x), places);
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

INLINE vi popcount(vi x)
{
    return (vi)vpaddlq_u16(vpaddlq_u8(vcntq_u8((uint8x16_t)x)));
}

#endif
