/* What PoCL cannot build: Khronos sub-groups, integer dot products and `half`. clang checks it. */
#include <ctype.h>
#include <stdlib.h>

#include "ocl/planner/planner.h"
#include "ref/tests/support.h"

static void plan_on_khronos_device(const opc_variant *variant, const char *keys, int version,
                                   opc_plan *plan)
{
    static opc_case c;
    static opc_limits limits = {.memory = 1 << 30,
                                .largest_buffer = 1 << 30,
                                .local_memory = 1 << 15,
                                .largest_group = 256,
                                .largest_range = {256, 256, 256},
                                .largest_image = {8192, 8192},
                                .largest_image_buffer = 1 << 16,
                                .capabilities = OPC_HAS_EVERYTHING & ~OPC_HAS_INTEL_SUB_GROUPS};
    static const opc_files files;
    limits.version = version;
    opc_kernel kernel;
    opc_test_case(&c, "%s %s", variant->example, keys);
    ck_assert_ok(opc_kernel_read(variant->name, &c, OPC_GENERIC, &kernel));
    ck_assert_ok(opc_kernel_plan(&kernel, &c, &(opc_plan_options){&limits, &files, NULL}, plan));
    ck_assert_str_eq(plan->skip, "");
}

static const struct {
    const char *op, *variant, *keys, *uses;
} kernels[] = {
    {"conv", "1x1_subgroup", "", "#define SUB_GROUPS_KHRONOS 1"},
    {"eltwise", "blocked", "", "#define SUB_GROUPS_KHRONOS 1"},
    {"matmul", "gemv", "", "#define SUB_GROUP_REDUCE 1"},
    {"matmul", "gemv_image", "precision=q8", "#define INTEGER_DOT 1"},
    {"matmul", "tiled_half", "", "#define NATIVE_HALF 1"},
    {"conv", "image_half", "", "#define NATIVE_HALF 1"},
};

START_TEST(clang_accepts_it_for_opencl_2_and_3)
{
    static opc_plan plan;
    const opc_op *op;
    ck_assert_ok(opc_op_find(kernels[_i / 2].op, &op));
    plan_on_khronos_device(opc_variant_find(op, kernels[_i / 2].variant), kernels[_i / 2].keys,
                           _i % 2 ? 30 : 20, &plan);
    ck_assert_ptr_nonnull(strstr(plan.program->source, kernels[_i / 2].uses));
    char command[256];
    snprintf(command, sizeof command, "clang -x cl -target spir64 -fsyntax-only -Werror %s -",
             plan.program->options);
    FILE *clang = popen(command, "w"); // NOLINT(cert-env33-c)
    ck_assert_ptr_nonnull(clang);
    fputs(plan.program->source, clang);
    ck_assert_int_eq(pclose(clang), 0);
    opc_plan_release(&plan);
}
END_TEST

static bool has_word(const char *source, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = source + 1; *at; at++)
        if (!strncmp(at, "/*", 2))
            at = strstr(at, "*/");
        else if (!strncmp(at, word, length) && !isalnum(at[-1]) && at[-1] != '_' &&
                 !isalnum(at[length]) && at[length] != '_')
            return true;
    return false;
}

/* clang lets these pass, and other compilers do not. */
START_TEST(no_kernel_uses_a_reserved_name)
{
    static const char *const reserved[] = {"quad", "complex", "imaginary", "ulonglong", "pipe"};
    static opc_plan plan;
    for (const opc_variant *const *variant = opc_variants_of(opc_ops[_i]); *variant; variant++) {
        plan_on_khronos_device(*variant, "", 30, &plan);
        ck_assert(has_word(plan.program->source, "global"));
        for (int i = 0; i < OPC_COUNT(reserved); i++)
            ck_assert_msg(!has_word(plan.program->source, reserved[i]), "%s has the name %s",
                          (*variant)->name, reserved[i]);
        opc_plan_release(&plan);
    }
}
END_TEST

OPC_TESTS(khronos)
{
    tcase_add_loop_test(tests, no_kernel_uses_a_reserved_name, 0, OPC_OPS);
    if (system("command -v clang >/dev/null") == 0) // NOLINT(cert-env33-c)
        tcase_add_loop_test(tests, clang_accepts_it_for_opencl_2_and_3, 0, 2 * OPC_COUNT(kernels));
    else
        puts("The Khronos kernels are not compiled, since clang is not installed.");
}
