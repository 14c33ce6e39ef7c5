#include "ref/core/judge.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

static const struct {
    const char *keys;
    double src[4], expected, also, never; /* a second right answer, and a wrong one */
} rows[] = {
    {"mode=sum", {1, 2, 3, -8}, -2, -2, -2.000001},
    {"mode=mean type=s8 dst_type=f32", {1, 2, 3, 127}, 33.25, 33.25, 33},
    {"mode=prod", {-3, 0.5, 2, 7}, -21, -21, 21},
    {"mode=sum type=s32", {INT32_MAX, 1, 0, 0}, INT32_MIN, INT32_MIN, INT32_MAX},
    {"mode=prod type=s32", {65537, 65537, -1, 1}, -131073, -131073, INT32_MIN},
    {"mode=max", {-3, -1, NAN, -2}, -1, -1, NAN},
    {"mode=min nan=propagate", {3, 1, NAN, 2}, NAN, NAN, 1},
    {"mode=min nan=either", {3, 1, NAN, 2}, NAN, 1, 2},
    {"mode=argmax", {1, 5, 5, NAN}, 1, 1, 2},
    {"mode=argmin", {1, 0.0, -0.0, 0.0}, 1, 1, 2},
    {"mode=argmax", {NAN, -INFINITY, -INFINITY, NAN}, 1, 1, 0},
    {"mode=argmax nan=propagate", {9, NAN, NAN, 1}, 1, 1, 0},
    {"mode=argmin nan=either type=f16", {9, NAN, 0, 1}, 1, 2, 3},
    {"mode=argmin type=u8", {200, 130, 7, 7}, 2, 2, 1},
};

START_TEST(small_rows_have_their_values_and_refuse_others)
{
    solved s;
    solve(&s, NULL, "reduction src=4 axes=0 %s", rows[_i].keys);
    for (int i = 0; i < 4; i++)
        set_input(&s, 0, i, rows[_i].src[i]);
    solve_again(&s);
    opc_type type = s.c.dst_type;
    ck_assert_uint_eq(opc_load_bits(type, s.result->expected, 0),
                      opc_encode(type, rows[_i].expected));
    ck_assert(opc_accepts(s.result, 0, opc_encode(type, rows[_i].also)));
    ck_assert(!opc_accepts(s.result, 0, opc_encode(type, rows[_i].never)));
    solved_release(&s);
}
END_TEST

START_TEST(a_row_of_nothing_but_nan_is_open)
{
    solved s;
    solve(&s, NULL, "reduction src=1 axes=0 mode=%s", _i ? "argmax" : "min");
    set_input(&s, 0, 0, NAN);
    solve_again(&s);
    ck_assert(opc_accepts(s.result, 0, opc_encode(s.c.dst_type, -1)));
    solved_release(&s);
}
END_TEST

START_TEST(axes_with_a_gap_make_one_row)
{
    solved s;
    solve(&s, NULL, "reduction src=2x2x2 axes=2,0");
    ck_assert_str_eq(s.c.line, "reduction src=2x2x2 axes=0,2 mode=sum");
    for (int i = 0; i < 8; i++)
        set_input(&s, 0, i, 1 << i);
    solve_again(&s);
    ck_assert(opc_same_shape(&s.c.dst.shape, &(opc_shape){3, {1, 2, 1}}));
    ck_assert_mem_eq(s.result->expected, ((float[]){0x33, 0xcc}), 2 * sizeof(float));
    solved_release(&s);
}
END_TEST

START_TEST(a_long_mean_of_whole_numbers_shows_one_more)
{
    solved s;
    solve(&s, NULL, "reduction src=70000 axes=0 mode=mean fill=exact");
    ck_assert(!opc_accepts(s.result, 0, opc_encode(OPC_F32, expected_at(&s, 0) + 1.0 / 70000)));
    solved_release(&s);
}
END_TEST

START_TEST(long_rows_agree_on_every_tier)
{
    static const char *const keys[] = {"mode=sum", "mode=prod", "mode=argmin fill=exact",
                                       "mode=sum type=s32", "mode=max fill=special"};
    opc_case c;
    opc_test_case(&c, "reduction src=2x5003x7 axes=1 %s", keys[_i]);
    check_tiers(&c, (opc_model){0}, 1);
}
END_TEST

START_TEST(bad_keys_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("reduction src=4x5", &c), "reduction: axes= is missing");
    ck_assert_refused(opc_case_read("reduction src=4x5 axes=2", &c), "src has axes 0 to 1");
    ck_assert_refused(opc_case_read("reduction src=4x5 axes=1,1", &c), "axes holds 1 twice");
    ck_assert_refused(opc_case_read("reduction src=4x5 axes=0,1 mode=argmax", &c),
                      "mode=argmax takes one axis");
    ck_assert_refused(opc_case_read("reduction src=4 axes=0 mode=argmin dst_type=u8", &c),
                      "gives s32 indices, and not dst_type=u8");
    ck_assert_refused(opc_case_read("reduction src=3000000000 axes=0 mode=argmin", &c),
                      "s32 index");
    ck_assert_refused(opc_case_read("reduction src=4 axes=0 mode=prod accumulate=f16", &c),
                      "mode=prod has none");
}
END_TEST

OPC_TESTS(reduction)
{
    tcase_add_loop_test(tests, small_rows_have_their_values_and_refuse_others, 0, OPC_COUNT(rows));
    tcase_add_loop_test(tests, a_row_of_nothing_but_nan_is_open, 0, 2);
    tcase_add_test(tests, axes_with_a_gap_make_one_row);
    tcase_add_test(tests, a_long_mean_of_whole_numbers_shows_one_more);
    tcase_add_loop_test(tests, long_rows_agree_on_every_tier, 0, 5);
    tcase_add_test(tests, bad_keys_are_refused);
}
