#include "ref/core/op.h"
#include "ref/tests/draw.h"
#include "ref/tests/support.h"

START_TEST(each_example_is_canonical)
{
    opc_case c;
    opc_test_case(&c, "%s", opc_ops[_i]->example);
    ck_assert_str_eq(c.line, opc_ops[_i]->example);
}
END_TEST

static const char *const spellings[][2] = {
    {" \tCONVERT  Seed=0x10\tTYPE=F16 src=2X3\r\n", "convert src=2x3 type=f16 seed=16"},
    {"convert src=4 type=f32 dst_type=f32 layout=plain halo=0 post=none round=even "
     "overflow=saturate fill=uniform seed=0",
     "convert src=4"},
    {"convert src=4 type=s8 dst_type=s8", "convert src=4 type=s8"},
    {"convert src=4 dst_type=f32 type=s8", "convert src=4 type=s8 dst_type=f32"},
    {"convert src=4 layout=nchw dst_layout=bfyx", "convert src=4"},
    {"convert src=4 layout=NHWC dst_layout=byxf", "convert src=4 layout=channels_last"},
    {"convert src=4 layout=nChw16c dst_layout=b_fs_yx_fsv16", "convert src=4 layout=c16"},
    {"convert src=4 layout=fs_bs_yx_bsv4_fsv32 dst_layout=plain",
     "convert src=4 layout=n4c32 dst_layout=plain"},
    {"convert src=1x1x4x4 halo=2x2 dst_halo=0x1", "convert src=1x1x4x4 halo=2 dst_halo=0x1"},
    {"convert src=4 post=scale:1e2,linear:.50:+0.100000001,clamp:-1e-3:0x1p40",
     "convert src=4 post=scale:100,linear:0.5:0.1,clamp:-0.001:1.0995116e+12"},
    {"convert src=4 seed=18446744073709551615", "convert src=4 seed=18446744073709551615"},
    {"conv pad_end=1 pad=1x1 stride=1x1 weights=1x1x3x3 src=1x1x4x4",
     "conv src=1x1x4x4 weights=1x1x3x3 pad=1"},
    {"conv src=1x1x4 weights=1x1x3 pad=1 pad_end=0",
     "conv src=1x1x4 weights=1x1x3 pad=1 pad_end=0"},
    {"binary_conv src=1x1x4 weights=1x1x3 pad_value=-1", "binary_conv src=1x1x4 weights=1x1x3"},
    {"eltwise src=4,4 coeffs=1,1.0 stride=1,1", "eltwise src=4,4 mode=sum"},
    {"eltwise src=4,4 coeffs=16777217,2 type=s32",
     "eltwise src=4,4 mode=sum coeffs=16777217,2 type=s32"},
    {"eltwise src=4,4 coeffs=16777217.0,2e0 type=s32",
     "eltwise src=4,4 mode=sum coeffs=16777217,2 type=s32"},
    {"eltwise src=4,4 coeffs=16777217,0.1", "eltwise src=4,4 mode=sum coeffs=16777216,0.1"},
    {"resample src=1x1x4 dst=1x1x5", "resample src=1x1x4 dst=1x1x5 mode=nearest"},
    {"resample src=1x1x4 dst=1x1x5 mode=linear nearest=ceil",
     "resample src=1x1x4 dst=1x1x5 mode=linear"},
    {"broadcast src=4 dst=2x3x4 axes=1,0", "broadcast src=4 dst=2x3x4"},
    {"broadcast src=4 dst=2x4x3 axes=2,0", "broadcast src=4 dst=2x4x3 axes=0,2"},
};

START_TEST(spellings_have_one_canonical_form)
{
    opc_case c, canonical;
    opc_test_case(&c, "%s", spellings[_i][0]);
    ck_assert_str_eq(c.line, spellings[_i][1]);
    opc_test_case(&canonical, "%s", c.line);
    ck_assert_str_eq(c.id, canonical.id);
}
END_TEST

START_TEST(the_id_is_the_hash_of_the_line)
{
    opc_case c;
    opc_test_case(&c, "convert src=4");
    ck_assert_str_eq(c.id, "convert-43328183194b"); /* printf 'convert src=4' | sha256sum */
}
END_TEST

#define CONV "conv src=1x2x5 weights=2x2x3 "

