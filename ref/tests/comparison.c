/* The comparison, given wrong answers. */
#include "ref/core/judge.h"
#include "ref/core/layout.h"
#include "ref/core/poison.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* The verdict on the expected output with one element replaced. */
static opc_verdict with_element(const solved *s, int64_t index, uint32_t bits)
{
    void *output = opc_guarded_alloc(opc_bytes(&s->c.dst));
    memcpy(output, s->result->expected, opc_bytes(&s->c.dst));
    opc_store_bits(s->c.dst_type, output, index, bits);
    opc_verdict verdict;
    opc_judge_dense(s->result, output, &verdict);
    opc_guarded_free(output);
    ck_assert_int_eq(verdict.wrong, !opc_accepts(s->result, index, bits));
    if (verdict.wrong)
        ck_assert(verdict.fault && verdict.budget > 1 && verdict.index[0] == index);
    else
        ck_assert(!verdict.fault && verdict.budget <= 1);
    return verdict;
}

static bool accepts(const solved *s, int64_t index, double value)
{
    return !with_element(s, index, opc_encode(s->c.dst_type, value)).wrong;
}

START_TEST(each_end_passes_and_one_step_outside_fails)
{
    static const char *const lines[] = {"conv src=1x3000x37 weights=1x3000x1",
                                        "convert src=37 post=scale:100"};
    opc_type type = (opc_type)(_i / 2);
    solved s;
    solve(&s, NULL, "%s dst_type=%s", lines[_i % 2], opc_types[type].name);
    int ranges = 0;
    for (int64_t i = 0; i < outputs_of(&s); i++) {
        uint32_t lo = opc_load_bits(type, s.result->lo, i),
                 hi = opc_load_bits(type, s.result->hi, i);
        uint32_t below = opc_step(type, lo, -1), above = opc_step(type, hi, 1);
        ck_assert(!with_element(&s, i, lo).wrong && !with_element(&s, i, hi).wrong);
        ck_assert(below == lo || with_element(&s, i, below).wrong);
        ck_assert(above == hi || with_element(&s, i, above).wrong);
        ranges += lo != hi;
    }
    ck_assert_int_eq(ranges > 0, _i % 2 == 0);
    solved_release(&s);
}
END_TEST

START_TEST(nan_inf_and_numbers_do_not_stand_for_each_other)
{
    opc_type type = (opc_type)(_i / 2);
    const double values[] = {NAN, INFINITY, -INFINITY, opc_types[type].max, opc_types[type].min,
                             0,   1};
    solved s;
    solve(&s, NULL, "convert src=70 type=%s post=%s", opc_types[type].name,
          _i % 2 ? "scale:1" : "none");
    for (int i = 0; i < 70; i++)
        set_input(&s, 0, i, values[i % 7]);
    solve_again(&s);
    for (int i = 0; i < 70; i++)
        for (int actual = 0; actual < 7; actual++)
            ck_assert_int_eq(accepts(&s, i, values[actual]), actual == i % 7);
    uint32_t another_nan = type == OPC_F32 ? 0xff800001 : 0xff81;
    ck_assert(!with_element(&s, 0, another_nan).wrong);
    ck_assert(with_element(&s, 6, another_nan).wrong);
    /* Only a copy must keep the sign of a zero. */
    ck_assert_int_eq(accepts(&s, 5, -0.0), _i % 2);
    solved_release(&s);
}
END_TEST

START_TEST(an_interval_that_ends_at_inf_still_refuses_nan)
{
    solved s;
    solve(&s, NULL, "convert src=1 post=div:full");
    set_input(&s, 0, 0, opc_types[OPC_F32].max);
    set_input(&s, 1, 0, 1);
    solve_again(&s);
    ck_assert(accepts(&s, 0, INFINITY) && !accepts(&s, 0, NAN) && !accepts(&s, 0, -INFINITY));
    solved_release(&s);
}
END_TEST

START_TEST(an_open_element_accepts_anything_and_is_counted)
{
    solved s;
    solve(&s, NULL, "conv src=1x2x3 weights=1x2x1 dst_type=%s", opc_types[_i].name);
    for (int i = 0; i < 2; i++) {
        set_input(&s, 0, 1 + 3 * i, i ? -3e38 : 3e38);
        set_input(&s, 1, i, 2);
    }
    solve_again(&s);
    for (uint32_t byte = 0; byte < 256; byte += 51) {
        opc_verdict verdict =
            with_element(&s, 1, byte * 0x01010101u >> (32 - 8 * opc_types[_i].size));
        ck_assert(verdict.open == 1 && !verdict.wrong);
    }
    solved_release(&s);
}
END_TEST

