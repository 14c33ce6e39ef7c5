#include "ref/ops/deconv/deconv.h"

#include <stdio.h>

#include "ref/tests/draw.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

/* src holds 1, 2... and the weights 1, 10, 100... */
static const struct {
    const char *keys;
    int count;
    float expected[6];
} spreads[] = {
    {"src=1x1x2 weights=1x1x2", 3, {1, 12, 20}},
    {"src=1x1x2 weights=1x1x2 stride=3", 5, {1, 10, 0, 2, 20}},
    {"src=1x1x2 weights=1x1x2 dilation=3", 5, {1, 2, 0, 10, 20}},
    {"src=1x1x2 weights=1x1x3 stride=2 pad=1 pad_end=2 output_pad=1", 3, {10, 102, 20}},
    {"src=1x1x1 weights=1x1x2 stride=2 output_pad=1", 3, {1, 10, 0}},
    {"src=1x2x1 weights=2x2x1", 2, {201, 2010}},
    {"src=1x2x1 weights=2x2x1 groups=2", 4, {1, 10, 200, 2000}},
};

START_TEST(each_source_spreads_its_kernel)
{
    solved s;
    solve(&s, NULL, "deconv %s", spreads[_i].keys);
    for (int input = 0; input < 2; input++)
        for (int i = 0; i < opc_elements(&s.c.input[input].shape); i++)
            set_input(&s, input, i, input ? pow(10, i) : i + 1);
    solve_again(&s);
    ck_assert_int_eq(outputs_of(&s), spreads[_i].count);
    ck_assert_mem_eq(s.result->expected, spreads[_i].expected, opc_bytes(&s.c.dst));
    solved_release(&s);
}
END_TEST

static const char *const refusals[][2] = {
    {"src=4x4 weights=4x4", "deconv: src=4x4 must be N x C and"},
    {"src=1x4x3 weights=2x4x3", "weights=2x4x3 has 2 input channels, but must have C = 4"},
    {"src=1x3x3 weights=3x1x3 groups=2", "3 input channels do not divide into groups=2"},
    {"src=1x1x2 weights=1x1x3 pad=2", "pad=2 and pad_end=2 leave none of the 4 outputs"},
    {"src=1x1x2 weights=1x1x3 output_pad=1x1", "output_pad=1x1 has 2 numbers"},
    {"src=1x1x2000000 weights=1x1x3 stride=2000000000", "2^48"},
};

START_TEST(bad_keys_are_refused)
{
    char line[128];
    snprintf(line, sizeof line, "deconv %s", refusals[_i][0]);
    opc_case c;
    ck_assert_refused(opc_case_read(line, &c), refusals[_i][1]);
}
END_TEST

/* Past a chunk of terms, a window of outputs and a task's filters. */
static const char *const large[] = {
    "src=1x40x17x17 weights=40x3x4x4 stride=2 pad=1 bias=1 post=add:full",
    "src=1x140x2 weights=140x270x3 stride=2 output_pad=1 type=f16 fill=special",
    "src=2x300x3x3 weights=300x2x3x3 groups=2 stride=1x2 type=u8 dst_type=s32",
    "src=1x2x3 weights=2x2x2 stride=1073741824 dilation=1073741825 pad=1610612730",
};

START_TEST(large_cases_have_the_same_bits_on_every_tier)
{
    opc_case c;
    opc_test_case(&c, "deconv %s", large[_i]);
    check_tiers(&c, opc_profile_model(_i % 2 ? OPC_PORTABLE : OPC_STRICT), 3);
}
END_TEST

OPC_TESTS(deconv)
{
    tcase_add_loop_test(tests, each_source_spreads_its_kernel, 0, OPC_COUNT(spreads));
    tcase_add_loop_test(tests, bad_keys_are_refused, 0, OPC_COUNT(refusals));
    tcase_add_loop_test(tests, large_cases_have_the_same_bits_on_every_tier, 0, OPC_COUNT(large));
}
