#include "ref/ops/softmax/softmax.h"

#include "ref/core/judge.h"
#include "ref/tests/device.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

static bool accepts(const solved *s, int64_t index, double value)
{
    return opc_accepts(s->result, index, opc_encode(OPC_F32, value));
}

#define LN3 1.0986122886681098

static const struct {
    const char *keys;
    float src[3], mask[3], expected[3];
} rows[] = {
    {"", {0, 0, 0.6931472f}, {0}, {0.25f, 0.25f, 0.5f}},
    {"", {3e38f, -3e38f, -INFINITY}, {0}, {1, 0, 0}},
    {"scale=-2", {100, 100, 200}, {0}, {0.5f, 0.5f, 0}},
    {"scale=2 mask=3", {7, 1, 0}, {-INFINITY, 0, 2 + (float)LN3}, {0, 0.25f, 0.75f}},
    {"log=1", {0, -200, -INFINITY}, {0}, {0, -200, -INFINITY}},
    {"", {1, NAN, 2}, {0}, {NAN, NAN, NAN}},
};

START_TEST(small_rows_have_their_values_and_refuse_others)
{
    solved s;
    solve(&s, NULL, "softmax src=3 %s", rows[_i].keys);
    for (int i = 0; i < 3 * s.c.inputs; i++)
        set_input(&s, i / 3, i % 3, (i / 3 ? rows[_i].mask : rows[_i].src)[i % 3]);
    solve_again(&s);
    for (int i = 0; i < 3; i++) {
        double wanted = rows[_i].expected[i];
        ck_assert(accepts(&s, i, wanted));
        ck_assert(!accepts(&s, i, isfinite(wanted) ? NAN : 0));
        ck_assert(!isfinite(wanted) || fabs(expected_at(&s, i) - wanted) < 1e-6);
    }
    solved_release(&s);
}
END_TEST

START_TEST(a_row_that_is_wholly_masked_is_open)
{
    solved s;
    solve(&s, NULL, "softmax src=2x1 mask=2x1");
    set_input(&s, s.c.mask, 0, -INFINITY);
    solve_again(&s);
    ck_assert(accepts(&s, 0, 0) && accepts(&s, 0, NAN) && accepts(&s, 0, 1));
    ck_assert(!accepts(&s, 1, 0));
    solved_release(&s);
}
END_TEST

START_TEST(every_fill_masks_a_leading_block_and_leaves_each_row_a_score)
{
    static const char *const fills[] = {"uniform", "exact", "wide", "special", "same_sign"};
    opc_model relaxed = opc_profile_model(OPC_RELAXED);
    for (int i = 0; i < 2 * OPC_COUNT(fills); i++) {
        opc_case c;
        opc_inputs inputs;
        opc_test_case(&c, "softmax src=2x130x40 axis=1 mask=130x40 fill=%s", fills[i / 2]);
        ck_assert_ok(opc_inputs_make_for(&c, NULL, i % 2 ? &relaxed : &(opc_model){0}, &inputs));
        const float *mask = inputs.data[c.mask], hidden = i % 2 ? -65504 : -INFINITY;
        for (int row = 0; row < 40; row++) {
            int first = 0;
            while (first < 130 && mask[first * 40 + row] == hidden)
                first++;
            ck_assert(first < 130 && (row > 0 || first >= 64));
        }
        opc_inputs_release(&inputs);
    }
}
END_TEST

/* Each score is a new maximum, and every rescaling errs the same way by all that exp may. */
START_TEST(an_online_sum_of_rising_scores_passes_at_its_worst)
{
    enum { N = 1000 };
    solved s;
    solve(&s, NULL, "softmax src=%d", N);
    for (int i = 0; i < N; i++)
        set_input(&s, 0, i, i * 0x1p-10);
    solve_again(&s);
    for (int side = -1; side <= 1; side += 2) {
        float sum = 1, rescale = furthest(expl(-0x1p-10L), 3, side);
        for (int i = 1; i < N; i++)
            sum = sum * rescale + 1;
        ck_assert_double_gt(fabs(1 / sum / expected_at(&s, N - 1) - 1), 500 * 0x1p-24);
        ck_assert(accepts(&s, N - 1, 1 / sum));
    }
    ck_assert(!accepts(&s, N - 1, 1.001 * expected_at(&s, N - 1)));
    solved_release(&s);
}
END_TEST

START_TEST(an_exact_row_shows_one_lost_term)
{
    static const char *const lines[] = {"src=128256", "src=50000 log=1 scale=0.3 mask=50000",
                                        "src=20000 accumulate=f16"};
    solved s;
    solve(&s, &(opc_model){.flushes = true}, "softmax %s fill=exact", lines[_i]);
    int64_t last = outputs_of(&s) - 1;
    bool log = opc_softmax_of(&s.c)->log;
    double y = expected_at(&s, last), terms = rint(log ? exp(-y) : 1 / y);
    ck_assert(!accepts(&s, last, log ? y - log1p(-1 / terms) : 1 / (terms - 1)));
    solved_release(&s);
}
END_TEST

START_TEST(long_rows_agree_on_every_tier)
{
    opc_case c;
    opc_test_case(&c,
                  "softmax src=3x1100x23 axis=1 mask=1100x1 scale=3 fill=wide post=add:channel");
    check_tiers(&c, (opc_model){0}, 3);
}
END_TEST

START_TEST(bad_keys_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("softmax src=4x5 axis=2", &c),
                      "softmax: axis=2, but src=4x5 has axes 0 to 1");
    ck_assert_refused(opc_case_read("softmax src=4x5 mask=4", &c),
                      "softmax: mask=4 does not broadcast to src=4x5");
    ck_assert_refused(opc_case_read("softmax src=5 mask=1x5", &c), "does not broadcast");
    ck_assert_refused(opc_case_read("softmax src=5 type=s8", &c), "only f32, f16, bf16");
    opc_test_case(&c, "softmax src=4x5 axis=1 scale=1.0 mask=none");
    ck_assert_str_eq(c.line, "softmax src=4x5");
}
END_TEST

OPC_TESTS(softmax)
{
    tcase_add_loop_test(tests, small_rows_have_their_values_and_refuse_others, 0, OPC_COUNT(rows));
    tcase_add_test(tests, a_row_that_is_wholly_masked_is_open);
    tcase_add_test(tests, every_fill_masks_a_leading_block_and_leaves_each_row_a_score);
    tcase_add_test(tests, an_online_sum_of_rising_scores_passes_at_its_worst);
    tcase_add_loop_test(tests, an_exact_row_shows_one_lost_term, 0, 3);
    tcase_add_test(tests, long_rows_agree_on_every_tier);
    tcase_add_test(tests, bad_keys_are_refused);
}
