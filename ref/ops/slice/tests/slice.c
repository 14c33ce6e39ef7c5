#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* With a = numpy.arange(12).reshape(3, 4) + 1, numpy.pad(a, ((0, 0), (1, 2)))[::-2, ::2]. */
START_TEST(one_case_flips_strides_and_pads)
{
    solved s;
    solve(&s, NULL, "slice src=3x4 dst=2x4 start=2,-1 step=-2,2 type=u8 fill=sweep seed=1");
    ck_assert_mem_eq(s.result->expected, ((uint8_t[]){0, 10, 12, 0, 0, 2, 4, 0}), 8);
    solved_release(&s);
}
END_TEST

START_TEST(equal_numbers_are_written_once)
{
    opc_case c;
    opc_test_case(&c, "slice src=4x4 dst=2x2 start=1,1 step=1,1");
    ck_assert_str_eq(c.line, "slice src=4x4 dst=2x2 start=1");
}
END_TEST

START_TEST(bad_slices_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("slice src=4x4 dst=2", &c),
                      "slice: dst=2 must have the rank of src=4x4");
    ck_assert_refused(opc_case_read("slice src=4x4x4 dst=2x2x2 start=1,2", &c),
                      "start has 2 numbers, but needs one, or one for each axis of src=4x4x4");
    ck_assert_refused(opc_case_read("slice src=4 dst=2 step=1.5", &c),
                      "step holds 1.5, which is not a whole number");
    ck_assert_refused(opc_case_read("slice src=4 dst=2 start=3000000000", &c), "to 2147483647");
    ck_assert_refused(opc_case_read("slice src=4 dst=9000000 step=2000000000", &c), "of 2^48");
}
END_TEST

OPC_TESTS(slice)
{
    tcase_add_test(tests, one_case_flips_strides_and_pads);
    tcase_add_test(tests, equal_numbers_are_written_once);
    tcase_add_test(tests, bad_slices_are_refused);
}