static const char *const refusals[][2] = {
    {" \t", "the case line is empty"},
    {"convert src=[1,3,224,224]", "write src=1x3x224x224"},
    {"eltwise src=(2, 3),(3,)", "write src=2x3,3"},
    {"resample src=1x1x2 dst=1x1x4 accumulate=f16", "needs a sum, and mode=nearest has none"},
    {"conv src=1x1x2 weights=1x1x1 type=s8 precision=tf32", "precision is for floats"},
    {"lstm src=4", "unknown op 'lstm'; the ops are conv,"},
    {"convert", "convert: src= is missing; for example: convert src="},
    {"convert src=4 colour=red", "unknown key 'colour'; the keys are src, type,"},
    {"convert src = 4", "'src' is not of the form key=value"},
    {"convert src=", "'src=' is not of the form"},
    {"convert =4", "'=4' is not of the form"},
    {"convert src=4 SRC=5", "src is given twice, as 4 and 5"},
    {"convert src=4x0", "src=4x0: '0' is not a whole number from 1"},
    {"convert src=4x", "'' is not a whole number"},
    {"convert src=-4", "'-4' is not a whole number"},
    {"convert src=4.5", "'4.5' is not a whole number"},
    {"convert src=99999999999999999999", "the limit of 281474976710656"},
    {"convert src=1x1x1x1x1x1x1", "the rank is past the limit of 6"},
    {"convert src=4294967296x4294967296", "overflow the limit of 2^48 elements"},
    {"convert src=1x1x1x1x1x1 halo=2147483647", "src, 1x1x1x1x1x1 with its padding, overflows"},
    {"convert src=1x1x281474976710656 dst_layout=c16", "dst, 1x1x281474976710656 with its padding"},
    {"convert src=1x1x4 halo=1x2", "halo=1x2 has 2 numbers, but 1x1x4 has 1 spatial axes"},
    {"convert src=1x1x4 dst_halo=-1", "'-1' is not a whole number from 0"},
    {"convert src=4 type=f64", "'f64' is not one of f32, f16, bf16, s32, s8, u8"},
    {"convert src=4 layout=nch", "'nch' is not one of plain, channels_last, c16, n4c32"},
    {"convert src=4 seed=-1", "'-1' is not a whole number from 0 to 18446744073709551615"},
    {"convert src=4 seed=18446744073709551616", "is not a whole number from 0"},
    {"convert src=4 post=selu", "'selu' is not a post-op"},
    {"convert src=4 post=relu,", "'' is not a post-op"},
    {"convert src=4 post=relu:1", "step relu takes 0 numbers"},
    {"convert src=4 post=linear:1", "step linear takes 2 numbers, as in linear:1:2"},
    {"convert src=4 post=scale:1e39", "'1e39' in step scale is not a finite f32 number"},
    {"convert src=4 post=scale:nan", "'nan' in step scale"},
    {"convert src=4 post=clamp:6:0", "clamp's low end 6 is above its high end 0"},
    {"convert src=4 post=add", "step add must end in :scalar, :channel or :full"},
    {"conv src=4x4 weights=4x4", "src=4x4 must be N x C and 1 to 3 spatial sizes"},
    {"conv src=1x2x5 weights=2x2x3x3", "weights=2x2x3x3 must have the rank of src=1x2x5"},
    {"conv src=1x7x5 weights=2x2x3 groups=2", "conv: 7 input channels do not divide into groups=2"},
    {"conv src=1x4x5 weights=3x2x3 groups=2", "3 output channels do not divide into groups=2"},
    {CONV "groups=2", "has 2 input channels, but must have C/groups = 1"},
    {CONV "dilation=3", "kernel of 3 with dilation=3 is larger than the padded input of 5"},
    {CONV "stride=0", "stride=0: '0' is not a whole number from 1"},
    {CONV "pad=1x2", "pad=1x2 has 2 numbers"},
    {CONV "pad=2147483648", "the limit of 2147483647"},
    {CONV "bias=2", "bias=2: '2' is not"},
    {CONV "type=s32", "type=s32 is not taken by this op"},
    {CONV "src_zero=1", "src_zero=1 needs type s8 or u8, not f32"},
    {CONV "type=u8 src_zero=-1", "src_zero=-1 is outside the range of u8"},
    {"conv src=1x1x1x1x1 weights=1x1x1x1x1 pad=2147483647", "dst, 1x1x4294967295x4294967295x"},
    {"conv src=1x16777216x1 weights=1x16777216x1 fill=exact", "fewer than 2^24 terms"},
    {"binary_" CONV "bias=1", "unknown key 'bias'"},
    {"binary_" CONV "pad_value=2", "'2' is not a whole number from -1"},
    {"eltwise src=4", "src has 1 shape, but needs 2 to 8"},
    {"eltwise src=1,1,1,1,1,1,1,1,1", "past the limit of 8 items"},
    {"eltwise src=2x3,2x4", "src1=2x4 does not broadcast: its axis 1 gives 4 positions"},
    {"eltwise src=4294967296x1,4294967296", "dst, 4294967296x4294967296 with its padding"},
    {"eltwise src=4,4,4 mode=lt", "mode=lt takes two inputs, not 3"},
    {"eltwise src=4,4 mode=pow type=s8", "mode=pow needs a float type, not s8"},
    {"eltwise src=4,4 mode=max coeffs=1,2", "coeffs needs mode=sum, not mode=max"},
    {"eltwise src=4,4 coeffs=2", "coeffs has 1 numbers, but must have one for each of the 2"},
    {"eltwise src=4,4 coeffs=2,x", "'x' is not a finite f32 number"},
    {"eltwise src=4,4 coeffs=2,0.5 type=s8", "coeffs holds 0.5, but type=s8 needs whole numbers"},
    {"eltwise src=4,4 coeffs=2,-2147483649 type=s8", "needs whole numbers that fit s32"},
    {"eltwise src=4,4 stride=2", "stride has 1 items"},
    {"eltwise src=4,8 stride=1,2", "stride=2 needs a spatial axis, and src1=8 has none"},
    {"resample src=4x4 dst=4x4", "must be N x C and 1 to 3 spatial sizes"},
    {"resample_bwd src=1x2x4 dst=1x3x4", "dst=1x3x4 must have the rank, N and C of src=1x2x4"},
    {"resample src=1x1x4 dst=1x1x1073741825", "past the limit of 2^30"},
    {"broadcast src=2x2 dst=4", "dst=4 must have at least the rank of src=2x2"},
    {"broadcast src=2 dst=2x2 axes=0,1", "axes names 2 axes, but src=2 lacks 1"},
    {"broadcast src=2 dst=2x2 axes=2", "axes holds 2, but dst has axes 0 to 1"},
    {"broadcast src=2 dst=2x2x2 axes=1,1", "axes holds 1 twice"},
};

