#include "ref/core/op.h"
#include "ref/search/domain.h"
#include "ref/tests/support.h"

/* What the drawn cases had. */
typedef struct {
    const opc_domain *domain;
    int count;
    unsigned fills;
    int64_t terms, least[OPC_MAX_SIZES], most[OPC_MAX_SIZES];
    char last[OPC_MAX_LINE + 1];
} seen;

static int note(void *context, const opc_case *c)
{
    seen *s = context;
    const opc_domain *d = s->domain;
    ck_assert_msg(opc_domain_compare(d, c) == OPC_OK, "%s: %s", c->line, opc_error());
    ck_assert_msg(!d->accepts || d->accepts(d->context, c) > 0, "%s is not accepted", c->line);
    for (int i = 0; i < d->sizes.count; i++) {
        int64_t size = opc_group_value(&d->sizes, UINT64_C(1) << i, c);
        s->least[i] = s->count ? opc_min(s->least[i], size) : size;
        s->most[i] = opc_max(s->most[i], size);
    }
    s->count++;
    s->fills |= 1u << c->fill;
    s->terms = opc_max(s->terms, c->terms);
    memcpy(s->last, c->line, sizeof s->last);
    return 1;
}

static seen draw_around(const char *example, const char *vary, opc_case_test accepts, int seed)
{
    static opc_domain domain;
    ck_assert_ok(opc_domain_read(example, vary, &domain));
    domain.accepts = accepts;
    seen s = {.domain = &domain};
    ck_assert_ok(opc_draw_around(&domain, 100, (uint64_t)seed, note, &s));
    ck_assert_int_ge(s.count, 100);
    return s;
}

START_TEST(every_size_of_every_op_varies)
{
    seen s = draw_around(opc_ops[_i]->example, NULL, NULL, 1);
    const opc_domain *d = s.domain;
    for (int i = 0; i < d->sizes.count; i++)
        ck_assert_msg(s.least[i] < s.most[i] || (s.most[i] == 1 && d->sizes.equals[i] < 0),
                      "size %d of %s stays as it is", i, d->example.line);
    ck_assert_int_ge(__builtin_popcount(s.fills), OPC_FILLS - 1);
    ck_assert_int_le(s.terms, 16384);
}
END_TEST

/* For each size, a letter for those that stay equal, or a dot if it stays as it is. */
static const char *const ties[][2] = {
    {"conv src=4x4x4 weights=4x4x3", "abcdbf"},
    {"eltwise src=1x8,1x8", "abab"},
    {"eltwise src=8x8,1x8,8", "ab.bb"},
    {"eltwise src=2x2x2x2,2x2x2x2,2x2x2x2,2x2x2x2,2x2x2x2,2x2x2x2,2x2x2x2",
     "abcdabcdabcdabcdabcdabcdabcd"},
    {"resample src=2x2x2 dst=2x2x2", "abcabf"},
};

START_TEST(ties_are_found_even_where_all_sizes_are_equal)
{
    opc_domain d;
    ck_assert_ok(opc_domain_read(ties[_i][0], NULL, &d));
    char found[OPC_MAX_SIZES + 1] = "";
    for (int i = 0; i < d.sizes.count; i++)
        found[i] = (char)(d.sizes.equals[i] < 0 ? '.' : 'a' + d.sizes.equals[i]);
    ck_assert_str_eq(found, ties[_i][1]);
}
END_TEST

static int64_t size_of(const opc_case *c, int input, int axis)
{
    return c->input[input].shape.dim[axis];
}

static int has_odd_residues(void *context, const opc_case *c)
{
    (void)context;
    return size_of(c, 0, 1) % 64 == 17 && size_of(c, 1, 0) % 64 == 0 && size_of(c, 1, 2) == 1;
}

static int is_square(void *context, const opc_case *c)
{
    (void)context;
    return size_of(c, 0, 0) == size_of(c, 0, 1);
}

static int never(void *context, const opc_case *c)
{
    (void)context;
    return !c;
}

START_TEST(sizes_run_from_1_to_sums_of_16384_terms)
{
    seen s = draw_around("conv src=2x8x9 weights=4x8x3", NULL, NULL, 1);
    ck_assert_int_eq(s.terms, 16384);
    for (int i = 0; i < 6; i++)
        ck_assert(s.least[i] == 1 && s.most[i] > 8);
    ck_assert_str_eq(s.last, draw_around("conv src=2x8x9 weights=4x8x3", NULL, NULL, 1).last);
    ck_assert_str_ne(s.last, draw_around("conv src=2x8x9 weights=4x8x3", NULL, NULL, 2).last);
}
END_TEST

