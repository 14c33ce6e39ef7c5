#include "ocl/planner/planner.h"

#include <stdlib.h>

#include "ref/tests/support.h"

#define BLOCKED "eltwise src=4x32x2x2,4x32x2x2 type=s8 layout=n4c32"

static const opc_limits roomy = {.version = 30,
                                 .compute_units = 2,
                                 .memory = UINT64_C(1) << 40,
                                 .largest_buffer = UINT64_C(1) << 38,
                                 .local_memory = 1 << 16,
                                 .largest_group = 1024,
                                 .largest_range = {1024, 1024, 1024},
                                 .largest_image = {8192, 8192},
                                 .largest_image_buffer = 1 << 16,
                                 .capabilities = OPC_HAS_LONG | OPC_HAS_HALF | OPC_HAS_IMAGES};

/* Valid until the next call. */
static const opc_plan *plan_of(const char *line, const char *kernel_line, opc_build build,
                               const opc_limits *limits)
{
    static opc_case c;
    static opc_plan plan;
    static const opc_files files;
    opc_plan_options options = {limits, &files, NULL};
    opc_kernel kernel;
    opc_test_case(&c, "%s", line);
    opc_plan_release(&plan);
    ck_assert_ok(opc_kernel_read(kernel_line, &c, build, &kernel));
    ck_assert_ok(opc_kernel_plan(&kernel, &c, &options, &plan));
    return &plan;
}

/* Stands for the text and options of one of the direct kernel's programs. */
static uint64_t key_of(const char *line, opc_build build, int program)
{
    const opc_program *p = &plan_of(line, "direct", build, &roomy)->program[program];
    char hex[17];
    opc_sha256_hex(p->source, p->length, hex, 8);
    opc_sha256_hex(p->options, strlen(p->options), hex + 8, 8);
    return strtoull(hex, NULL, 16);
}

static int64_t define_of(const opc_plan *plan, const char *name)
{
    char start[64];
    int length = snprintf(start, sizeof start, "#define %s ", name);
    const char *found = strstr(plan->program->source, start);
    return found ? strtoll(found + length, NULL, 10) : -1;
}

static bool is_wide(const char *line)
{
    return strstr(plan_of(line, "direct", OPC_GENERIC, &roomy)->program->source,
                  "typedef long index_t");
}

START_TEST(each_variant_plans_its_example_and_names_its_kernels)
{
    const opc_variant *const *variants = opc_variants_of(opc_ops[_i]);
    ck_assert_str_eq(variants[0]->name, "direct");
    ck_assert_ptr_eq(opc_variant_find(opc_ops[_i], "DIRECT"), variants[0]);
    ck_assert_ptr_null(opc_variant_find(opc_ops[_i], "other"));
    for (; *variants; variants++) {
        const opc_plan *plan =
            plan_of((*variants)->example, (*variants)->name, OPC_GENERIC, &roomy);
        ck_assert_str_eq(plan->skip, "");
        ck_assert_int_gt(plan->launch_count, 0);
        for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
            ck_assert_ptr_nonnull(strstr(plan->program[l->program].source, l->kernel));
    }
}
END_TEST

START_TEST(generic_cases_share_a_program_and_specialised_ones_do_not)
{
    const char *a = "conv src=1x2x5x5 weights=3x2x3x3";
    const char *b = "conv src=2x4x9 weights=4x2x2 groups=2 type=s8 layout=c16 post=mul:full,relu";
    ck_assert_uint_eq(key_of(a, OPC_GENERIC, 0), key_of(b, OPC_GENERIC, 0));
    ck_assert_uint_ne(key_of(a, OPC_SPECIALISED, 0), key_of(b, OPC_SPECIALISED, 0));
    ck_assert_uint_ne(key_of(a, OPC_SPECIALISED, 0), key_of(a, OPC_UNOPTIMISED, 0));
    ck_assert_uint_ne(key_of("convert src=4 post=scale:2", OPC_SPECIALISED, 0),
                      key_of("convert src=4 post=scale:-2", OPC_SPECIALISED, 0));
}
END_TEST

