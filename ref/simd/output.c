/* The conversion to the output's type of ref/core/scalar.c, and the stores into the result. */
#include "ref/core/reference.h"
#include "ref/simd/element.h"
#include "ref/simd/epilogue.h"
#include "ref/simd/range.h"

/* The case's rules, copied where stores cannot seem to change them. */
typedef struct {
    opc_model model;
    bool integer, away, wraps;
} rules;

static rules rules_of(const opc_epilogue *epilogue, bool integer)
{
    const opc_job *job = epilogue->pass->job;
    return (rules){job->model, integer, job->c->round == OPC_AWAY, job->c->overflow == OPC_WRAP};
}

INLINE vi smallest(opc_type type)
{
    return words(type == OPC_S32 ? INT32_MIN : type == OPC_S8 ? INT8_MIN : 0);
}

INLINE vi largest(opc_type type)
{
    return words(type == OPC_S32 ? INT32_MAX : type == OPC_S8 ? INT8_MAX : UINT8_MAX);
}

INLINE vi to_output_integer(opc_type type, vi s32, rules r)
{
    if (r.wraps || type == OPC_S32)
        return decode(type, s32);
    return least(most(s32, smallest(type)), largest(type));
}

/* For a number. As signed words, the f32 values above zero are in order. */
INLINE vi float_to_s32(vi word, rules r)
{
    vi size = word & INT32_MAX, sign = word & INT32_MIN, limit = (vi)floats(0x1p31f);
    vf x = (vf)(least(size, limit - 1) | sign);
    return choose_words(size < limit, nearest_ints(r.away ? whole_floats(x, true) : x),
                        (word >> 31) ^ INT32_MAX);
}

/* Returns the type's bits. `nans` collects the NaNs that become integers. */
INLINE vi exact_bits(opc_type type, vi x, rules r, vi *nans)
{
    if (!is_integer(type))
        return encode(type, r.integer ? (vi) __builtin_convertvector(x, vf) : x);
    if (!r.integer) {
        *nans |= nan_words(x);
        x = float_to_s32(x, r);
    }
    return to_output_integer(type, x, r);
}

INLINE void exact_narrow_as(opc_type type, opc_epilogue *epilogue, rules r, vi *nans)
{
    int32_t *word = epilogue->exact.word;
    for (int i = 0, count = epilogue->count; i < count; i += WORDS)
        store_words(word + i, decode(type, exact_bits(type, load_words(word + i), r, nans)));
}

INLINE void exact_store_as(opc_type type, opc_epilogue *epilogue, rules r, vi *nans)
{
    void *expected = epilogue->pass->job->result->expected;
    const int32_t *word = epilogue->exact.word;
    bool large = epilogue->pass->large;
    for (int s = 0; s < epilogue->spans; s++) {
        opc_span span = epilogue->span[s];
        int i = 0;
        for (; i + WORDS <= span.count; i += WORDS)
            store_result(type, large, expected, span.index + i, WORDS,
                         exact_bits(type, load_words(word + i), r, nans));
        if (i < span.count)
            store_result(type, large, expected, span.index + i, span.count - i,
                         exact_bits(type, load_words(word + i), r, nans));
        word += span.count;
    }
}

static bool may_convert(opc_epilogue *epilogue, rules r)
{
    store_words(epilogue->exact.word + epilogue->count, words(0));
    return r.integer || !r.model.finite_only ||
           opc_are_ordinary(&r.model, epilogue->exact.word, epilogue->count);
}

bool opc_exact_narrow(opc_epilogue *epilogue, bool integer)
{
    rules r = rules_of(epilogue, integer);
    vi nans = {0};
    if (!may_convert(epilogue, r))
        return false;
    FOR_TYPE(epilogue->pass->job->c->dst_type, exact_narrow_as, epilogue, r, &nans);
    return !any_word(nans);
}

bool opc_exact_store(opc_epilogue *epilogue, bool integer)
{
    rules r = rules_of(epilogue, integer);
    vi nans = {0};
    if (!may_convert(epilogue, r))
        return false;
    FOR_TYPE(epilogue->pass->job->c->dst_type, exact_store_as, epilogue, r, &nans);
    return !any_word(nans);
}

/* WORDS elements in the output type's bits. An open integer range has its own mask. */
typedef struct {
    vi value, lo, hi, open;
} answers;

INLINE vd to_s32(vd x, rules r)
{
    x = whole(choose(is_nan(x), doubles(0), x), r.away);
    return lower(higher(x, doubles(INT32_MIN)), doubles(INT32_MAX));
}

