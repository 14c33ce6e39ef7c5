#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* numpy.arange(12).reshape(2, 3, 2).take([[2], [0]], axis=1) */
START_TEST(the_indices_take_the_place_of_the_axis)
{
    solved s;
    solve(&s, NULL, "gather src=2x3x2 indices=2x1 axis=1 type=u8 fill=sweep");
    set_input(&s, 1, 0, 2);
    set_input(&s, 1, 1, 0);
    solve_again(&s);
    ck_assert_str_eq(opc_shape_text(&s.c.dst.shape).text, "2x2x1x2");
    ck_assert_mem_eq(s.result->expected, ((uint8_t[]){4, 5, 0, 1, 10, 11, 6, 7}), 8);
    solved_release(&s);
}
END_TEST

START_TEST(fills_reach_both_ends_of_a_long_axis_and_no_further)
{
    solved s;
    solve(&s, NULL, "gather src=100000 indices=200 type=u8 fill=special");
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < 200; i++) {
        least = fmin(least, input_at(&s, 1, i));
        most = fmax(most, input_at(&s, 1, i));
    }
    ck_assert(least == 0 && most == 99999);
    solved_release(&s);
}
END_TEST

START_TEST(given_indices_outside_the_axis_are_refused)
{
    opc_case c;
    opc_inputs inputs;
    opc_test_case(&c, "gather src=3x4 indices=2");
    ck_assert_refused(opc_inputs_make(&c, (const void *[]){NULL, (int32_t[]){2, 3}}, &inputs),
                      "element 1 of indices is 3, but axis=0 of src=3x4 has positions 0 to 2");
    ck_assert_refused(opc_inputs_make(&c, (const void *[]){NULL, (int32_t[]){-1, 0}}, &inputs),
                      "element 0 of indices is -1");
}
END_TEST

START_TEST(bad_shapes_are_refused)
{
    opc_case c;
    ck_assert_refused(opc_case_read("gather src=3x4 indices=2 axis=2", &c),
                      "gather: axis=2, but src=3x4 has axes 0 to 1");
    ck_assert_refused(opc_case_read("gather src=1x1x1x1 indices=1x1x1x1", &c), "of rank 7");
    ck_assert_refused(opc_case_read("gather src=3000000000 indices=1", &c), "longer than s32");
}
END_TEST

OPC_TESTS(gather)
{
    tcase_add_test(tests, the_indices_take_the_place_of_the_axis);
    tcase_add_test(tests, fills_reach_both_ends_of_a_long_axis_and_no_further);
    tcase_add_test(tests, given_indices_outside_the_axis_are_refused);
    tcase_add_test(tests, bad_shapes_are_refused);
}
