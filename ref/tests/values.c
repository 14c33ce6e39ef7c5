/* Expected values at the corners of the ops' definitions, worked out by hand. */
#include <stdlib.h>

#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* A case, then each input and the output: numbers in logical order, with a bar after each input. */
static const char *const examples[][2] = {
    {"eltwise src=5,5 mode=div type=s32",
     "7 -7 7 5 -2147483648 | 2 2 -2 0 -1 | 3 -3 -3 0 -2147483648"},
    {"eltwise src=5,5 mode=mod type=s32", "7 -7 7 5 -2147483648 | 2 2 -2 0 -1 | 1 -1 1 0 0"},
    {"eltwise src=1,1 type=s32", "2147483647 | 1 | -2147483648"},
    {"eltwise src=1,1,1 type=s8", "100 | 100 | -100 | 100"},
    {"eltwise src=1,1 coeffs=3,-2 type=u8 dst_type=s32", "200 | 255 | 90"},
    {"eltwise src=1,1 mode=squared_diff type=s32", "65539 | 2 | 131073"},
    {"eltwise src=1,1,1 mode=sub", "10 | 3 | 2 | 5"},
    {"eltwise src=3,3 mode=mod", "5.5 -5.5 1 | 2 2 0 | 1.5 -1.5 nan"},
    {"eltwise src=3,3 mode=min", "nan 2 nan | 1 nan nan | 1 2 nan"},
    {"eltwise src=2,2 mode=max", "nan -2 | -1 nan | -1 -2"},
    {"eltwise src=4,4 mode=pow", "-2 -2 nan 1 | 3 0.5 0 nan | -8 nan 1 1"},
    {"eltwise src=2,2 mode=ne", "nan 0 | nan -0 | 1 0"},
    {"eltwise src=2,2 mode=ge", "nan 1 | 1 1 | 0 1"},
    {"eltwise src=3,3 mode=and", "nan 2 0 | -1 0.5 3 | 1 1 0"},
    {"eltwise src=2,2,2 mode=xor type=u8", "2 1 | 4 2 | 8 0 | 1 0"},
    {"eltwise src=1x1x5,1x1x3 stride=2,1", "1 2 3 4 5 | 10 20 30 | 11 23 35"},
    {"eltwise src=1x1x2,1x1x3 stride=2,1", "1 2 | 10 20 30 | 11 21 31"},
    {"conv src=1x1x2 weights=1x1x2 pad=1 bias=1 src_zero=10 type=u8 dst_type=s32",
     "11 13 | 1 2 | 100 | 102 107 103"},
    {"conv src=1x1x1 weights=1x1x1 bias=1 type=s8 dst_type=s32",
     "1 | 1 | 2147483647 | -2147483648"},
    {"conv src=1x1x1 weights=1x1x1 pad=2 pad_end=0 bias=1", "3 | 2 | 1 | 1 1 7"},
    {"binary_conv src=1x1x5 weights=1x1x1", "0 -0 nan 1e-45 -inf | 1 | -1 -1 -1 1 -1"},
    {"resample src=1x1x4 dst=1x1x2", "0 1 2 3 | 1 3"},
    {"resample src=1x1x4 dst=1x1x2 nearest=round_down", "0 1 2 3 | 0 2"},
    {"resample src=1x1x2 dst=1x1x4 nearest=floor", "0 1 | 0 0 0 1"},
    {"resample src=1x1x2 dst=1x1x4 nearest=ceil coords=asymmetric", "0 1 | 0 1 1 1"},
    {"resample src=1x1x3 dst=1x1x1 coords=align_corners", "5 6 7 | 5"},
    {"resample src=1x1x2 dst=1x1x4 mode=linear type=u8", "0 2 | 0 0 2 2"},
    {"resample_bwd src=1x1x4 dst=1x1x2 mode=linear", "1 4 16 64 | 8 77"},
    {"resample_bwd src=1x1x2 dst=1x1x1 type=s32", "16777216 1 | 16777217"},
    {"broadcast src=3 dst=5", "1 2 3 | 1 2 3 1 2"},
    {"convert src=4 dst_type=s32", "3e9 -inf nan 2147483520 | 2147483647 -2147483648 0 2147483520"},
    {"convert src=4 dst_type=u8 overflow=wrap", "257 -1 1e10 -1e10 | 1 255 255 0"},
    {"convert src=3 dst_type=f16", "65519 65520 3e-8 | 65504 inf 0x1p-24"},
    {"convert src=1 type=s32 dst_type=bf16", "16842753 | 16777216"},
    {"convert src=1 type=s32 post=narrow", "16777217 | 16777217"},
    {"convert src=1 type=s32 post=relu", "16777217 | 16777216"},
    {"convert src=2 post=round", "2.5 -0.5 | 2 0"},
    {"convert src=2 post=round round=away", "2.5 -0.5 | 3 -1"},
    {"convert src=1 post=relu", "nan | 0"},
    {"convert src=3 post=clamp:1:2", "nan 0 3 | 1 1 2"},
    {"convert src=3 post=not", "0 nan 2 | 1 0 0"},
    {"convert src=2x2 post=prelu:channel", "-1 -1 1 -2 | 2 3 | -2 -3 1 -6"},
    {"convert src=2 post=sub:channel,div:scalar", "5 7 | 1 | 2 | 2 3"},
    {"convert src=1 dst_type=s8 post=sum:2,scale:0.5,sum:1", "4 | 10 | 22"},
    {"convert src=1 dst_type=f16 post=narrow,linear:1:-2048", "2049 | 0"},
    {"convert src=1 dst_type=s8 post=narrow,scale:0.5", "1000 | 64"},
};

START_TEST(the_value_is_as_defined)
{
    solved s;
    solve(&s, NULL, "%s", examples[_i][0]);
    char *next = (char *)examples[_i][1];
    for (int input = 0; input < s.c.inputs; input++) {
        for (int64_t i = 0; i < opc_elements(&s.c.input[input].shape); i++)
            set_input(&s, input, i, strtod(next, &next));
        ck_assert_mem_eq(next, " |", 2);
        next += 2;
    }
    solve_again(&s);
    for (int64_t i = 0; i < outputs_of(&s); i++) {
        double wanted = strtod(next, &next), value = expected_at(&s, i);
        ck_assert_msg(value == wanted || (isnan(value) && isnan(wanted)), "%s: element %d is %.10g",
                      s.c.line, (int)i, value);
    }
    ck_assert_str_eq(next, "");
    solved_release(&s);
}
END_TEST

OPC_TESTS(values)
{
    tcase_add_loop_test(tests, the_value_is_as_defined, 0, OPC_COUNT(examples));
}
