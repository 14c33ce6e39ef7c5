#include "ref/core/op.h"
#include "ref/tests/support.h"

START_TEST(each_example_is_canonical)
{
    opc_case c;
    opc_test_case(&c, "%s", opc_ops[_i]->example);
    ck_assert_str_eq(c.line, opc_ops[_i]->example);
}
END_TEST

OPC_TESTS(case_line)
{
    tcase_add_loop_test(tests, each_example_is_canonical, 0, OPC_OPS);
}
