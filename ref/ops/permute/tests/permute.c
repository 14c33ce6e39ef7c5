#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* numpy.arange(24).reshape(2, 3, 4).transpose(1, 2, 0). The inverse order gives another result. */
START_TEST(order_names_the_source_axis_of_each_output_axis)
{
    solved s;
    solve(&s, NULL, "permute src=2x3x4 order=1,2,0 type=u8 fill=sweep");
    ck_assert_str_eq(opc_shape_text(&s.c.dst.shape).text, "3x4x2");
    ck_assert_mem_eq(s.result->expected, ((uint8_t[]){0, 12, 1, 13, 2, 14, 3, 15, 4, 16}), 10);
    solved_release(&s);
}
END_TEST

START_TEST(an_order_must_name_each_axis_once)
{
    opc_case c;
    ck_assert_refused(opc_case_read("permute src=2x3 order=1", &c),
                      "order names 1 axes, but src=2x3 has 2");
    ck_assert_refused(opc_case_read("permute src=2x3 order=1,1", &c), "order holds 1 twice");
    ck_assert_refused(opc_case_read("permute src=2x3 order=0,2", &c), "src has axes 0 to 1");
}
END_TEST

OPC_TESTS(permute)
{
    tcase_add_test(tests, order_names_the_source_axis_of_each_output_axis);
    tcase_add_test(tests, an_order_must_name_each_axis_once);
}
