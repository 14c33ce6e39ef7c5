#include "ref/core/judge.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "ref/core/layout.h"
#include "ref/core/poison.h"
#include "ref/core/sum.h"

#define INLINE static inline __attribute__((always_inline))

const char *opc_fault_name(opc_fault fault)
{
    static const char *const names[] = {
        "none",        "references differ", "error too large", "dirty padding",
        "wrong value", "never written",     "input changed",   "out of bounds",
    };
    return names[fault];
}

INLINE bool is_open(opc_type type, double lo, double hi)
{
    if (type == OPC_S32 || type == OPC_S8 || type == OPC_U8)
        return lo == opc_types[type].min && hi == opc_types[type].max;
    return lo == -INFINITY && hi == INFINITY;
}

/* For an interval that is not open. Zeros of both signs are equal without `signed_zeros`. */
INLINE bool is_inside(double actual, double expected, double lo, double hi, bool signed_zeros)
{
    if (actual >= lo && actual <= hi)
        return !(signed_zeros && actual == 0 && expected == 0 &&
                 !signbit(actual) != !signbit(expected));
    return isnan(expected) && isnan(actual);
}

INLINE bool is_flushed(const opc_result *result, int64_t index)
{
    return result->flushed && result->flushed[index];
}

bool opc_accepts(const opc_result *result, int64_t index, uint32_t bits)
{
    opc_type type = result->c.dst_type;
    double lo = opc_load(type, opc_result_lo(result), index);
    double hi = opc_load(type, opc_result_hi(result), index);
    return is_open(type, lo, hi) ||
           is_inside(opc_decode(type, bits), opc_load(type, result->expected, index), lo, hi,
                     opc_result_keeps_signs(result) && !is_flushed(result, index));
}

typedef struct {
    int64_t wrong, open, max_ulp;
    double budget;
} tally;

INLINE tally tally_as(opc_type type, const opc_result *result, const void *actual, int64_t begin,
                      int64_t end, tally t)
{
    const void *los = opc_result_lo(result), *his = opc_result_hi(result);
    bool keeps_signs = opc_result_keeps_signs(result);
    for (int64_t i = begin; i < end; i++) {
        uint32_t got = opc_load_bits(type, actual, i);
        uint32_t wanted = opc_load_bits(type, result->expected, i);
        double a = opc_decode(type, got), e = opc_decode(type, wanted);
        double lo = opc_load(type, los, i), hi = opc_load(type, his, i);
        if (is_open(type, lo, hi)) {
            t.open++;
            continue;
        }
        t.wrong += !is_inside(a, e, lo, hi, keeps_signs && !is_flushed(result, i));
        if (isunordered(a, e))
            continue;
        t.max_ulp = opc_max(t.max_ulp, llabs(opc_ordinal(type, got) - opc_ordinal(type, wanted)));
        /* Tested before dividing, since a new maximum is rare. */
        if ((a - e > t.budget * (hi - e)) | (e - a > t.budget * (e - lo)) | (t.budget == 0)) {
            double used = fabs(a - e) / (a > e ? hi - e : e - lo);
            if (used > t.budget)
                t.budget = used;
        }
    }
    return t;
}

static tally tally_elements(const opc_result *result, const void *actual, int64_t begin,
                            int64_t end, tally t)
{
    switch (result->c.dst_type) {
    case OPC_F32: return tally_as(OPC_F32, result, actual, begin, end, t);
    case OPC_F16: return tally_as(OPC_F16, result, actual, begin, end, t);
    case OPC_BF16: return tally_as(OPC_BF16, result, actual, begin, end, t);
    case OPC_S32: return tally_as(OPC_S32, result, actual, begin, end, t);
    case OPC_S8: return tally_as(OPC_S8, result, actual, begin, end, t);
    default: return tally_as(OPC_U8, result, actual, begin, end, t);
    }
}

static tally tally_range(const opc_result *result, const void *actual, int64_t begin, int64_t end)
{
    opc_type type = result->c.dst_type;
    size_t size = opc_size_of(type), first = (size_t)begin * size;
    size_t bytes = (size_t)(end - begin) * size;
    const char *expected = (const char *)result->expected + first;
    bool exact = !result->lo || (!memcmp(expected, (const char *)result->lo + first, bytes) &&
                                 !memcmp(expected, (const char *)result->hi + first, bytes));
    if (exact && !memcmp(expected, (const char *)actual + first, bytes))
        return (tally){0};
    const opc_tier *tier = opc_best_tier();
    tally t = {0};
    for (; begin < end; begin += OPC_MAX_LANES) {
        if (tier)
            begin = tier->skip_right(result, actual, begin, end, (opc_errors){t.max_ulp, t.budget});
        t = tally_elements(result, actual, begin, opc_min(begin + OPC_MAX_LANES, end), t);
    }
    return t;
}

