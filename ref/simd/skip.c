#include "ref/simd/skip.h"

#include "ref/simd/element.h"

/* opc_ordinal() of the elements. */
INLINE vi load_ordinals(opc_type type, const void *data, int64_t index)
{
    if (is_integer(type))
        return load_elements(type, data, index);
    vi bits = type == OPC_F32 ? load_elements(type, data, index)
                              : (vi)((vu)load_u16((const uint16_t *)data + index) << 16);
    vi size = (bits & INT32_MAX) >> (type == OPC_F32 ? 0 : 16), negative = bits >> 31;
    return (size ^ negative) - negative;
}

/* The ordinal of the upper end of an open interval. Those of NaNs are further from zero. */
INLINE int32_t top_ordinal(opc_type type)
{
    switch (type) {
    case OPC_F32: return 0x7f800000;
    case OPC_F16: return 0x7c00;
    case OPC_BF16: return 0x7f80;
    default: return (int32_t)opc_types[type].max;
    }
}

/* The comparison's own test for a new largest share of the budget. The result has bounds. */
INLINE bool passes_budget(opc_type type, const opc_result *result, const void *actual, int64_t i,
                          double budget)
{
    vi got = load_elements(type, actual, i), wanted = load_elements(type, result->expected, i);
    vi los = load_elements(type, result->lo, i), his = load_elements(type, result->hi, i);
    bool passes = false;
    UNROLL
    for (int half = 0; half < 2; half++) {
        vd a = as_doubles(got, half, is_integer(type)),
           e = as_doubles(wanted, half, is_integer(type));
        vd lo = as_doubles(los, half, is_integer(type)),
           hi = as_doubles(his, half, is_integer(type));
        passes |= any(lt(budget * (hi - e), a - e) | lt(budget * (e - lo), e - a));
    }
    return passes;
}

INLINE void skip_right_as(opc_type type, const opc_result *result, const void *actual, int64_t *at,
                          int64_t end, opc_errors seen)
{
    const void *los = opc_result_lo(result), *his = opc_result_hi(result);
    int32_t top = top_ordinal(type),
            bottom = is_integer(type) ? (int32_t)opc_types[type].min : -top;
    uint32_t max_ulp = (uint32_t)opc_min(seen.max_ulp, UINT32_MAX);
    bool signed_zeros = opc_result_keeps_signs(result);
    int64_t i = *at;
    for (; i + WORDS <= end; i += WORDS) {
        vi a = load_ordinals(type, actual, i), e = load_ordinals(type, result->expected, i);
        vi lo = load_ordinals(type, los, i), hi = load_ordinals(type, his, i);
        vu distance = (vu)most(a, e) - (vu)least(a, e);
        vi doubtful = (a < lo) | (a > hi) | (distance > max_ulp);
        if (is_integer(type))
            doubtful |= (lo == bottom) & (hi == top);
        else /* anything that is not finite */
            doubtful |= (least(lo, e) <= bottom) | (most(hi, e) >= top);
        if (signed_zeros)
            doubtful |= load_elements(type, actual, i) != load_elements(type, result->expected, i);
        if (any_word(doubtful))
            break;
        /* Inside its interval, an error never uses more than the whole budget. */
        if (seen.budget < 1 && any_word(a != e) &&
            passes_budget(type, result, actual, i, seen.budget))
            break;
    }
    *at = i;
}

int64_t opc_skip_right(const opc_result *result, const void *actual, int64_t begin, int64_t end,
                       opc_errors seen)
{
    FOR_TYPE(result->c.dst_type, skip_right_as, result, actual, &begin, end, seen);
    return begin;
}

INLINE void skip_refusing_as(opc_type type, const opc_result *result, uint32_t bits, int64_t *at,
                             int64_t end)
{
    const void *los = opc_result_lo(result), *his = opc_result_hi(result);
    int32_t place = (int32_t)opc_ordinal(type, bits), top = top_ordinal(type);
    int64_t i = *at;
    for (; i + WORDS <= end; i += WORDS) {
        vi lo = load_ordinals(type, los, i), hi = load_ordinals(type, his, i);
        /* The bits may be a NaN's, which an open interval and a NaN accept. */
        vi accepts = (lo <= place) & (hi >= place);
        if (!is_integer(type))
            accepts |= (hi >= top) | (hi < -top) | (load_ordinals(type, result->expected, i) > top);
        if (any_word(accepts)) {
            i += __builtin_ctzll(byte_signs(accepts)) / 4;
            break;
        }
    }
    *at = i;
}

int64_t opc_skip_refusing(const opc_result *result, uint32_t bits, int64_t begin, int64_t end)
{
    FOR_TYPE(result->c.dst_type, skip_refusing_as, result, bits, &begin, end);
    return begin;
}
