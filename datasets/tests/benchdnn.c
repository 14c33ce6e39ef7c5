#include <stdlib.h>

#include "datasets/tests/files.h"

static const struct {
    const char *file, *lines;
} batches[] = {
    {"datasets/tests/batches/conv_shapes",
     "conv src=2x3x9 weights=4x3x3 bias=1\n"
     "conv src=2x3x9x9 weights=4x3x3x3 pad=1 bias=1\n"
     "conv src=1x4x8x8 weights=6x2x3x3 groups=2 stride=2 pad=1 pad_end=0 bias=1\n"
     "conv src=2x2x5x5x5 weights=2x2x2x2x2 dilation=2 bias=1\n"
     "conv src=2x2x8x7 weights=2x2x1x3 stride=2x1 dilation=1x2 pad=0x2 bias=1\n"},
    {"datasets/tests/batches/resampling_shapes",
     "resample src=4x3x5 dst=4x3x7 mode=nearest\n"
     "resample src=2x3x4x4 dst=2x3x6x6 mode=nearest\n"
     "resample src=2x3x2x4x5 dst=2x3x3x2x5 mode=nearest\n"},
    {"datasets/tests/batches/options",
     "conv src=3x3x9x9 weights=4x3x3x3 pad=1 bias=1 layout=channels_last\n"
     "conv src=3x3x9x9 weights=4x3x3x3 pad=1 layout=channels_last\n"
     "conv src=2x3x9 weights=4x3x3 src_zero=3 type=u8 dst_type=s8 layout=c16 post=scale:0.5,"
     "mul:channel,add:channel,sum:0.5,leaky_relu:0.25,add:channel,clamp:-1:10,scale:0.25\n"
     "resample_bwd src=2x3x6x6 dst=2x3x4x4 mode=nearest dst_type=bf16\n"
     "resample_bwd src=2x3x6x6 dst=2x3x4x4 mode=linear dst_type=bf16\n"},
    {"datasets/tests/batches/other_ops", "matmul src=4x8 weights=8x2\n"
                                         "matmul src=4x8 weights=8x2 post=relu\n"
                                         "softmax src=240x20\n"
                                         "pool src=1x3x8x8 mode=max kernel=2 stride=2\n"
                                         "deconv src=2x2x5 weights=2x3x3 stride=2 bias=1\n"},
};

START_TEST(batches_give_their_cases)
{
    opc_test_cases cases = {0};
    ck_assert_ok(opc_read_benchdnn(opc_test_path(batches[_i].file), opc_test_collect, &cases));
    ck_assert_str_eq(cases.lines, batches[_i].lines);
}
END_TEST

#define ROW "resample src=2x1x2 dst=2x1x3 mode=nearest"