static void locate_wrong(const opc_result *result, const void *actual, opc_verdict *verdict)
{
    const opc_tensor *dst = &result->c.dst;
    int64_t count = opc_elements(&dst->shape);
    int64_t width = dst->shape.dim[dst->shape.rank - 1], height = count / width;
    verdict->map_width = (int)opc_min(width, OPC_MAP_SIDE);
    verdict->map_height = (int)opc_min(height, OPC_MAP_SIDE);
    int64_t untouched = 0;
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits = opc_load_bits(dst->type, actual, i);
        if (opc_accepts(result, i, bits))
            continue;
        untouched += bits == opc_initial_bits(result, i);
        verdict->map[i / width * verdict->map_height / height] |=
            UINT64_C(1) << (i % width * verdict->map_width / width);
        if (verdict->shown < OPC_SHOWN) {
            verdict->index[verdict->shown] = i;
            verdict->actual[verdict->shown++] = bits;
        }
    }
    /* One 8-bit value in 256 equals the poison by chance, so a majority decides. */
    verdict->fault = 2 * untouched > verdict->wrong ? OPC_NEVER_WRITTEN : OPC_WRONG_VALUE;
}

/*
 * TOSA 1.0's criterion for long sums: the errors, in units of u times the sum of the terms'
 * magnitudes, must have a mean square of at most 1.6 K. It needs independent errors of mean zero.
 */
double opc_aggregate_limit(const opc_result *result)
{
    const opc_case *c = &result->c;
    int64_t count = opc_elements(&c->dst.shape);
    if (!result->generated || c->fill != OPC_UNIFORM || c->post.count || count < 1000 ||
        !c->op->sums_products || c->integer || c->dst_type != OPC_F32 || !result->lo ||
        result->model.truncates || c->terms < 2 || c->accumulate || c->precision)
        return 0;
    double units_per_side = opc_gamma((double)c->terms, &result->model) / 0x1p-24;
    return 1.6 * (double)c->terms * (double)count / (units_per_side * units_per_side);
}

static void judge_aggregate(const opc_result *result, const float *actual, opc_verdict *verdict)
{
    double limit = opc_aggregate_limit(result);
    if (limit == 0)
        return;
    int64_t count = opc_elements(&result->c.dst.shape);
    const float *expected = result->expected, *lo = result->lo, *hi = result->hi;
    double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        /* The interval is gamma times that sum on each side, less at most its ends' rounding. */
        double side = ((double)hi[i] - lo[i]) / 2 + fabsf(expected[i]) * 0x1p-24;
        double error = ((double)actual[i] - expected[i]) / side;
        if (isfinite(error))
            squares += error * error;
    }
    verdict->budget = fmax(verdict->budget, sqrt(squares / limit));
    if (squares > limit)
        opc_verdict_add(verdict, OPC_ERROR_TOO_LARGE,
                        "the squared errors of %" PRId64 " sums add up to %.4g times their limit",
                        count, squares / limit);
}

void opc_judge_dense(const opc_result *result, const void *actual, opc_verdict *verdict)
{
    enum { CHUNK = 8192 };
    OPC_DEFAULT_FLOATS;
    int64_t count = opc_elements(&result->c.dst.shape);
    int64_t wrong = 0, open = 0, max_ulp = 0;
    double budget = 0;
#pragma omp parallel for reduction(+ : wrong, open) reduction(max : max_ulp, budget) if (opc_use_threads((double)count))
    for (int64_t begin = 0; begin < count; begin += CHUNK) {
        OPC_DEFAULT_FLOATS;
        tally t = tally_range(result, actual, begin, opc_min(begin + CHUNK, count));
        wrong += t.wrong;
        open += t.open;
        max_ulp = opc_max(max_ulp, t.max_ulp);
        budget = fmax(budget, t.budget);
    }
    *verdict =
        (opc_verdict){.wrong = wrong, .open = open, .max_ulp = (double)max_ulp, .budget = budget};
    if (wrong) {
        locate_wrong(result, actual, verdict);
        if (budget <= 1) /* a NaN, or a zero of the wrong sign */
            verdict->budget = INFINITY;
    } else {
        judge_aggregate(result, actual, verdict);
    }
}

