#include "ref/search/shrink.h"

#include "ref/ops/conv/conv.h"
#include "ref/tests/support.h"

static bool has_long_sums(const opc_case *c)
{
    return c->terms > 65535;
}

static bool has_odd_channels(const opc_case *c)
{
    int64_t channels = opc_conv_of(c)->geometry.channels;
    return channels % 2 && channels > 1;
}

static bool stores_half(const opc_case *c)
{
    return c->dst_type == OPC_F16;
}

static bool scales_a_wide_row(const opc_case *c)
{
    bool scales = false;
    for (int i = 0; i < c->post.count; i++)
        scales |= opc_post_is(&c->post.step[i], "scale");
    return scales && c->dst.shape.dim[c->dst.shape.rank - 1] > 16;
}

static bool has_long_rows(const opc_case *c)
{
    return c->dst.shape.dim[c->dst.shape.rank - 1] > 4 &&
           c->input[0].shape.dim[c->dst.shape.rank - 1] == 2;
}

static const struct {
    const char *from;
    bool (*fails)(const opc_case *c);
    const char *to;
} shrinkings[] = {
    {"conv src=2x130000x1x1 weights=3x130000x1x1 type=s8 post=relu seed=4", has_long_sums,
     "conv src=1x65536x1 weights=1x65536x1"},
    {"conv src=2x12x9x9 weights=8x3x3x3 groups=4 stride=2 pad=1 pad_end=2 bias=1", has_odd_channels,
     "conv src=1x3x1 weights=1x3x1"},
    {"eltwise src=2x3x4,1x3x1,4 coeffs=2,3,4 type=s8 dst_type=f16 layout=c16 halo=1", stores_half,
     "eltwise src=1,1 mode=sum dst_type=f16"},
    {"resample src=2x3x5x40 dst=2x3x9x50 mode=linear post=abs,scale:2,relu", scales_a_wide_row,
     "resample src=1x1x1 dst=1x1x17 mode=nearest post=scale:2"},
    {"permute src=3x9x4x2 order=2,3,0,1", has_long_rows, "permute src=5x2 order=1,0"},
};

static opc_choice by_predicate(void *context, const opc_case *candidate)
{
    return shrinkings[*(int *)context].fails(candidate) ? OPC_TAKE : OPC_KEEP_LOOKING;
}

START_TEST(keeps_only_what_the_failure_needs)
{
    opc_case c;
    opc_test_case(&c, "%s", shrinkings[_i].from);
    ck_assert(opc_shrink(&c, by_predicate, &_i));
    ck_assert_str_eq(c.line, shrinkings[_i].to);
}
END_TEST

static opc_choice give_up(void *context, const opc_case *candidate)
{
    (void)candidate;
    ++*(int *)context;
    return OPC_GIVE_UP;
}

START_TEST(stops_when_told_to)
{
    opc_case c;
    int calls = 0;
    opc_test_case(&c, "convert src=9x9 type=f16");
    ck_assert(!opc_shrink(&c, give_up, &calls));
    ck_assert_int_eq(calls, 1);
    ck_assert_str_eq(c.line, "convert src=9x9 type=f16");
}
END_TEST

OPC_TESTS(shrink)
{
    tcase_add_loop_test(tests, keeps_only_what_the_failure_needs, 0, OPC_COUNT(shrinkings));
    tcase_add_test(tests, stops_when_told_to);
}
