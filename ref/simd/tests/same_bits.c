/* Every tier of this processor against the scalar code. OPCERT_SIMD_CASES sets the random count. */
#include <stdlib.h>

#include "ref/tests/guarded.h"
#include "ref/tests/support.h"
#include "ref/tests/tiers.h"

START_TEST(random_cases_agree)
{
    const char *wanted = getenv("OPCERT_SIMD_CASES");
    for (long number = wanted ? strtol(wanted, NULL, 10) : 700; number-- > 0;) {
        opc_case c;
        opc_model model;
        opc_random_simd_case(opc_ops[_i], (uint64_t)number * OPC_OPS + (uint64_t)_i, &c, &model);
        check_tiers(&c, model, 1);
    }
}
END_TEST

/* Each sign and exponent, and the special values, as points and as ranges. */
START_TEST(each_post_op_agrees)
{
    static const char *const fills[] = {"binades", "special", "exact"};
    const opc_post_info *info = &opc_posts[_i];
    const char *suffix = info->form == OPC_POST_TENSOR ? ":full"
                         : info->parameters == 2       ? ":-1.5:3"
                         : info->parameters            ? ":-3"
                                                       : "";
    for (int i = 0; i < 4 * 2 * OPC_COUNT(fills); i++) {
        opc_case c;
        opc_test_case(&c, "convert src=1031 post=%s%s%s fill=%s seed=%d", i & 4 ? "div:full," : "",
                      info->name, suffix, fills[i / 8], i);
        check_tiers(
            &c,
            (opc_model){.flushes = i % 4 == 1, .truncates = i % 4 == 2, .finite_only = i % 4 == 3},
            1);
    }
}
END_TEST

/* A reciprocal after the sum shows the sign of an end that is zero. */
START_TEST(weighted_sums_agree)
{
    static const char *const fills[] = {"uniform", "wide", "sparse", "exact", "special", "binades"};
    static const char *const coeffs[] = {"0.3,0.7,1", "1,1,1", "-1,1e-42,-3", "0,-1,1e20"};
    for (int i = 0; i < 2 * OPC_COUNT(fills); i++) {
        opc_case c;
        opc_test_case(&c, "eltwise src=9x1031,9x1031,1031 coeffs=%s fill=%s %s", coeffs[_i],
                      fills[i / 2], i % 2 ? "post=pow:-1" : "");
        check_tiers(&c, (opc_model){0}, 1);
        check_tiers(&c, (opc_model){.finite_only = true}, 1);
    }
}
END_TEST

START_TEST(every_16_bit_value_converts_alike)
{
    opc_case c;
    opc_test_case(&c, "convert src=65536 type=%s dst_type=%s fill=sweep", _i % 2 ? "f16" : "bf16",
                  opc_types[_i / 2].name);
    check_tiers(&c, (opc_model){0}, 1);
}
END_TEST