opc_status opc_judge_packed(const opc_result *result, const void *packed, const void *dense,
                            opc_verdict *verdict)
{
    const opc_tensor *dst = &result->c.dst;
    opc_judge_dense(result, dense, verdict);
    size_t bytes = opc_packed_size(dst);
    if (bytes == opc_bytes(dst))
        return OPC_OK;

    void *clean = opc_alloc(bytes);
    if (!clean)
        return opc_no_memory();
    opc_pack_output(dst, dense, clean);
    if (memcmp(clean, packed, bytes) != 0) {
        int64_t i = 0;
        while (opc_load_bits(dst->type, clean, i) == opc_load_bits(dst->type, packed, i))
            i++;
        opc_verdict_add(verdict, OPC_DIRTY_PADDING, "%s at buffer position %" PRId64 " holds 0x%x",
                        opc_load_bits(dst->type, clean, i) ? "the halo must stay untouched, but"
                                                           : "a spare lane must end as zero, but",
                        i, opc_load_bits(dst->type, packed, i));
    }
    free(clean);
    return OPC_OK;
}

void opc_verdict_add(opc_verdict *verdict, opc_fault fault, const char *format, ...)
{
    if (fault < verdict->fault && verdict->note[0])
        return;
    if (fault > verdict->fault)
        verdict->fault = fault;
    va_list args;
    va_start(args, format);
    vsnprintf(verdict->note, sizeof verdict->note, format, args);
    va_end(args);
}

void opc_text_add_element(opc_text *text, opc_type type, uint32_t bits)
{
    double value = opc_decode(type, bits);
    if (opc_is_integer(type))
        opc_text_add(text, "%" PRId64, (int64_t)value);
    else if (isnan(value))
        opc_text_add(text, "nan");
    else
        opc_text_add_real(text, (float)value);
}

static void add_wrong_element(opc_text *text, const opc_result *result, int64_t index,
                              uint32_t actual)
{
    const opc_tensor *dst = &result->c.dst;
    int64_t at[OPC_MAX_RANK];
    opc_coordinates(&dst->shape, index, at);
    for (int axis = 0; axis < dst->shape.rank; axis++)
        opc_text_add(text, "%s%" PRId64, axis ? ", " : "\n[", at[axis]);
    opc_text_add(text, "] expected ");
    opc_text_add_element(text, dst->type, opc_load_bits(dst->type, result->expected, index));
    opc_text_add(text, ", interval [");
    opc_text_add_element(text, dst->type, opc_load_bits(dst->type, opc_result_lo(result), index));
    opc_text_add(text, ", ");
    opc_text_add_element(text, dst->type, opc_load_bits(dst->type, opc_result_hi(result), index));
    opc_text_add(text, "], actual ");
    opc_text_add_element(text, dst->type, actual);
}

void opc_text_add_verdict(opc_text *text, const opc_result *result, const opc_verdict *verdict)
{
    opc_text_add(text, "%s: ", opc_fault_name(verdict->fault));
    if (verdict->wrong)
        opc_text_add(text, "%" PRId64 " of %" PRId64 " elements are wrong%s", verdict->wrong,
                     opc_elements(&result->c.dst.shape), verdict->note[0] ? "; " : "");
    opc_text_add(text, "%s", verdict->note);
    for (int i = 0; i < verdict->shown; i++)
        add_wrong_element(text, result, verdict->index[i], verdict->actual[i]);
}

/* A step or two of the output's type is only its rounding, however coarse the type. */
static bool is_wide(const opc_result *result, int64_t index)
{
    opc_type type = result->c.dst_type;
    uint32_t lo = opc_load_bits(type, opc_result_lo(result), index);
    uint32_t hi = opc_load_bits(type, opc_result_hi(result), index);
    double half_width = (opc_decode(type, hi) - opc_decode(type, lo)) / 2;
    return is_open(type, opc_decode(type, lo), opc_decode(type, hi)) ||
           (opc_ordinal(type, hi) - opc_ordinal(type, lo) > 2 &&
            half_width > OPC_WIDE_SHARE * fabs(opc_load(type, result->expected, index)));
}

bool opc_result_is_weak(const opc_result *result)
{
    OPC_DEFAULT_FLOATS;
    opc_type type = result->c.dst_type;
    int64_t count = opc_elements(&result->c.dst.shape);
    int64_t telling = 0;
    for (int64_t i = 0; i < count && 10 * telling <= count; i++) {
        double value = opc_load(type, result->expected, i);
        bool ordinary = value != 0 && value > opc_types[type].min && value < opc_types[type].max;
        telling += (ordinary || count < 16) && !is_wide(result, i);
    }
    return 10 * telling <= count;
}