START_TEST(a_wrong_element_is_found_anywhere_in_a_large_output)
{
    static const int64_t places[] = {0, 8191, 8192, 150001, 300006};
    solved s;
    solve(&s, NULL, "convert src=300007 type=%s", opc_types[_i].name);
    for (int i = 0; i < OPC_COUNT(places); i++) {
        uint32_t bits = opc_load_bits(s.c.dst_type, s.result->expected, places[i]) ^ 1;
        opc_verdict verdict = with_element(&s, places[i], bits);
        ck_assert(verdict.wrong == 1 && verdict.max_ulp == 1);
    }
    solved_release(&s);
}
END_TEST

START_TEST(the_budget_is_the_error_over_the_allowed_error)
{
    solved s;
    solve(&s, NULL, "convert src=1 post=sin");
    set_input(&s, 0, 0, 0.75);
    solve_again(&s);
    uint32_t expected = opc_load_bits(OPC_F32, s.result->expected, 0);
    double allowed = opc_load_bits(OPC_F32, s.result->hi, 0) - expected;
    opc_verdict verdict = with_element(&s, 0, expected + 2);
    ck_assert(verdict.max_ulp == 2 && verdict.budget == 2 / allowed);
    solved_release(&s);
}
END_TEST

static void require_unwritten_fails(const solved *s)
{
    size_t bytes = opc_packed_size(&s->c.dst);
    void *packed = opc_guarded_alloc(bytes), *dense = opc_guarded_alloc(opc_bytes(&s->c.dst));
    ck_assert_ok(opc_initial_output(s->result, packed));
    opc_gather(&s->c.dst, packed, dense);
    opc_verdict verdict;
    ck_assert_ok(opc_judge_packed(s->result, packed, dense, &verdict));
    ck_assert_msg(verdict.wrong + verdict.open == outputs_of(s), "%s", s->c.line);
    ck_assert_msg(!verdict.wrong || verdict.fault == OPC_NEVER_WRITTEN, "%s", s->c.line);
    opc_guarded_free(packed);
    opc_guarded_free(dense);
}

START_TEST(no_element_passes_unwritten)
{
    static const char *const lines[] = {
        "convert src=256 type=s8 fill=sweep",
        "convert src=2x128 type=u8 layout=c16 fill=sweep",
        "convert src=65536 type=f16 fill=sweep",
        "convert src=65536 type=bf16 fill=sweep",
        "convert src=9 fill=sweep seed=0xfdfdfdfa",
        "convert src=9 type=s32 fill=sweep seed=0xa5a5a5a0",
        "conv src=1x4000x20 weights=1x4000x1 dst_type=s8 post=scale:1e4,sin,scale:100",
    };
    solved s;
    solve(&s, NULL, "%s", lines[_i]);
    require_unwritten_fails(&s);
    solved_release(&s);
}
END_TEST

START_TEST(nor_in_random_cases)
{
    dice d = {.seed = 3};
    for (int round = 0; round < 500; round++) {
        char buffer[OPC_MAX_LINE];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_op(&d, round % OPC_OPS, &line);
        draw_values(&d, &line);
        draw_layouts(&d, &line);
        solved s;
        solve(&s, NULL, "%s", buffer);
        if (s.c.prior < 0)
            require_unwritten_fails(&s);
        solved_release(&s);
    }
}
END_TEST

START_TEST(a_sum_step_starts_from_its_operand)
{
    solved s;
    solve(&s, NULL, "convert src=40 post=sum:1");
    float output[40];
    ck_assert_ok(opc_prepare_output(s.result, output, sizeof output));
    ck_assert_mem_eq(output, s.inputs.data[1], sizeof output);
    ck_assert_refused(opc_judge(s.result, output, sizeof output), "never written: 40 of 40");
    solved_release(&s);
}
END_TEST

START_TEST(any_changed_byte_of_a_packed_output_is_named)
{
    static const char *const layouts[] = {"plain", "channels_last", "c16", "n4c32"};
    solved s;
    solve(&s, NULL, "convert src=3x5x1x2 type=s8 layout=%s dst_halo=1x0", layouts[_i]);
    size_t bytes = opc_packed_size(&s.c.dst);
    uint8_t *packed = opc_guarded_alloc(bytes);
    ck_assert_ok(opc_pack(&s.c, OPC_DST, s.result->expected, packed));
    ck_assert_ok(opc_judge(s.result, packed, bytes));
    size_t values = 0, halo = 0, spare = 0;
    for (size_t i = 0; i < bytes; i++) {
        packed[i] ^= 0x80;
        ck_assert_int_eq(opc_judge(s.result, packed, bytes), OPC_WRONG);
        values += strstr(opc_error(), ": 1 of 30 elements are wrong\n") != NULL;
        halo += strstr(opc_error(), "dirty padding: the halo") != NULL;
        spare += strstr(opc_error(), "dirty padding: a spare lane") != NULL;
        packed[i] ^= 0x80;
    }
    ck_assert(values == 30 && halo == bytes / 3 * 2 && spare == bytes / 3 - 30);
    opc_guarded_free(packed);
    solved_release(&s);
}
END_TEST