START_TEST(a_refusal_names_the_value_and_the_rule)
{
    opc_case c;
    for (int i = 0; i < OPC_COUNT(refusals); i++)
        ck_assert_refused(opc_case_read(refusals[i][0], &c), refusals[i][1]);
}
END_TEST

START_TEST(limits_are_inclusive)
{
    opc_case c;
    char buffer[2 * OPC_MAX_LINE];
    opc_text line = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&line, "%-4096s", "convert src=281474976710656");
    ck_assert_ok(opc_case_read(buffer, &c));
    opc_text_add(&line, " ");
    ck_assert_refused(opc_case_read(buffer, &c), "limit of 4096 bytes");

    line = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&line, "eltwise src=1x1x1x1x1x2,1,1,1,1,1,1,1 post=add:full");
    for (int i = 1; i < 32; i++)
        opc_text_add(&line, ",add:full");
    ck_assert_ok(opc_case_read(buffer, &c));
    ck_assert_int_eq(c.inputs, 40);
    ck_assert_str_eq(c.input[39].name, "post31");
    opc_text_add(&line, ",relu");
    ck_assert_refused(opc_case_read(buffer, &c), "limit of 32 items");
}
END_TEST

static void draw_line(dice *d, opc_text *line)
{
    draw_op(d, roll(d, 0, OPC_OPS - 1), line);
    draw_values(d, line);
    draw_layouts(d, line);
}

static void check_round_trip(const opc_case *c)
{
    opc_case again;
    opc_test_case(&again, "%s", c->line);
    ck_assert_str_eq(again.line, c->line);
    ck_assert(opc_same_shape(&again.dst.shape, &c->dst.shape) && again.inputs == c->inputs);
}

START_TEST(the_canonical_line_is_the_same_case)
{
    dice d = {.seed = 1};
    for (int round = 0; round < 500; round++) {
        char buffer[OPC_MAX_LINE];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_line(&d, &line);
        solved drawn, canonical;
        solve(&drawn, NULL, "%s", buffer);
        solve(&canonical, NULL, "%s", drawn.c.line);
        check_round_trip(&drawn.c);
        ck_assert_int_eq(opc_result_difference(drawn.result, canonical.result), -1);
        solved_release(&drawn);
        solved_release(&canonical);
    }
}
END_TEST

START_TEST(a_mistyped_line_is_refused_or_round_trips)
{
    static const char typos[] = "0123456789x,:=-. e";
    dice d = {.seed = 2};
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        char buffer[OPC_MAX_LINE];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_line(&d, &line);
        int place = roll(&d, 0, (int)line.length - 1);
        buffer[place] = typos[roll(&d, 0, sizeof typos - 1)];
        opc_case c;
        if (opc_case_read(buffer, &c) == OPC_OK) {
            check_round_trip(&c);
            accepted++;
        }
    }
    ck_assert(accepted > 100 && accepted < 2500);
}
END_TEST

OPC_TESTS(case_line)
{
    tcase_add_loop_test(tests, each_example_is_canonical, 0, OPC_OPS);
    tcase_add_loop_test(tests, spellings_have_one_canonical_form, 0, OPC_COUNT(spellings));
    tcase_add_test(tests, the_id_is_the_hash_of_the_line);
    tcase_add_test(tests, a_refusal_names_the_value_and_the_rule);
    tcase_add_test(tests, limits_are_inclusive);
    tcase_add_test(tests, the_canonical_line_is_the_same_case);
    tcase_add_test(tests, a_mistyped_line_is_refused_or_round_trips);
}