static const struct {
    const char *text, *lines;
} texts[] = {
    {"\xef\xbb\xbf--MB=2\t--Alg=NEAREST\r\nIC1IW2OW3N\"x\"\r\n", ROW "\n"},
    {"-v1 --mode=C --skip-impl=ref --attr-fpmath=strict ic1iw2ow3", ROW "\n"},
    {"--mb=5 --match=none --reset ic1iw2ow3", ROW "\n"},
    {"--mb=5 --match=none --mb= --match= ic1iw2ow3", ROW "\n"},
    {"--attr-post-ops=,sum --sdt=f32,u8 ic1iw2ow3",
     ROW "\n" ROW " post=sum:1\n" ROW " type=u8 dst_type=f32\n" ROW
         " type=u8 dst_type=f32 post=sum:1\n"},
    {"--attr-post-ops='pow:2:3+tanh_dst+prelu:per_tensor+max:f32:7+relu:0:0:4' ic1iw2ow3",
     ROW " post=pow:3,scale:2,tanh,prelu:full,max:full,relu,scale:4\n"},
    {"--attr-post-ops=hardswish:0.166667:0.5+hardsigmoid:0.25:0.5+soft_relu:-1 ic1iw2ow3",
     ROW " post=hardswish,linear:0.25:0.5,clamp:0:1,scale:-1,softplus,scale:-1\n"},
    {"--cfg=bf16bf16f32 --dir=FWD_D --stag=nchw --dtag=nhwc ic1oc1iw2kw1",
     "conv src=2x1x2 weights=1x1x1 type=bf16 dst_type=f32 dst_layout=channels_last\n"},
    /* benchdnn's division rounds toward zero, so this kernel still gives one output. */
    {"ic1oc1iw2kw3sw2", "conv src=2x1x2 weights=1x1x3 stride=2 pad_end=1 bias=1\n"},
    {"ic1oc1id3kd3ih5kh1", "conv src=2x1x3x5x5 weights=1x1x3x1x1 bias=1\n"},
    {"--attr-post-ops=relu, \\\n    tanh\nic1iw2ow3", ROW " post=relu\n" ROW " post=tanh\n"},
    {"--attr-post-ops=, \\ # why\n  relu\n\\\n+tanh ic1iw2 \\\n ow3",
     ROW "\n" ROW " post=relu,tanh\n"},
    {"--mb=2 \\\n --attr-post-ops= \\\n ic1iw2ow3 \\\n ic1iw2ow3 \\\n", ROW "\n" ROW "\n"},
    {"--cpu-isa-hints=prefer_ymm --check-ref-impl=true --inplace=true,false ic1iw2ow3", ROW "\n"},
    {"--deconv --conv ic1iw2ow3", ROW "\n"},
    {"--attr-fpmath=tf32 --dir=FWD_I ic1oc1iw2kw1 --dt=f16 --attr-acc-mode=relaxed ic1oc1iw2kw1",
     "conv src=2x1x2 weights=1x1x1 precision=tf32\n"
     "conv src=2x1x2 weights=1x1x1 type=f16 accumulate=f16\n"},

    {"--deconv g2ic4oc6iw5kw3sw2pw1",
     "deconv src=2x4x5 weights=4x3x3 groups=2 stride=2 pad=1 bias=1\n"},
    {"--deconv --reset --dir=FWD_D ic1oc2iw5ow10kw3sw2pw1 ic1oc2iw5ow12kw3sw2",
     "deconv src=2x1x5 weights=1x2x3 stride=2 pad=1 pad_end=0\n"
     "deconv src=2x1x5 weights=1x2x3 stride=2 output_pad=1\n"},
    {"mb5ic3_ih12oh6_kh3sh2n\"first\"",
     "pool src=5x3x12x12 mode=max kernel=3 stride=2 pad_end=1\n"},
    {"--pool --alg=avg_np,avg_p --dt=s8:f32 --tag=axb ic3iw5kw3pw1",
     "pool src=2x3x5 mode=mean kernel=3 pad=1 type=s8 dst_type=f32 layout=channels_last\n"
     "pool src=2x3x5 mode=mean kernel=3 pad=1 count_pad=1 type=s8 dst_type=f32 "
     "layout=channels_last\n"},
    {"4x8:8x2_n\"mm*3\" 3x4x8: \\\n 1x8x2:3x4x2",
     "matmul src=4x8 weights=8x2\nmatmul src=3x4x8 weights=1x8x2\n"},
    {"--stag=ba --wtag=ab,ba --dt=f32:f16:f32 --bia_dt=f32 4x8:8x2",
     "matmul src=8x4 weights=8x2 transpose=src bias=1 weights_type=f16\n"
     "matmul src=8x4 weights=2x8 transpose=both bias=1 weights_type=f16\n"},
    {"--bia-dt=f32 --bia_mask=4,0,7 --attr-post-ops=mul:f32:4 3x4x8:3x8x2",
     "matmul src=3x4x8 weights=3x8x2 bias=1 post=mul:channel\n"
     "matmul src=3x4x8 weights=3x8x2 post=add:scalar,mul:channel\n"
     "matmul src=3x4x8 weights=3x8x2 post=add:full,mul:channel\n"},
    {"2x3x4 --alg=LOGSOFTMAX --axis=2 --mb=5 --sdt=f16 2x3x4",
     "softmax src=2x3x4 axis=1\nsoftmax src=5x3x4 log=1 type=f16 dst_type=f32\n"},
};

START_TEST(texts_give_their_cases)
{
    opc_test_cases cases = {0};
    ck_assert_ok(opc_read_benchdnn(opc_test_text("f", texts[_i].text), opc_test_collect, &cases));
    ck_assert_str_eq(cases.lines, texts[_i].lines);
}
END_TEST

#define TEN ",,,,,,,,,"