/* Sizes past what the random cases reach: chunks, windows, tiles, tables and threads. */
static const char *const large[] = {
    "broadcast src=1021 dst=4201x1021", /* these three are stored past the cache */
    "convert src=4200001 type=s8 dst_type=f32 post=linear:0.3:0.7",
    "resample src=1x1x700x1000 dst=1x1x2100x2004 mode=linear",
    "broadcast src=5x1x53 dst=5x90x160",
    "conv src=2x30x13x13 weights=44x30x3x3 pad=1 bias=1 post=add:channel,relu",
    "conv src=1x130x3 weights=270x130x1 type=f16 fill=special",
    "conv src=1x6x80x80 weights=6x1x3x3 groups=6 pad=1 fill=wide",
    "conv src=1x2x20x20 weights=2x1x13x13 groups=2 pad=6",
    "conv src=1x2x5 weights=3x2x2 pad=2147483647 stride=1073741824 dilation=1073741825",
    "conv src=1x2x2x2x2 weights=3x2x1x1x1 pad=2147483647 stride=2147483647 type=u8 src_zero=9",
    "conv src=1x70x3x3 weights=270x70x3x3 pad=1 type=s8 src_zero=-7 dst_type=s32 bias=1",
    "conv src=1x70000x1 weights=2x70000x1 type=u8 src_zero=255 dst_type=s32 fill=special",
    "conv src=1x2x200x200 weights=2x1x3x3 groups=2 type=u8 dst_type=s32",
    "binary_conv src=2x470x3x3 weights=9x470x3x3 pad=1 pad_value=0",
    "binary_conv src=1x1x200x200 weights=1x1x3x3 pad=1 type=s8 dst_type=s32",
    "eltwise src=50000x3,50000x1,3 mode=max fill=special",
    "eltwise src=1x1x140000,1x1x280000 stride=1,2 type=s8",
    "broadcast src=7 dst=270001 type=u8",
    "convert src=270001 dst_type=s8 post=scale:90",
    "resample src=1x3x100x150 dst=1x3x250x370",
    "resample src=1x2x60x150 dst=1x2x110x310 mode=linear",
    "resample_bwd src=1x1x2x40000 dst=1x1x2x3 mode=linear",
    "resample_bwd src=1x3x38x112 dst=1x3x19x56 mode=linear",
    "resample_bwd src=1x2x20x90 dst=1x2x9x40 mode=linear fill=special",
    "resample_bwd src=1x1x40000x1 dst=1x1x1x40000 mode=linear",
    "resample_bwd src=1x1x900x1x2 dst=1x1x1x900x2 mode=linear",
    "resample src=1x1x3x2 dst=1x1x40000x3 mode=linear",
    "resample_bwd src=1x1x40x50x60 dst=1x1x2x2x3 type=s32",
};

START_TEST(large_cases_agree_with_any_thread_count)
{
    opc_case c;
    opc_test_case(&c, "%s", large[_i]);
    check_tiers(&c, opc_profile_model(_i % 2 ? OPC_PORTABLE : OPC_STRICT), 5);
}
END_TEST

START_TEST(a_result_computed_again_keeps_no_old_bounds)
{
    opc_case c;
    opc_test_case(&c, "convert src=3 dst_type=s8");
    const float values[2][3] = {{1, NAN, 3}, {4, 5, 6}};
    opc_result *result = opc_result_new(&c, &(opc_model){0}, false);
    for (int i = 0; i < 2; i++) {
        opc_inputs inputs = {.data = {values[i]}};
        ck_assert_ok(opc_result_compute(result, &inputs, opc_best_tier()));
        ck_assert_int_eq(opc_result_is_exact(result), i);
    }
    ck_assert_mem_eq(opc_result_hi(result), "\4\5\6", 3);
    opc_result_free(result);
}
END_TEST

START_TEST(an_absent_tier_is_refused)
{
    const opc_tier *tiers[OPC_MAX_TIERS], *found;
    int count = opc_host_tiers(tiers);
    ck_assert_ok(opc_tier_find("cpu", &found));
    ck_assert_ptr_eq(found, count ? tiers[count - 1] : NULL);
    ck_assert_refused(opc_tier_find("cpu:altivec", &found), "no device 'cpu:altivec'");
}
END_TEST

OPC_TESTS(same_bits)
{
    tcase_add_loop_test(tests, random_cases_agree, 0, OPC_OPS);
    tcase_add_loop_test(tests, each_post_op_agrees, 0, opc_post_count);
    tcase_add_loop_test(tests, weighted_sums_agree, 0, 4);
    tcase_add_loop_test(tests, every_16_bit_value_converts_alike, 0, 2 * OPC_TYPES);
    tcase_add_loop_test(tests, large_cases_agree_with_any_thread_count, 0, OPC_COUNT(large));
    tcase_add_test(tests, a_result_computed_again_keeps_no_old_bounds);
    tcase_add_test(tests, an_absent_tier_is_refused);
}
