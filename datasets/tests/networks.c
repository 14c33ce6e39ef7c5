#include "datasets/tests/files.h"

static const struct {
    const char *name;
    int count;
    const char *late_layer;
} networks[] = {
    {"ResNet50", 20, "conv src=1x1024x14x14 weights=2048x1024x1x1 stride=2 bias=1\n"},
    {"mobilenetv2", 31, "conv src=1x960x7x7 weights=320x960x1x1 bias=1\n"},
    {"binary_resnet18", 11, "binary_conv src=1x512x7x7 weights=512x512x3x3 pad=1 pad_value=0 "},
    {"fpn", 6, "resample_bwd src=1x256x200x336 dst=1x256x100x168 mode=nearest\n"},
    {"unet3d", 6, "resample src=1x128x16x24x24 dst=1x128x32x48x48 mode=linear\n"},
};

START_TEST(each_network_reaches_its_published_sizes)
{
    opc_test_cases cases = {0};
    ck_assert_ok(opc_network_cases(networks[_i].name, opc_test_collect, &cases));
    ck_assert_int_eq(cases.count, networks[_i].count);
    ck_assert_msg(strstr(cases.lines, networks[_i].late_layer), "%.2000s", cases.lines);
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
    tcase_add_test(tests, an_unknown_name_lists_the_networks);
}