START_TEST(a_specialised_task_gives_a_stale_generic_program_no_arguments)
{
    for (int build = 0; build < OPC_BUILDS; build++) {
        const opc_plan *plan = plan_of("convert src=7", "direct", (opc_build)build, &roomy);
        const opc_buffer *buffer = &plan->buffer[plan->launch->argument->buffer];
        const int32_t *table = buffer->contents;
        int32_t any = 0;
        for (int i = 0; i < buffer->elements; i++)
            any |= table[i];
        ck_assert_int_eq(any != 0, build == OPC_GENERIC);
    }
}
END_TEST

START_TEST(a_costly_generic_chain_runs_in_converts_program)
{
    const char *line = "resample src=1x2x5 dst=1x2x7 post=tanh";
    ck_assert_int_eq(plan_of(line, "direct", OPC_SPECIALISED, &roomy)->program_count, 1);
    ck_assert_int_eq(plan_of(line, "direct", OPC_GENERIC, &roomy)->program_count, 2);
    ck_assert_uint_eq(key_of(line, OPC_GENERIC, 0),
                      key_of("resample src=1x1x1 dst=1x1x1", OPC_GENERIC, 0));
    ck_assert_uint_eq(key_of(line, OPC_GENERIC, 1),
                      key_of("convert src=3 post=exp", OPC_GENERIC, 0));
}
END_TEST

START_TEST(indices_are_wide_only_where_they_must_be)
{
    static const char *const wide[] = {
        "convert src=2147483649 type=u8",
        "convert src=1x1x1x1 type=u8 halo=30000",
        "conv src=1x1x1 weights=1x1x1 pad=2000000000 stride=2000000000",
        "binary_conv src=1x50000x1 weights=50000x50000x1",
        "resample src=1x1x50021 dst=1x1x49999",
    };
    for (int i = 0; i < OPC_COUNT(wide); i++)
        ck_assert_msg(is_wide(wide[i]), "%s", wide[i]);
    ck_assert(!is_wide("convert src=32x256x112x112"));
}
END_TEST

static void assert_skipped(const char *line, const char *variant, const opc_limits *limits,
                           const char *part)
{
    const char *reason = plan_of(line, variant, OPC_GENERIC, limits)->skip;
    ck_assert_msg(strstr(reason, part), "%s: \"%s\" lacks \"%s\"", line, reason, part);
}

START_TEST(what_a_device_lacks_is_a_skip_with_a_reason)
{
    opc_limits small = roomy;
    small.largest_buffer = 1 << 20;
    small.memory = 3 << 19;
    small.largest_group = 16;
    small.capabilities = 0;
    assert_skipped("convert src=263000 dst_type=u8", "direct", &small, "src needs");
    assert_skipped("convert src=200000", "direct", &small, "its buffers need");
    assert_skipped("resample src=1x1x50021 dst=1x1x49999", "direct", &small, "64-bit");
    assert_skipped("convert src=8 type=f16", "vector_half", &small, "cl_khr_fp16");
    assert_skipped(BLOCKED, "blocked", &small, "work-groups of 32");
    assert_skipped("convert src=1x8 layout=c16", "vector", &roomy, "takes only");
    ck_assert_uint_eq(plan_of("convert src=99", "direct", OPC_GENERIC, &small)->launch->local[0],
                      16);
}
END_TEST

START_TEST(a_relaxed_build_is_of_an_opencl_c_that_limits_its_errors)
{
    opc_limits limits = roomy;
    ck_assert_ptr_nonnull(strstr(plan_of(BLOCKED, "direct", OPC_FAST_MATH, &limits)->skip, "2.0"));
    limits.capabilities |= _i ? OPC_HAS_C_3_0 : OPC_HAS_C_2_0;
    const opc_plan *plan = plan_of(BLOCKED, "direct", OPC_FAST_MATH, &limits);
    ck_assert_str_eq(plan->skip, "");
    ck_assert_ptr_nonnull(strstr(plan->program->options, _i ? "-cl-std=CL3.0" : "-cl-std=CL2.0"));
    plan = plan_of(BLOCKED, "direct", OPC_SPECIALISED, &limits);
    ck_assert_ptr_null(strstr(plan->program->options, "-cl-std"));
}
END_TEST