START_TEST(sparse_constraints_are_met_even_if_the_example_does_not)
{
    seen s = draw_around("conv src=2x8x9 weights=64x8x1", NULL, has_odd_residues, 1);
    ck_assert(s.least[1] == 17 && s.most[1] > 16000 && s.least[3] == 64 && s.most[3] > 1000);
    s = draw_around("convert src=5x5", NULL, is_square, 1);
    ck_assert(s.least[0] == 1 && s.most[0] > 100);

    opc_domain d;
    ck_assert_ok(opc_domain_read("convert src=5", NULL, &d));
    d.accepts = never;
    ck_assert_refused(opc_draw_around(&d, 5, 1, note, NULL), "the constraints accept neither");
}
END_TEST

static int keeps_to_the_example(void *context, const opc_case *c)
{
    int *strided = context;
    *strided += strstr(c->line, "stride=") && strstr(c->line, "pad=");
    ck_assert_msg(!strstr(c->line, "pad_end") && !strstr(c->line, "dilation") &&
                      strstr(c->line, "type=f16 post=relu nan=either"),
                  "%s", c->line);
    return 1;
}

START_TEST(only_the_named_keys_vary)
{
    const char *example = "conv src=1x2x9x9 weights=2x2x3x3 type=f16 post=relu";
    opc_domain d;
    int strided = 0;
    ck_assert_ok(opc_domain_read(example, "Stride, pad", &d));
    ck_assert_ok(opc_draw_around(&d, 40, 1, keeps_to_the_example, &strided));
    ck_assert_int_gt(strided, 20);
    ck_assert_refused(opc_domain_read(example, "strides", &d), "conv has no key 'strides'");
    seen s = draw_around("conv src=1x8x9 weights=8x1x3 groups=8", "groups", NULL, 1);
    ck_assert(s.least[1] == 1 && s.most[1] > 8 && s.most[4] == 1);
}
END_TEST

static int has_many_channels(void *context, const opc_case *c)
{
    (void)context;
    return size_of(c, 0, 1) > 300;
}

START_TEST(shrinking_stays_in_the_domain)
{
    opc_domain d;
    opc_case c;
    ck_assert_ok(opc_domain_read("conv src=1x17x1 weights=64x17x1 type=f16 bias=1", NULL, &d));
    d.accepts = has_odd_residues;
    opc_test_case(&c, "conv src=3x6417x7 weights=448x6417x1 type=f16 bias=1 fill=wide seed=3");
    opc_shrink_within(&d, &c, has_many_channels, NULL);
    ck_assert_str_eq(c.line, "conv src=1x337x1 weights=64x337x1 bias=1 type=f16");

    ck_assert_ok(opc_domain_read("eltwise src=2x3,2x3", NULL, &d));
    opc_test_case(&c, "eltwise src=7x999,7x999");
    opc_shrink_within(&d, &c, has_many_channels, NULL);
    ck_assert_str_eq(c.line, "eltwise src=1x301,1x301 mode=sum");
}
END_TEST

static int has_a_bad_value(void *context, const opc_case *c)
{
    (void)context;
    return size_of(c, 0, 0) > (c->seed == 5 ? 2 : 40);
}

START_TEST(shrinking_tries_other_values)
{
    opc_domain d;
    opc_case c;
    ck_assert_ok(opc_domain_read("convert src=99", NULL, &d));
    opc_test_case(&c, "convert src=99");
    opc_shrink_within(&d, &c, has_a_bad_value, NULL);
    ck_assert_str_eq(c.line, "convert src=3 seed=5");
}
END_TEST

OPC_TESTS(draw)
{
    tcase_add_test(tests, shrinking_tries_other_values);
    tcase_add_loop_test(tests, every_size_of_every_op_varies, 0, OPC_OPS);
    tcase_add_loop_test(tests, ties_are_found_even_where_all_sizes_are_equal, 0, OPC_COUNT(ties));
    tcase_add_test(tests, sizes_run_from_1_to_sums_of_16384_terms);
    tcase_add_test(tests, sparse_constraints_are_met_even_if_the_example_does_not);
    tcase_add_test(tests, only_the_named_keys_vary);
    tcase_add_test(tests, shrinking_stays_in_the_domain);
}
