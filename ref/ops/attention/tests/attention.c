#include "ref/ops/attention/attention.h"

#include "ref/core/judge.h"
#include "ref/tests/device.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

START_TEST(neighbouring_heads_share_a_key_head)
{
    solved s;
    solve(&s, NULL, "attention query=1x4x1x1 key=1x2x1x1 value=1x2x1x1");
    for (int h = 0; h < 4; h++)
        ck_assert_double_eq(expected_at(&s, h), input_at(&s, OPC_ATTENTION_VALUE, h / 2));
    solved_release(&s);
}
END_TEST

/* With the default scale of 1/2, the scores are 2 and 2 + ln 3. The masked value does not count. */
START_TEST(the_mask_is_added_after_the_scale)
{
    solved s;
    solve(&s, NULL, "attention query=1x1x1x4 key=1x1x3x4 value=1x1x3x1 mask=3");
    for (int i = 0; i < 12; i++) {
        set_input(&s, OPC_ATTENTION_QUERY, i % 4, 1);
        set_input(&s, OPC_ATTENTION_KEY, i, 1);
        set_input(&s, OPC_ATTENTION_VALUE, i % 3, (double[]){NAN, 4, 8}[i % 3]);
        set_input(&s, s.c.mask, i % 3, (double[]){-INFINITY, 0, log(3)}[i % 3]);
    }
    solve_again(&s);
    ck_assert_double_eq_tol(expected_at(&s, 0), 7, 1e-6);
    /* A kernel may multiply that NaN by its weight of 0. */
    ck_assert(opc_accepts(s.result, 0, opc_encode(OPC_F32, NAN)));
    set_input(&s, OPC_ATTENTION_VALUE, 0, 100);
    solve_again(&s);
    ck_assert(!opc_accepts(s.result, 0, opc_encode(OPC_F32, 7.001)));
    solved_release(&s);
}
END_TEST

START_TEST(a_causal_mask_leaves_every_query_a_key)
{
    static const char *const masks[] = {"40", "17x40", "2x1x1x40", "3x17x1"};
    for (int seed = 0; seed < 8; seed++) {
        solved s;
        solve(&s, NULL,
              "attention query=2x3x17x2 key=2x1x40x2 value=2x1x40x1 causal=1 mask=%s seed=%d",
              masks[_i], seed);
        opc_verdict verdict;
        opc_judge_dense(s.result, s.result->expected, &verdict);
        ck_assert_int_eq(verdict.open, 0);
        solved_release(&s);
    }
}
END_TEST

/* The values are exact in TF32 here, so only the scores can show it. */
START_TEST(cut_queries_and_keys_pass_only_with_their_key)
{
    solved s;
    solve(&s, NULL, "attention query=1x8x1x128 key=1x2x2000x128 value=1x2x2000x2 fill=sparse %s",
          _i ? "precision=tf32" : "");
    for (int i = 0; i < 8000; i++)
        set_input(&s, OPC_ATTENTION_VALUE, i, input_at(&s, OPC_ATTENTION_VALUE, i) > 0.75);
    solve_again(&s);
    opc_case cutting = s.c;
    cutting.precision = OPC_PRECISION_TF32;
    solved cut;
    solve(&cut, NULL, "attention query=1x8x1x128 key=1x2x2000x128 value=1x2x2000x2");
    for (int input = 0; input <= OPC_ATTENTION_VALUE; input++)
        for (int64_t i = 0; i < opc_elements(&s.c.input[input].shape); i++)
            set_input(&cut, input, i,
                      cut_factor(&(device){0}, &cutting, (float)input_at(&s, input, i)));
    solve_again(&cut);
    opc_verdict verdict;
    opc_judge_dense(s.result, cut.result->expected, &verdict);
    ck_assert_int_eq(verdict.fault, _i ? OPC_NO_FAULT : OPC_WRONG_VALUE);
    solved_release(&s);
    solved_release(&cut);
}
END_TEST

START_TEST(dividing_first_passes_long_exact_rows)
{
    int keys = 1000 + 1692 * _i;
    solved s;
    solve(&s, NULL, "attention query=1x1x1x1 key=1x1x%dx1 value=1x1x%dx4 fill=exact", keys, keys);
    for (int e = 0; e < 4; e++) {
        float sum = 0;
        for (int i = 0; i < keys; i++)
            sum += 1.0f / (float)keys * (float)input_at(&s, OPC_ATTENTION_VALUE, 4 * i + e);
        ck_assert(opc_accepts(s.result, e, opc_encode(OPC_F32, sum)));
    }
    solved_release(&s);
}
END_TEST

START_TEST(many_bundles_agree_on_every_tier)
{
    opc_case c;
    opc_test_case(&c, "attention query=2x6x11x19 key=2x2x530x19 value=2x2x530x21 causal=1 "
                      "mask=6x1x530 fill=special");
    check_tiers(&c, (opc_model){0}, 3);
}
END_TEST

static const struct {
    const char *keys, *message;
} refused[] = {
    {"query=2x3x4 key=1x1x5x4 value=1x1x5x4", "attention: query=2x3x4 must have four axes"},
    {"query=1x1x3x4 key=1x1x5x8 value=1x1x5x4", "key=1x1x5x8 must have the first and last sizes"},
    {"query=1x1x3x4 key=1x1x5x4 value=1x1x6x4", "value=1x1x6x4 must have the first three sizes"},
    {"query=1x3x3x4 key=1x2x5x4 value=1x2x5x4", "the 2 heads of key=1x2x5x4 do not divide the 3"},
    {"query=1x1x6x4 key=1x1x5x4 value=1x1x5x4 causal=1", "at least as many keys as queries"},
    {"query=1x1x3x4 key=1x1x5x4 value=1x1x5x4 mask=5x3", "B x H x T x S = 1x1x3x5"},
    {"query=1x1x3x4 key=1x1x5x4 value=1x1x5x4 layout=c16", "only plain"},
    {"query=1x1x99999999x1 key=1x1x99999999x1 value=1x1x99999999x1", "limit of 2^48"},
};

START_TEST(bad_shapes_are_refused)
{
    char line[128];
    opc_text text = opc_text_over(line, sizeof line);
    opc_text_add(&text, "attention %s", refused[_i].keys);
    opc_case c;
    ck_assert_refused(opc_case_read(line, &c), refused[_i].message);
}
END_TEST

OPC_TESTS(attention)
{
    tcase_add_test(tests, neighbouring_heads_share_a_key_head);
    tcase_add_test(tests, the_mask_is_added_after_the_scale);
    tcase_add_loop_test(tests, a_causal_mask_leaves_every_query_a_key, 0, 4);
    tcase_add_loop_test(tests, cut_queries_and_keys_pass_only_with_their_key, 0, 2);
    tcase_add_loop_test(tests, dividing_first_passes_long_exact_rows, 0, 10);
    tcase_add_test(tests, many_bundles_agree_on_every_tier);
    tcase_add_loop_test(tests, bad_shapes_are_refused, 0, OPC_COUNT(refused));
}
