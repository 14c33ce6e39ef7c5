#include <stdio.h>

#include "ref/core/judge.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"

static const struct {
    const char *keys;
    float src[3], expected[4];
} windows[] = {
    {"mode=max", {-3, -5, -1}, {-3, -3, -1, -1}},
    {"mode=max", {-INFINITY, -INFINITY, 1}, {-INFINITY, -INFINITY, 1, 1}},
    {"mode=mean", {2, 4, 8}, {2, 3, 6, 8}},
    {"mode=mean count_pad=1", {2, 4, 8}, {1, 3, 6, 4}},
    {"mode=max", {1, NAN, 2}, {1, 1, 2, 2}},
    {"mode=max nan=propagate", {1, 2, NAN}, {1, 2, NAN, NAN}},
};

START_TEST(padding_and_nans_count_as_the_keys_say)
{
    solved s;
    solve(&s, NULL, "pool src=1x1x3 kernel=2 pad=1 %s", windows[_i].keys);
    for (int i = 0; i < 3; i++)
        set_input(&s, 0, i, windows[_i].src[i]);
    solve_again(&s);
    ck_assert_mem_eq(s.result->expected, windows[_i].expected, sizeof windows[_i].expected);
    for (int i = 0; i < 4; i++)
        ck_assert(!opc_accepts(s.result, i, opc_encode(OPC_F32, 0)));
    solved_release(&s);
}
END_TEST

START_TEST(a_window_of_nothing_but_nan_is_open)
{
    solved s;
    solve(&s, NULL, "pool src=1x1x1 kernel=2 pad=1");
    set_input(&s, 0, 0, NAN);
    solve_again(&s);
    ck_assert(opc_accepts(s.result, 0, opc_encode(OPC_F32, -INFINITY)));
    ck_assert(opc_accepts(s.result, 0, opc_encode(OPC_F32, NAN)));
    solved_release(&s);
}
END_TEST

/* The sum of 70,000 magnitudes would hide hundreds of terms. */
START_TEST(a_long_window_of_whole_numbers_shows_one_more)
{
    solved s;
    solve(&s, NULL, "pool src=1x1x70000 mode=mean kernel=70000 fill=exact");
    ck_assert(!opc_accepts(s.result, 0, opc_encode(OPC_F32, expected_at(&s, 0) + 1.0 / 70000)));
    solved_release(&s);
}
END_TEST

START_TEST(a_mean_of_1024_terms_shows_an_error_of_a_thousandth)
{
    solved s;
    solve(&s, NULL, "pool src=1x8x32x32 mode=mean kernel=32 seed=%d", _i);
    int largest = 0;
    for (int i = 1; i < 8; i++)
        largest = fabs(expected_at(&s, i)) > fabs(expected_at(&s, largest)) ? i : largest;
    ck_assert(
        !opc_accepts(s.result, largest, opc_encode(OPC_F32, expected_at(&s, largest) * 1.001)));
    solved_release(&s);
}
END_TEST

static bool has_empty_window(int size, int kernel, int stride, int dilation, int pad, int pad_end)
{
    for (int start = -pad; start + (kernel - 1) * dilation < size + pad_end; start += stride) {
        int inside = 0;
        for (int x = start; x < start + kernel * dilation; x += dilation)
            inside += x >= 0 && x < size;
        if (!inside)
            return true;
    }
    return false;
}

START_TEST(exactly_the_cases_with_a_window_in_the_padding_are_refused)
{
    dice d = {.seed = 1};
    for (int i = 0; i < 3000; i++) {
        int size = roll(&d, 1, 4), kernel = roll(&d, 1, 4), stride = roll(&d, 1, 5);
        int dilation = roll(&d, 1, 6), pad = roll(&d, 0, 14), pad_end = roll(&d, 0, 14);
        char line[128];
        snprintf(line, sizeof line,
                 "pool src=1x1x%d kernel=%d stride=%d dilation=%d pad=%d pad_end=%d", size, kernel,
                 stride, dilation, pad, pad_end);
        opc_case c;
        bool refused = opc_case_read(line, &c) != OPC_OK && strstr(opc_error(), "wholly in the");
        if (refused != has_empty_window(size, kernel, stride, dilation, pad, pad_end))
            ck_abort_msg("%s", line);
    }
}
END_TEST

START_TEST(bad_windows_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("pool src=4x4 kernel=2", &c),
                      "pool: src=4x4 must be N x C and");
    ck_assert_refused(opc_case_read("pool src=1x1x4", &c), "kernel= is missing");
    ck_assert_refused(opc_case_read("pool src=1x1x4 kernel=2x2", &c), "kernel=2x2 has 2 numbers");
    ck_assert_refused(opc_case_read("pool src=1x1x4 kernel=5", &c), "larger than the padded input");
    ck_assert_refused(opc_case_read("pool src=1x1x4x4x4 kernel=2000000000", &c), "2^48 taps");
    ck_assert_refused(opc_case_read("pool src=1x1x4 kernel=2 accumulate=f16", &c), "mode=max");
}
END_TEST

OPC_TESTS(pool)
{
    tcase_add_loop_test(tests, padding_and_nans_count_as_the_keys_say, 0, OPC_COUNT(windows));
    tcase_add_test(tests, a_window_of_nothing_but_nan_is_open);
    tcase_add_test(tests, a_long_window_of_whole_numbers_shows_one_more);
    tcase_add_loop_test(tests, a_mean_of_1024_terms_shows_an_error_of_a_thousandth, 0, 8);
    tcase_add_test(tests, exactly_the_cases_with_a_window_in_the_padding_are_refused);
    tcase_add_test(tests, bad_windows_are_refused);
}
