#include "ref/ops/matmul/matmul.h"

#include <stdio.h>
#include <stdlib.h>

#include "ref/core/judge.h"
#include "ref/tests/device.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

#define BLOCKS " transpose=weights weights_type="

/* Both operands hold 1, 2, 3... in their stored order. */
static const struct {
    const char *keys;
    float expected[4];
} products[] = {
    {"src=2x2 weights=2x2", {7, 10, 15, 22}},
    {"src=2x2 weights=2x2 transpose=src", {10, 14, 14, 20}},
    {"src=2x2 weights=2x2 transpose=weights", {5, 11, 11, 25}},
    {"src=2x2 weights=2x2 transpose=both", {7, 15, 10, 22}},
    {"src=2x1x1x2 weights=2x2x1", {5, 11, 11, 25}},
    {"src=2x2 weights=2x2 bias=1 type=u8 src_zero=2 dst_type=f32", {0, 0, 8, 12}},
};

START_TEST(small_products_are_numpys)
{
    solved s;
    solve(&s, NULL, "matmul %s", products[_i].keys);
    for (int input = 0; input < s.c.inputs; input++)
        for (int i = 0; i < opc_elements(&s.c.input[input].shape); i++)
            set_input(&s, input, i, i + 1);
    solve_again(&s);
    ck_assert_mem_eq(s.result->expected, products[_i].expected, sizeof products[_i].expected);
    solved_release(&s);
}
END_TEST

/*
 * Byte i of a block is (37 * i + 120) mod 251. The figures are the sum of (k + 1) * weight[k], with
 * the weights from dequantize() of the gguf package.
 */
static const double weighted_sums[OPC_BLOCK_FORMATS] = {
    -1.10015869140625, -7.904052734375, 2310784517.2441406, -141103.4765625, -1.75390625};

START_TEST(blocks_are_ggufs)
{
    const opc_block_format *format = &opc_block_formats[_i];
    uint8_t block[256];
    for (int i = 0; i < format->bytes; i++)
        block[i] = (uint8_t)((37 * i + 120) % 251);
    double sum = 0;
    for (int k = 0; k < format->values; k++)
        sum += (k + 1.0) * opc_block_weight_at(format, block, k).value;
    ck_assert_double_eq(sum, weighted_sums[_i]);
}
END_TEST

static const char *const refusals[][2] = {
    {"src=4 weights=4x2", "matmul: src=4 must have rank 2 to 6"},
    {"src=2x3 weights=4x2", "src=2x3 has K = 3 and weights=4x2 has K = 4"},
    {"src=2x1x3 weights=3x3x2", "batch sizes 2 and 3, which must be equal or 1"},
    {"src=1x32 weights=32x1 weights_type=q4_0", "q4_0 needs transpose=weights"},
    {"src=1x32 weights=1x32" BLOCKS "q6_k", "whole blocks of 256, but K is 32"},
    {"src=1x32 weights=1x32 type=s8" BLOCKS "q8_0", "q8_0 does not go with type=s8"},
    {"src=1x2 weights=2x1 weights_type=s8", "s8 does not go with type=f32"},
    {"src=1x2 weights=2x1 precision=q8", "precision=q8 needs a block format"},
    {"src=1x2 weights=2x1 src_zero=3", "src_zero=3 needs type s8 or u8"},
    {"src=1x2x2x2 weights=2x1 halo=1x2", "halo=1x2 must be one number"},
    {"src=1x2 weights=2x1 layout=c16", "c16"},
    {"src=100000000x1 weights=1x100000000", "2^48"},
    {"src=1x1000000 weights=1000000x1 weights_halo=2000000000", "2^48"},
};

START_TEST(bad_keys_are_refused)
{
    char line[128];
    snprintf(line, sizeof line, "matmul %s", refusals[_i][0]);
    opc_case c;
    ck_assert_refused(opc_case_read(line, &c), refusals[_i][1]);
}
END_TEST

static opc_fault fault_of(device *d, const solved *s)
{
    void *output = opc_guarded_alloc(opc_bytes(&s->c.dst));
    device_run(d, s, output);
    opc_verdict verdict;
    opc_judge_dense(s->result, output, &verdict);
    opc_guarded_free(output);
    return verdict.fault;
}

static const char *const numerics[] = {"",
                                       "precision=q8",
                                       "precision=bf16",
                                       "precision=f16",
                                       "type=f16 dst_type=f32 accumulate=f16",
                                       "accumulate=f16 precision=q8"};

