#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

static const char *const transpositions[] = {
    "src=2x131x150 order=0,2,1",
    "src=17x3x2x19 order=3,2,1,0 type=s8 dst_type=f16 post=add:full,mul:channel",
    "src=2x33x5x1x27 order=0,2,3,4,1 type=f16 fill=special post=tanh",
    "src=16x16 order=1,0 type=bf16",
    "src=2x23x5x37 order=2,0,1,3 type=u8 post=add:full",
};

START_TEST(whole_and_ragged_tiles_agree_with_the_scalar_code)
{
    opc_case c;
    opc_test_case(&c, "permute %s", transpositions[_i]);
    check_tiers(&c, (opc_model){0}, 1);
}
END_TEST

OPC_TESTS(permute_tiles)
{
    tcase_add_loop_test(tests, whole_and_ragged_tiles_agree_with_the_scalar_code, 0,
                        OPC_COUNT(transpositions));
}