START_TEST(a_verdict_says_where_and_what)
{
    solved s;
    solve(&s, NULL, "convert src=2x3 type=s8 fill=sweep seed=10");
    opc_verdict verdict = with_element(&s, 5, 0xff);
    ck_assert(verdict.map_width == 3 && verdict.map_height == 2);
    ck_assert(verdict.map[0] == 0 && verdict.map[1] == 4);
    opc_verdict_add(&verdict, OPC_OUT_OF_BOUNDS, "a guard changed");
    opc_verdict_add(&verdict, OPC_DIRTY_PADDING, "a lesser fault");
    char buffer[256];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add_verdict(&text, s.result, &verdict);
    ck_assert_str_eq(buffer, "out of bounds: 1 of 6 elements are wrong; a guard changed\n"
                             "[1, 2] expected 15, interval [15, 15], actual -1");
    solved_release(&s);
}
END_TEST

static const struct {
    const char *line;
    double input;
    opc_model model;
    bool free; /* the expected -0 may be +0 */
} zeros[] = {
    {"convert src=1 post=round", -0.25, {0}, false},
    {"convert src=1 post=round round=away type=f16", -0.25, {.flushes = true}, false},
    {"convert src=1 post=round", -0.25, {.first_rules = true}, true},
    {"convert src=1 post=round", -0.25, {.relaxed = true}, true},
    {"convert src=1 post=scale:1,round", -0.25, {0}, true},
    {"convert src=1 post=round", -0x1p-130, {.flushes = true}, true},
    {"convert src=1 dst_type=f16", -0x1p-130, {0}, false},
    {"convert src=1 dst_type=f16", -0x1p-130, {.flushes = true}, true},
    {"convert src=1 dst_type=f16", -0x1p-100, {.flushes = true}, false},
    {"convert src=1 dst_type=f16", -0.0, {.flushes = true}, false},
};

START_TEST(a_zero_keeps_its_sign_unless_it_was_flushed)
{
    solved s;
    solve(&s, &zeros[_i].model, "%s", zeros[_i].line);
    set_input(&s, 0, 0, zeros[_i].input);
    solve_again(&s);
    ck_assert(accepts(&s, 0, -0.0));
    ck_assert_int_eq(accepts(&s, 0, 0), zeros[_i].free);
    solved_release(&s);
}
END_TEST

START_TEST(nan_says_what_a_maximum_makes_of_one)
{
    static const char *const lines[] = {"convert src=1 post=relu", "eltwise src=1,1 mode=max"};
    static const char *const readings[] = {"ignore", "propagate", "either"};
    solved s;
    solve(&s, NULL, "%s nan=%s", lines[_i / 3], readings[_i % 3]);
    set_input(&s, s.c.inputs - 1, 0, 0);
    set_input(&s, 0, 0, NAN);
    solve_again(&s);
    ck_assert_int_eq(accepts(&s, 0, 0), s.c.nan != OPC_NAN_PROPAGATE);
    ck_assert_int_eq(accepts(&s, 0, NAN), s.c.nan != OPC_NAN_IGNORE);
    ck_assert(!accepts(&s, 0, 1));
    solved_release(&s);
}
END_TEST

START_TEST(weak_cases_are_recognised)
{
    static const char *const lines[] = {
        "convert src=99",
        "convert src=99 post=scale:0",
        "convert src=99 dst_type=s8 post=scale:1e6",
        "convert src=99 post=linear:1:-2,sqrt",
    };
    solved s;
    solve(&s, NULL, "%s", lines[_i]);
    ck_assert_int_eq(opc_result_is_weak(s.result), _i > 0);
    solved_release(&s);
}
END_TEST

OPC_TESTS(comparison)
{
    tcase_add_loop_test(tests, each_end_passes_and_one_step_outside_fails, 0, 2 * OPC_TYPES);
    tcase_add_loop_test(tests, nan_inf_and_numbers_do_not_stand_for_each_other, 0, 6);
    tcase_add_test(tests, an_interval_that_ends_at_inf_still_refuses_nan);
    tcase_add_loop_test(tests, an_open_element_accepts_anything_and_is_counted, 0, OPC_TYPES);
    tcase_add_loop_test(tests, a_wrong_element_is_found_anywhere_in_a_large_output, 0, OPC_TYPES);
    tcase_add_test(tests, the_budget_is_the_error_over_the_allowed_error);
    tcase_add_loop_test(tests, no_element_passes_unwritten, 0, 7);
    tcase_add_test(tests, nor_in_random_cases);
    tcase_add_test(tests, a_sum_step_starts_from_its_operand);
    tcase_add_loop_test(tests, any_changed_byte_of_a_packed_output_is_named, 0, 4);
    tcase_add_test(tests, a_verdict_says_where_and_what);
    tcase_add_loop_test(tests, a_zero_keeps_its_sign_unless_it_was_flushed, 0, OPC_COUNT(zeros));
    tcase_add_loop_test(tests, nan_says_what_a_maximum_makes_of_one, 0, 6);
    tcase_add_loop_test(tests, weak_cases_are_recognised, 0, 4);
}
