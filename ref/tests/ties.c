/* fill=ties lands results on the output type's ties and beside them, after the scale. */
#include <stdio.h>

#include "ref/tests/draw.h"
#include "ref/tests/support.h"

typedef struct {
    double on, below, above; /* shares of the outputs */
} shares;

/* How far x is from the nearest tie of `type`, in steps of the type and away from zero. */
static double from_tie(opc_type type, double x)
{
    const opc_type_info *info = &opc_types[type];
    if (!(x > info->min - 1 && x < info->max + 1) || x == 0)
        return 0.5;
    double steps = fabs(x);
    if (!info->integer)
        steps = ldexp(steps, info->precision - 1 - (int)opc_max(ilogb(x), info->min_exponent));
    return steps - floor(steps) - 0.5;
}

/* Counts only results that every device must round alike: the others test no tie rule. */
static shares measure(const char *line)
{
    solved s;
    solve(&s, NULL, "%s fill=ties", line);
    opc_case unconverted = s.c;
    unconverted.dst.type = unconverted.dst_type = OPC_F32;
    opc_result *before;
    ck_assert_ok(opc_compute(&unconverted, &s.inputs, &s.result->model, NULL, &before));
    shares found = {0};
    for (int64_t i = 0; i < outputs_of(&s); i++) {
        opc_type type = s.c.dst_type;
        double share = opc_load(type, s.result->lo, i) == opc_load(type, s.result->hi, i);
        share /= (double)outputs_of(&s);
        double distance = from_tie(type, opc_load(OPC_F32, before->expected, i));
        found.on += distance == 0 ? share : 0;
        found.below += distance < 0 && distance >= -0.125 ? share : 0;
        found.above += distance > 0 && distance <= 0.125 ? share : 0;
    }
    opc_result_free(before);
    solved_release(&s);
    return found;
}

static void require(const char *line, double on, double beside)
{
    shares found = measure(line);
    ck_assert_msg(found.on >= on && fmin(found.below, found.above) >= beside,
                  "%s: %.3f on ties, %.3f below, %.3f above", line, found.on, found.below,
                  found.above);
}

static const char *const outputs[] = {"s8", "u8", "s32", "f16", "bf16"};

static const struct {
    const char *line;
    double on, beside; /* the least shares, for any output type */
} reaches[] = {
    {"convert src=2048", 0.4, 0.1},
    {"convert src=2048 post=scale:0.0123", 0.4, 0.1},
    {"convert src=2048 post=linear:0.25:3", 0.3, 0.1},
    {"convert src=2048 type=s32 post=scale:0.125", 0.4, 0.1},
    {"eltwise src=2048,2048 post=scale:100", 0.3, 0.1},
    {"eltwise src=2048,2048 type=f16 post=scale:0.125", 0.25, 0.1},
    {"eltwise src=2048,2048 mode=prod", 0.25, 0.1},
    {"conv src=1x16x34 weights=64x16x3 bias=1 post=scale:0.1", 0.07, 0.05},
    {"conv src=1x16x34 weights=64x16x3 type=f16", 0.15, 0.01},
    {"conv src=1x600x16 weights=32x600x1 bias=1", 0.05, 0.05},
    {"conv src=1x16x34 weights=64x16x3 bias=1 type=s8 post=scale:0.125", 0.1, 0.05},
    {"conv src=1x16x34 weights=64x16x3 bias=1 type=u8 post=scale:0.1", 0.06, 0.04},
    {"conv src=1x16x34 weights=64x16x3 type=s8 post=mul:channel", 0.15, 0},
    {"resample_bwd src=1x32x256 dst=1x32x64", 0.15, 0.01},
};

START_TEST(results_land_on_ties_and_on_both_sides)
{
    for (int i = 0; i < OPC_COUNT(outputs); i++) {
        char line[160];
        snprintf(line, sizeof line, "%s dst_type=%s", reaches[_i].line, outputs[i]);
        require(line, reaches[_i].on, reaches[_i].beside);
    }
}
END_TEST

START_TEST(so_do_sums_of_narrow_types)
{
    require("eltwise src=2048,2048 type=bf16", 0.25, 0.1);
    require("convert src=2048 type=f16 post=add:full", 0.25, 0.1);
    require("eltwise src=2048,2048 type=s8 post=scale:0.125", 0.4, 0.2);
    require("eltwise src=1x32x64,1x32x64 type=s8 post=mul:channel", 0.35, 0);
}
END_TEST

START_TEST(both_saturation_edges_are_met_from_both_sides)
{
    static const double edges[] = {-128.5, -127.5, 126.5, 127.5, 65520, -65520};
    solved s;
    solve(&s, NULL, "convert src=2048 dst_type=%s post=scale:4 fill=ties", _i < 4 ? "s8" : "f16");
    int hits[3] = {0};
    for (int64_t i = 0; i < 2048; i++) {
        double off = 4 * input_at(&s, 0, i) / edges[_i] - 1;
        hits[1 + (off > 0) - (off < 0)] += fabs(off) < 0x1p-22;
    }
    ck_assert(hits[0] && hits[1] && hits[2]);
    solved_release(&s);
}
END_TEST

OPC_TESTS(ties)
{
    tcase_add_loop_test(tests, results_land_on_ties_and_on_both_sides, 0, OPC_COUNT(reaches));
    tcase_add_test(tests, so_do_sums_of_narrow_types);
    tcase_add_loop_test(tests, both_saturation_edges_are_met_from_both_sides, 0, 6);
}