INLINE answers integer_answers(opc_type type, const opc_bounded_block *block, int i, rules r)
{
    vd value[2], lo[2], hi[2], open[2];
    UNROLL
    for (int half = 0; half < 2; half++) {
        vd x = load_doubles(block->value + i + half * DOUBLES);
        vrange range = load_range(&block->range, i + half * DOUBLES);
        if (!r.integer) {
            x = to_f32(x);
            range = rounded(range, &r.model);
        }
        value[half] = to_s32(x, r);
        lo[half] = to_s32(range.lo, r);
        hi[half] = to_s32(range.hi, r);
        open[half] = choose(is_open(range) | unordered(range.lo, x), doubles(-1), doubles(0));
    }
    vi from = narrow_ints(lo[0], lo[1]), to = narrow_ints(hi[0], hi[1]);
    answers a = {to_output_integer(type, narrow_ints(value[0], value[1]), r),
                 to_output_integer(type, from, r), to_output_integer(type, to, r),
                 narrow_ints(open[0], open[1])};
    vi everything = a.open;
    if (r.wraps)
        everything |= (a.hi < a.lo) | ((vu)a.hi - (vu)a.lo != (vu)to - (vu)from);
    a.lo = choose_words(everything, smallest(type), a.lo);
    a.hi = choose_words(everything, largest(type), a.hi);
    return a;
}

INLINE answers answers_at(opc_type type, const opc_bounded_block *block, int i, rules r)
{
    if (is_integer(type))
        return integer_answers(type, block, i, r);
    vrange low = load_range(&block->range, i), high = load_range(&block->range, i + DOUBLES);
    if (r.model.truncates || r.model.finite_only) { /* or else narrow() rounds as it should */
        low = rounded(low, &r.model);
        high = rounded(high, &r.model);
    }
    vf value = narrow(load_doubles(block->value + i), load_doubles(block->value + i + DOUBLES));
    return (answers){.value = encode(type, (vi)value),
                     .lo = encode(type, (vi)narrow(low.lo, high.lo)),
                     .hi = encode(type, (vi)narrow(low.hi, high.hi))};
}

INLINE void bounded_narrow_as(opc_type type, opc_epilogue *epilogue, rules r)
{
    opc_bounded_block *block = &epilogue->bounded;
    for (int i = 0, count = epilogue->count; i < count; i += WORDS) {
        answers a = answers_at(type, block, i, r);
        UNROLL
        for (int half = 0; half < 2; half++) {
            vrange range = {as_doubles(decode(type, a.lo), half, is_integer(type)),
                            as_doubles(decode(type, a.hi), half, is_integer(type))};
            store_doubles(block->value + i + half * DOUBLES,
                          as_doubles(decode(type, a.value), half, is_integer(type)));
            store_range(&block->range, i + half * DOUBLES,
                        open_where(lt(widen_ints(a.open, half), doubles(0)), range));
        }
    }
}

void opc_bounded_narrow(opc_epilogue *epilogue, bool integer)
{
    FOR_TYPE(epilogue->pass->job->c->dst_type, bounded_narrow_as, epilogue,
             rules_of(epilogue, integer));
}

/* An end that is zero has the sign of an expected zero, and is otherwise positive. */
INLINE vi encode_end(opc_type type, vi end, vi expected)
{
    int32_t size = type == OPC_F32 ? INT32_MAX : INT16_MAX;
    if (is_integer(type))
        return end;
    return choose_words((end & size) == 0, expected & ((expected & size) == 0), end);
}

INLINE void bounded_store_as(opc_type type, opc_epilogue *epilogue, rules r)
{
    const opc_result *result = epilogue->pass->job->result;
    void *expected = result->expected, *lo = result->lo, *hi = result->hi;
    bool large = epilogue->pass->large;
    for (int s = 0, place = 0; s < epilogue->spans; s++) {
        opc_span span = epilogue->span[s];
        for (int i = 0; i < span.count; i += WORDS) {
            answers a = answers_at(type, &epilogue->bounded, place + i, r);
            store_result(type, large, expected, span.index + i, span.count - i, a.value);
            store_result(type, large, lo, span.index + i, span.count - i,
                         encode_end(type, a.lo, a.value));
            store_result(type, large, hi, span.index + i, span.count - i,
                         encode_end(type, a.hi, a.value));
        }
        place += span.count;
    }
}

void opc_bounded_store(opc_epilogue *epilogue, bool integer)
{
    FOR_TYPE(epilogue->pass->job->c->dst_type, bounded_store_as, epilogue,
             rules_of(epilogue, integer));
}