/* The random cases of all ops seldom combine these. OPCERT_BLOCK_CASES sets their number. */
START_TEST(kernels_that_unpack_factor_or_quantise_pass)
{
    static const char *const fills[] = {"uniform", "exact",   "sparse",
                                        "wide",    "special", "same_sign"};
    const char *wanted = getenv("OPCERT_BLOCK_CASES");
    dice luck = {.seed = (uint64_t)_i};
    for (int i = 0; i < (wanted ? strtol(wanted, NULL, 10) : 144); i++) {
        int k = opc_block_formats[_i].values * roll(&luck, 1, 2);
        opc_model model = {.flushes = !roll(&luck, 0, 2)};
        model.flushes_f16 = roll(&luck, 0, 1);
        model.truncates_f16 = roll(&luck, 0, 1);
        solved s;
        solve(&s, &model, "matmul src=1x%d weights=3x%d" BLOCKS "%s %s fill=%s bias=%d seed=%d", k,
              k, opc_block_formats[_i].name, numerics[i % 6], fills[i / 6 % 6], roll(&luck, 0, 1),
              i);
        for (int j = 0; j < 2 * ORDERS; j++) {
            device d = {model, (sum_order)(j / 2), .textbook = j % 2, .luck = {(uint64_t)i}};
            d.fuses = roll(&luck, 0, 1);
            d.skips_pads = roll(&luck, 0, 1);
            if (fault_of(&d, &s) != OPC_NO_FAULT)
                ck_abort_msg("%s (flushes %d, textbook %d)", s.c.line, model.flushes, d.textbook);
        }
        solved_release(&s);
    }
}
END_TEST

START_TEST(exact_block_sums_show_a_lost_term_under_any_numerics)
{
    for (int i = 0; i < OPC_COUNT(numerics); i++) {
        solved s;
        solve(&s, NULL, "matmul src=2x1024 weights=32x1024" BLOCKS "%s %s fill=exact",
              opc_block_formats[_i].name, numerics[i]);
        ck_assert_msg(fault_of(&(device){.loses = 1}, &s) == OPC_WRONG_VALUE, "%s", s.c.line);
        solved_release(&s);
    }
}
END_TEST

START_TEST(half_sums_and_a_quantised_source_need_their_keys)
{
    solved s;
    solve(&s, NULL, "matmul src=2x256 weights=8x256" BLOCKS "%s", opc_block_formats[_i].name);
    ck_assert_int_eq(fault_of(&(device){0}, &s), OPC_NO_FAULT);
    ck_assert_int_eq(fault_of(&(device){.halves = true}, &s), OPC_WRONG_VALUE);
    s.c.precision = OPC_PRECISION_Q8;
    ck_assert_int_eq(fault_of(&(device){0}, &s), OPC_WRONG_VALUE);
    solved_release(&s);
}
END_TEST

/* Past a chunk of terms, a window of rows and a task's columns. */
static const char *const large[] = {
    "src=270x131 weights=131x19 bias=1 post=mul:channel",
    "src=2x131x3 weights=2x270x131 transpose=both weights_type=bf16 type=f16",
    "src=3x600 weights=600x270 type=s8 src_zero=-5 bias=1 dst_type=s32",
    "src=1x512 weights=270x512 precision=q8" BLOCKS "q4_k",
    "src=1x300 weights=270x300 transpose=weights fill=wide",
    "src=19x512 weights=9x512 fill=special" BLOCKS "q6_k",
};

START_TEST(large_cases_have_the_same_bits_on_every_tier)
{
    opc_case c;
    opc_test_case(&c, "matmul %s", large[_i]);
    check_tiers(&c, opc_profile_model(_i % 2 ? OPC_PORTABLE : OPC_STRICT), 3);
}
END_TEST

OPC_TESTS(matmul)
{
    tcase_add_loop_test(tests, small_products_are_numpys, 0, OPC_COUNT(products));
    tcase_add_loop_test(tests, blocks_are_ggufs, 0, OPC_BLOCK_FORMATS);
    tcase_add_loop_test(tests, bad_keys_are_refused, 0, OPC_COUNT(refusals));
    tcase_add_loop_test(tests, kernels_that_unpack_factor_or_quantise_pass, 0, OPC_BLOCK_FORMATS);
    tcase_add_loop_test(tests, exact_block_sums_show_a_lost_term_under_any_numerics, 0,
                        OPC_BLOCK_FORMATS);
    tcase_add_loop_test(tests, half_sums_and_a_quantised_source_need_their_keys, 0,
                        OPC_BLOCK_FORMATS);
    tcase_add_loop_test(tests, large_cases_have_the_same_bits_on_every_tier, 0, OPC_COUNT(large));
}
