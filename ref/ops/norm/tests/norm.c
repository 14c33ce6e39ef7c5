#include "ref/core/judge.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

static bool accepts(const solved *s, int64_t index, double value)
{
    return opc_accepts(s->result, index, opc_encode(OPC_F32, value));
}

static const double source[] = {1, 3, 10, 30};

/* Each scale is its own number plus 1, and each shift is 10. */
static const struct {
    const char *keys;
    double expected[4];
} small[] = {
    {"src=2x2 eps=0", {-1, 1, -1, 1}},
    {"src=2x2 eps=3 affine=scale", {-0.5, 1, -0.98532928, 1.97065856}},
    {"src=1x2x2 mode=rms axis=1 eps=3.5 affine=both", {10.0625, 10.375, 11.875, 17.5}},
    {"src=1x4x1 mode=group groups=2 eps=0 affine=both", {9, 12, 7, 14}},
    {"src=1x2x2 mode=group groups=2 eps=0 affine=scale", {-1, 1, -2, 2}},
};

START_TEST(small_rows_have_their_values)
{
    solved s;
    solve(&s, NULL, "norm %s", small[_i].keys);
    for (int input = 0; input < s.c.inputs; input++)
        for (int i = 0; i < opc_elements(&s.c.input[input].shape); i++)
            set_input(&s, input, i, input == 0 ? source[i % 4] : input == 1 ? i + 1 : 10);
    solve_again(&s);
    for (int i = 0; i < 4; i++) {
        ck_assert_double_eq_tol(expected_at(&s, i), small[_i].expected[i], 1e-6);
        ck_assert(!accepts(&s, i, 1.001 * small[_i].expected[i]));
    }
    solved_release(&s);
}
END_TEST

START_TEST(the_mean_of_squares_passes_only_with_its_key)
{
    enum { N = 8 };
    solved s;
    solve(&s, NULL, "norm src=%d variance=%s", N, _i ? "one_pass" : "centred");
    float sum = 0, squares = 0, x = 0;
    for (int i = 0; i < N; i++) {
        set_input(&s, 0, i, x = 500.1f + (float)i * 0.1f);
        sum += x;
        squares += x * x;
    }
    solve_again(&s);
    float mean = sum / N;
    ck_assert_int_eq(accepts(&s, N - 1, (x - mean) / sqrtf(squares / N - mean * mean + 1e-5f)), _i);
    solved_release(&s);
}
END_TEST

START_TEST(a_row_without_variance_or_eps_is_open_and_a_nan_spreads)
{
    solved s;
    solve(&s, NULL, "norm src=3x2 eps=0");
    for (int i = 0; i < 6; i++)
        set_input(&s, 0, i, (double[]){5, 5, 1, NAN, 1, 2}[i]);
    solve_again(&s);
    ck_assert(accepts(&s, 0, 0) && accepts(&s, 0, NAN));
    ck_assert(accepts(&s, 2, NAN) && !accepts(&s, 2, 0));
    ck_assert(!accepts(&s, 4, NAN));
    solved_release(&s);
}
END_TEST

/* The last element is never zero, and a kernel leaves its square out. */
START_TEST(an_exact_row_shows_a_lost_square)
{
    static const char *const lines[] = {"src=100001 mode=rms", "src=40001", "src=1023",
                                        "src=4097 accumulate=f16"};
    solved s;
    solve(&s, NULL, "norm %s eps=0 fill=exact", lines[_i]);
    int64_t n = outputs_of(&s);
    double squares = 0;
    for (int64_t i = 0; i < n - 1; i++)
        squares += input_at(&s, 0, i) * input_at(&s, 0, i);
    ck_assert(!accepts(&s, n - 1, input_at(&s, 0, n - 1) / sqrt(squares / (double)n)));
    solved_release(&s);
}
END_TEST

START_TEST(a_sparse_row_is_sharp_at_any_length)
{
    solved s;
    solve(&s, NULL, "norm src=1x4x256x256 mode=%s fill=sparse", _i ? "group" : "rms axis=1");
    ck_assert(!accepts(&s, 0, 1.001 * expected_at(&s, 0)));
    solved_release(&s);
}
END_TEST

START_TEST(long_rows_agree_on_every_tier)
{
    opc_case c;
    opc_test_case(&c, "norm src=3x12x45x47 mode=group groups=4 affine=both type=f16 fill=special");
    check_tiers(&c, (opc_model){0}, 3);
}
END_TEST

START_TEST(bad_keys_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("norm src=2x7x3 mode=group groups=2", &c),
                      "norm: 7 channels do not divide into groups=2");
    ck_assert_refused(opc_case_read("norm src=8 mode=group", &c), "src=8 to be N x C");
    ck_assert_refused(opc_case_read("norm src=2x8 groups=2", &c), "groups=2 needs mode=group");
    ck_assert_refused(opc_case_read("norm src=2x8x3 mode=group axis=1", &c), "axis=1 is for");
    ck_assert_refused(opc_case_read("norm src=8 axis=1", &c), "has axes 0 to 0");
    ck_assert_refused(opc_case_read("norm src=8 eps=-1", &c), "eps=-1 must not be negative");
    opc_test_case(&c, "norm src=2x8 axis=1 eps=0.00001 variance=centered");
    ck_assert_str_eq(c.line, "norm src=2x8 mode=layer");
}
END_TEST

OPC_TESTS(norm)
{
    tcase_add_loop_test(tests, small_rows_have_their_values, 0, OPC_COUNT(small));
    tcase_add_loop_test(tests, the_mean_of_squares_passes_only_with_its_key, 0, 2);
    tcase_add_test(tests, a_row_without_variance_or_eps_is_open_and_a_nan_spreads);
    tcase_add_loop_test(tests, an_exact_row_shows_a_lost_square, 0, 4);
    tcase_add_loop_test(tests, a_sparse_row_is_sharp_at_any_length, 0, 2);
    tcase_add_test(tests, long_rows_agree_on_every_tier);
    tcase_add_test(tests, bad_keys_are_refused);
}
