/* What a tier lets the comparison and the poisoning pass over must be what they would ignore. */
#include <stdlib.h>

#include "ref/core/judge.h"
#include "ref/core/random.h"
#include "ref/tests/guarded.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

/* Mostly right, and now and then a step outside, a NaN, or of the other sign. */
static uint32_t any_output(const opc_result *r, int64_t i, uint64_t random)
{
    opc_type type = r->c.dst_type;
    uint32_t expected = opc_load_bits(type, r->expected, i);
    uint32_t lo = opc_load_bits(type, opc_result_lo(r), i),
             hi = opc_load_bits(type, opc_result_hi(r), i);
    switch (opc_take(&random, 200)) {
    case 0: return opc_step(type, lo, -1);
    case 1: return opc_step(type, hi, 1);
    case 2: return opc_is_integer(type) ? (uint32_t)random : opc_encode(type, NAN);
    case 3: return expected ^ 1u << (8 * opc_size_of(type) - 1);
    case 4: return lo;
    case 5: return hi;
    default: {
        uint32_t near = opc_step(type, expected, (int)opc_take(&random, 5) - 2);
        return opc_accepts(r, i, near) ? near : expected;
    }
    }
}

static void check_unremarkable(const opc_result *r, const void *actual, int64_t i, opc_errors seen)
{
    opc_type type = r->c.dst_type;
    uint32_t got = opc_load_bits(type, actual, i), wanted = opc_load_bits(type, r->expected, i);
    double a = opc_decode(type, got), e = opc_decode(type, wanted);
    double lo = opc_load(type, opc_result_lo(r), i), hi = opc_load(type, opc_result_hi(r), i);
    bool open = lo <= opc_types[type].min && hi >= opc_types[type].max &&
                (opc_is_integer(type) || isinf(hi - lo));
    if (!opc_accepts(r, i, got) || open ||
        llabs(opc_ordinal(type, got) - opc_ordinal(type, wanted)) > seen.max_ulp ||
        fabs(a - e) > seen.budget * (a > e ? hi - e : e - lo))
        ck_abort_msg("%s: element %lld was passed over", r->c.line, (long long)i);
}

/* Adds up what each of the two functions passes over. */
static void check_tier(const opc_tier *tier, const opc_result *r, const void *actual, int number,
                       int64_t skipped[2])
{
    static const opc_errors seens[] = {
        {0, 0}, {1, 0.5}, {2, 0.01}, {INT32_MAX, 1}, {INT64_C(1) << 32, 9}};
    opc_errors seen = seens[number % OPC_COUNT(seens)];
    int64_t count = opc_elements(&r->c.dst.shape);
    for (int64_t i = 0; i < count; i++)
        for (int64_t stop = tier->skip_right(r, actual, i, count, seen); i < stop;
             i++, skipped[0]++)
            check_unremarkable(r, actual, i, seen);
    uint32_t bits = opc_load_bits(r->c.dst_type, actual, count / 2);
    if (number % 2 && !opc_is_integer(r->c.dst_type))
        bits = opc_encode(r->c.dst_type, NAN) | 1u << (8 * opc_size_of(r->c.dst_type) - 1);
    for (int64_t i = 0; i < count; i++)
        for (int64_t stop = tier->skip_refusing(r, bits, i, count); i < stop; i++, skipped[1]++)
            if (opc_accepts(r, i, bits))
                ck_abort_msg("%s: element %lld accepts %x", r->c.line, (long long)i, bits);
}

START_TEST(only_unremarkable_elements_are_passed_over)
{
    const opc_tier *tiers[OPC_MAX_TIERS];
    int tier_count = opc_host_tiers(tiers);
    int64_t skipped[2] = {0}, all = 0;
    for (int number = 0; number < 3000; number++) {
        opc_case c;
        opc_model model;
        opc_inputs inputs;
        opc_result *r;
        opc_random_simd_case(opc_ops[number % OPC_OPS], (uint64_t)number, &c, &model);
        ck_assert_ok(opc_inputs_make(&c, NULL, &inputs));
        ck_assert_ok(opc_compute(&c, &inputs, &model, opc_best_tier(), &r));
        void *actual = opc_guarded_alloc(opc_bytes(&c.dst));
        for (int64_t i = 0; i < opc_elements(&c.dst.shape); i++, all += tier_count)
            opc_store_bits(c.dst_type, actual, i,
                           any_output(r, i, opc_random(1, (uint64_t)number, (uint64_t)i).v[0]));
        for (int i = 0; i < tier_count; i++)
            check_tier(tiers[i], r, actual, number, skipped);
        opc_guarded_free(actual);
        opc_result_free(r);
        opc_inputs_release(&inputs);
    }
    ck_assert_int_ge(skipped[0], all / 3);
    ck_assert_int_ge(skipped[1], all / 3);
}
END_TEST

OPC_TESTS(skip)
{
    tcase_add_test(tests, only_unremarkable_elements_are_passed_over);
}