static const struct {
    const char *text, *message;
} faults[] = {
    {"--dir=BWD_W\n\nic1oc1iw2kw1", "f:3: cannot express ic1oc1iw2kw1: --dir=BWD_W (f:1)"},
    {"--dir=BWD_D ic1oc1iw2kw1", "--dir=BWD_D"},
    {"--alg=wino ic1oc1iw2kw1", "--alg=wino"},
    {"--dt=f64 ic1oc1iw2kw1", "--dt=f64"},
    {"--dt=f32:bf16:f32 ic1oc1iw2kw1", "takes weights of f32"},
    {"--stag=aBx8b ic1oc1iw2kw1", "--stag=aBx8b"},
    {"--attr-fpmath=any ic1oc1iw2kw1", "--attr-fpmath=any"},
    {"--dt=bf16 --attr-acc-mode=relaxed 2x2:2x2", "sums are in"},
    {"--attr-post-ops=dw:k3s1p1 ic1oc1iw2kw1", "depthwise"},
    {"--attr-post-ops=add:s8 ic1oc1iw2kw1", "must be f32"},
    {"--attr-post-ops=sum:1:3 ic1oc1iw2kw1", "zero point"},
    {"--attr-post-ops=mul:f32:per_dim_0 ic1oc1iw2kw1", "not per_dim_0"},
    {"--attr-zero-points=wei:common:1 ic1oc1iw2kw1", "a zero point is"},
    {"\n--rnn\n\n--reset", "f:2: cannot express --rnn"},
    {"--deconv g2ic2oc3iw2kw1", "do not divide"},
    {"--deconv ic1oc1iw2kw1pw1", "pw1 leaves no output"},
    {"--pool ic1oc1iw2kw1", "pool has no key for g or oc"},
    {"--alg=linear ic1iw2kw1", "the algorithms of pool are: max, avg_np, avg_p"},
    {"--matmul 2x3", "as in 4x8:8x2"},
    {"--softmax 2x3:3x2", "one shape"},
    {"2x3:4x2", "K = 3"},
    {"2x3:1x3x2", "the same rank"},
    {"2x3:3x4:2x5", "an output of 2x4, not 2x5"},
    {"2x3:3x", "'' does not start with a size"},
    {"2x3,4x5", "',4x5' follows its sizes"},
    {"1x1x1x1x1x2x3:1x1x1x1x1x3x2", "more than 6 axes"},
    {"--dtag=ba 2x3:3x4", "--dtag=ba"},
    {"--bia-dt=f32 5x2x3:5x3x4", "--bia_mask=4"},
    {"--attr-post-ops=add:f32:2 5x2x3:5x3x4", "not 2"},
    {"ic1oc1iw9ow2kw1", "negative pad"},
    {"g2ic3oc2iw2kw1", "3 input channels do not divide into groups=2"},
    {"ic1oc1iw2", "needs iw and kw"},
    {"ic1oc1iw2kw9", "more than the padded input"},
    {"ic1ih2", "needs both ih and oh"},
    {"ic1id2od2iw2ow2", "none for h"},
    {"ic1iw2ow3xy4", "'xy4'"},
    {"ic99999999999iw2ow3", "past the limit"},
    {"--batch=f", "16 levels"},
    {"--batch=absent", "f:1: absent: No such file"},
    {"--match=(", "--match=("},
    {"--match=ic\\d", "[0-9]"},
    {"--match=a++++++++++++++++++++++++", "past the limit"},
    {"ic1iw2ow3\\\n", "ends after a backslash"},
    {"--mb=" TEN " --dir=" TEN " --dt=" TEN " --tag=" TEN " --alg=" TEN " --sdt=, ic1iw2ow3",
     "limit of 100000"},
};

START_TEST(faults_are_named)
{
    const char *path = opc_test_text("f", faults[_i].text);
    ck_assert_refused(opc_read_benchdnn(path, opc_test_collect, &(opc_test_cases){0}),
                      faults[_i].message);
}
END_TEST

START_TEST(skipping_names_each_problem_and_keeps_the_rest)
{
    char *report;
    size_t length;
    FILE *skipped = open_memstream(&report, &length);
    opc_test_cases cases = {0};
    const char *path = opc_test_text("f", "--dir=BWD_W,FWD_D\nic1iw2ow3\nic1oc1iw9ow2kw1\n");
    ck_assert_ok(opc_read_benchdnn_as(path, NULL, skipped, opc_test_collect, &cases));
    fclose(skipped);
    ck_assert_str_eq(cases.lines, ROW "\n");
    ck_assert(strstr(report, "f:2: skipped: cannot express ic1iw2ow3: --dir=BWD_W"));
    ck_assert(strstr(report, "f:3: skipped: cannot express ic1oc1iw9ow2kw1: its sizes"));
    free(report);
}
END_TEST

START_TEST(a_stated_driver_holds_until_the_file_names_another)
{
    opc_test_cases cases = {0};
    const char *path = opc_test_text("f", "ic1oc2iw2kw1 --conv ic1oc2iw2kw1");
    ck_assert_ok(opc_read_benchdnn_as(path, "Deconv", NULL, opc_test_collect, &cases));
    ck_assert_str_eq(cases.lines, "deconv src=2x1x2 weights=1x2x1 bias=1\n"
                                  "conv src=2x1x2 weights=2x1x1 bias=1\n");
    ck_assert_refused(opc_read_benchdnn_as(path, "resampling", NULL, opc_test_collect, &cases),
                      "f:1: problem ic1oc2iw2kw1: resampling has no key");
    ck_assert_refused(opc_read_benchdnn_as(path, "rnn", NULL, opc_test_collect, &cases),
                      "is 'rnn', but must be conv, deconv");
}
END_TEST

OPC_TESTS(benchdnn)
{
    opc_test_in_folder(tests);
    tcase_add_loop_test(tests, batches_give_their_cases, 0, OPC_COUNT(batches));
    tcase_add_loop_test(tests, texts_give_their_cases, 0, OPC_COUNT(texts));
    tcase_add_loop_test(tests, faults_are_named, 0, OPC_COUNT(faults));
    tcase_add_test(tests, skipping_names_each_problem_and_keeps_the_rest);
    tcase_add_test(tests, a_stated_driver_holds_until_the_file_names_another);
}