START_TEST(sub_groups_come_from_the_best_source)
{
    opc_limits limits = roomy;
    ck_assert_ptr_null(plan_of(BLOCKED, "direct", OPC_GENERIC, &limits)->sub_groups);
    ck_assert_str_eq(plan_of(BLOCKED, "blocked", OPC_GENERIC, &limits)->sub_groups, "local memory");
    limits.capabilities |= OPC_HAS_SHUFFLES;
    limits.intel_sub_groups = 16 | 32;
    ck_assert_str_eq(plan_of(BLOCKED, "blocked", OPC_GENERIC, &limits)->sub_groups, "khronos");
    limits.intel_sub_groups |= 8;
    ck_assert_str_eq(plan_of(BLOCKED, "blocked", OPC_GENERIC, &limits)->sub_groups, "intel");
}
END_TEST

START_TEST(large_specialised_vectors_are_16_bytes_and_aligned_where_that_is_true)
{
    static const struct {
        const char *line;
        int width, aligned;
    } rows[] = {
        {"convert src=32x256x56x56", 4, 1},
        {"convert src=32x255x55x55 type=f16", 8, 1},
        {"convert src=32x256x56x56 dst_halo=1", 4, 0},
        {"eltwise src=32x256x56x56,1x256x1x1 type=s8", 16, 1},
        {"eltwise src=32x256x55x55,1x256x1x1", 4, 0},
        {"broadcast src=256x1x1 dst=32x256x56x56", 4, 1},
        {"resample src=32x256x56x56 dst=32x256x112x112 mode=linear", 4, 1},
        {"resample src=32x256x56x56 dst=32x256x112x113 mode=linear", 4, 0},
        {"resample src=32x256x56x56 dst=32x256x112x113", 2, 0}, /* a copy with ragged rows */
    };
    for (int i = 0; i < OPC_COUNT(rows); i++) {
        const opc_plan *plan = plan_of(rows[i].line, "vector", OPC_SPECIALISED, &roomy);
        ck_assert_int_eq(define_of(plan, "WIDTH"), rows[i].width);
        ck_assert_msg(define_of(plan, "ALIGNED") == rows[i].aligned, "%s", rows[i].line);
    }
}
END_TEST

START_TEST(a_kernel_line_fixes_the_text_whatever_the_seed)
{
    for (int seed = 0; seed < 5; seed++) {
        char line[64];
        snprintf(line, sizeof line, "convert src=99 seed=%d", seed);
        ck_assert_int_eq(
            define_of(plan_of(line, " Vector\tWIDTH=3\r\n", OPC_GENERIC, &roomy), "WIDTH"), 3);
    }
    opc_case c;
    opc_kernel kernel;
    opc_test_case(&c, "convert src=99 seed=1");
    ck_assert_ok(opc_kernel_read("vector", &c, OPC_GENERIC, &kernel));
    ck_assert_str_eq(kernel.line, "vector width=8 repeat=1");
    ck_assert_refused(opc_kernel_read("vector width=5", &c, OPC_GENERIC, &kernel),
                      "width=5 is not one of 2, 3, 4, 8, 16");
    ck_assert_refused(opc_kernel_read("direct width=4", &c, OPC_GENERIC, &kernel),
                      "no parameter 'width'");
    ck_assert_refused(opc_kernel_read("tiled", &c, OPC_GENERIC, &kernel),
                      "convert has no variant 'tiled'");
}
END_TEST

OPC_TESTS(plan)
{
    tcase_add_test(tests, a_kernel_line_fixes_the_text_whatever_the_seed);
    tcase_add_loop_test(tests, each_variant_plans_its_example_and_names_its_kernels, 0, OPC_OPS);
    tcase_add_test(tests, generic_cases_share_a_program_and_specialised_ones_do_not);
    tcase_add_test(tests, a_specialised_task_gives_a_stale_generic_program_no_arguments);
    tcase_add_test(tests, a_costly_generic_chain_runs_in_converts_program);
    tcase_add_test(tests, indices_are_wide_only_where_they_must_be);
    tcase_add_test(tests, what_a_device_lacks_is_a_skip_with_a_reason);
    tcase_add_loop_test(tests, a_relaxed_build_is_of_an_opencl_c_that_limits_its_errors, 0, 2);
    tcase_add_test(tests, sub_groups_come_from_the_best_source);
    tcase_add_test(tests, large_specialised_vectors_are_16_bytes_and_aligned_where_that_is_true);
}
