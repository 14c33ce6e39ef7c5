#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* Both sources count up from 0. */
START_TEST(each_row_holds_a_run_of_each_source)
{
    solved s;
    solve(&s, NULL, "concat src=2x3,2x1 type=u8 fill=sweep");
    ck_assert_str_eq(opc_shape_text(&s.c.dst.shape).text, "2x4");
    ck_assert_mem_eq(s.result->expected, ((uint8_t[]){0, 1, 2, 0, 3, 4, 5, 1}), 8);
    solved_release(&s);
}
END_TEST

START_TEST(sources_that_do_not_fit_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("concat src=2x3", &c), "concat: src has 1 shape, but needs 2");
    ck_assert_refused(opc_case_read("concat src=2,3", &c), "axis=1, but src0=2 has axes 0 to 0");
    ck_assert_refused(opc_case_read("concat src=2x3,2x3,4x3", &c),
                      "src2=4x3 may differ from src0=2x3 only on axis=1");
    ck_assert_refused(opc_case_read("concat src=2x3,2x3x1", &c), "src1=2x3x1 may differ");
    ck_assert_refused(opc_case_read("concat src=1x281474976710656,1x1", &c), "limit of 2^48");
}
END_TEST

OPC_TESTS(concat)
{
    tcase_add_test(tests, each_row_holds_a_run_of_each_source);
    tcase_add_test(tests, sources_that_do_not_fit_are_refused);
}
