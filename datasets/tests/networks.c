#include "datasets/tests/files.h"

static const struct {
    const char *name;
    int count;
    const char *late_layer;
} networks[] = {
    {"ResNet50", 24, "conv src=1x1024x14x14 weights=2048x1024x1x1 stride=2 bias=1\n"},
    {"mobilenetv2", 34, "conv src=1x960x7x7 weights=320x960x1x1 bias=1\n"},
    {"binary_resnet18", 15, "binary_conv src=1x512x7x7 weights=512x512x3x3 pad=1 pad_value=0 "},
    {"fpn", 7, "resample_bwd src=1x256x200x336 dst=1x256x100x168 mode=nearest\n"},
    {"unet3d", 10, "resample src=1x128x16x24x24 dst=1x128x32x48x48 mode=linear\n"},
    {"resnet50", 24,
     "pool src=1x2048x7x7 mode=mean kernel=7\nmatmul src=1x2048 weights=1000x2048 "},
    {"vit", 17, "attention query=1x12x197x64 key=1x12x197x64 value=1x12x197x64\n"},
    {"whisper", 24, "attention query=1x6x1x64 key=1x6x1500x64 value=1x6x1500x64\n"},
    {"llama_small", 32, "matmul src=1x576 weights=49152x576 transpose=weights weights_type=q8_0\n"},
    {"llama_prompt", 20, "matmul src=512x14336 weights=4096x14336 transpose=weights "},
    {"llama_token", 16, "attention query=1x32x1x128 key=1x8x2048x128 value=1x8x2048x128 causal=1 "},
};

START_TEST(each_network_reaches_its_published_sizes)
{
    opc_test_cases cases = {0};
    ck_assert_ok(opc_network_cases(networks[_i].name, opc_test_collect, &cases));
    ck_assert_int_eq(cases.count, networks[_i].count);
    ck_assert_msg(strstr(cases.lines, networks[_i].late_layer), "%.2000s", cases.lines);
}
END_TEST

static opc_status refuse_large(void *context, const opc_case *c)
{
    (void)context;
    return opc_case_work(c) < 1e10 && opc_case_memory(c) < 0x1p30 ? OPC_OK
                                                                  : opc_fail("%s", c->line);
}

START_TEST(the_networks_of_a_level_are_small)
{
    ck_assert_ok(opc_network_cases(opc_networks[_i], refuse_large, NULL));
}
END_TEST

START_TEST(an_unknown_name_lists_the_networks)
{
    ck_assert_refused(opc_network_cases("vgg", opc_test_collect, NULL), "resnet50, mobilenetv2");
}
END_TEST

OPC_TESTS(networks)
{
    tcase_add_loop_test(tests, each_network_reaches_its_published_sizes, 0, OPC_COUNT(networks));
    tcase_add_loop_test(tests, the_networks_of_a_level_are_small, 0, OPC_LEVEL_NETWORKS);
    tcase_add_test(tests, an_unknown_name_lists_the_networks);
}
