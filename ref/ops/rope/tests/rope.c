#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* The row is 1 to 5, and its two pairs turn by (cos, sin) = (10, 100) and (1000, 10000). */
static const struct {
    const char *mode;
    float expected[5];
} turns[] = {
    {"halves", {10 - 300, 2000 - 40000, 100 + 30, 20000 + 4000, 5}},
    {"pairs", {10 - 200, 100 + 20, 3000 - 40000, 30000 + 4000, 5}},
};

START_TEST(the_mode_names_the_pairs_and_whole_numbers_have_one_answer)
{
    solved s;
    solve(&s, NULL, "rope src=1x5 dims=4 mode=%s", turns[_i].mode);
    for (int i = 0; i < 5; i++)
        set_input(&s, 0, i, i + 1);
    for (int i = 0; i < 4; i++)
        set_input(&s, 1 + i % 2, i / 2, pow(10, i + 1));
    solve_again(&s);
    ck_assert_mem_eq(s.result->expected, turns[_i].expected, sizeof turns[_i].expected);
    ck_assert(opc_result_is_exact(s.result));
    solved_release(&s);
}
END_TEST

START_TEST(bad_rows_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("rope src=8", &c), "rope: src=8 must end in two axes");
    ck_assert_refused(opc_case_read("rope src=2x7", &c), "dims=7 must be even");
    ck_assert_refused(opc_case_read("rope src=2x6 dims=8", &c), "at most the last size of src=2x6");
    ck_assert_refused(opc_case_read("rope src=2x6 type=s8", &c), "type=s8 is not taken");
    opc_test_case(&c, "rope src=2x6 dims=6");
    ck_assert_str_eq(c.line, "rope src=2x6 mode=halves");
}
END_TEST

OPC_TESTS(rope)
{
    tcase_add_loop_test(tests, the_mode_names_the_pairs_and_whole_numbers_have_one_answer, 0,
                        OPC_COUNT(turns));
    tcase_add_test(tests, bad_rows_are_refused);
}
