/* These run on PoCL, with a kernel cache of their own. */
#include "ocl/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "ocl/tests/folder.h"
#include "ref/tests/known.h"
#include "ref/tests/support.h"

/* convert, with a fault that the size of N picks. */
static const char faulty_kernel[] =
    "kernel void convert_direct(COMMON_BUFFERS, OUTPUT(src))\n"
    "{\n"
    "    OPEN_COMMON;\n"
    "    OPEN(src);\n"
    "    index_t at[AXES], fault = SIZE(DST, AXIS_N);\n"
    "    if (!locate_output(args, get_global_id(0), at))\n"
    "        return;\n"
    "    bool first = get_global_id(0) == 0;\n"
    "    uchar x = src[OFFSET(SRC, at)];\n"
    "    if (!(first && fault == 2))\n"
    "        dst[OFFSET(DST, at)] = x + (first && fault == 3);\n"
    "    if (first && fault == 4)\n"
    "        src[OFFSET(SRC, at)] = ~x;\n"
    "    if (first && fault >= 5 && fault <= 7)\n"
    "        dst[fault == 5 ? 0 : fault == 6 ? -1 : fault * PITCH(DST, AXIS_N)] = 1;\n"
    "    if (first && fault == 8)\n"
    "        src[fault * PITCH(SRC, AXIS_N)] = 1;\n"
    "}\n";

static const struct {
    opc_fault fault;
    const char *note, *printed; /* by us, and by the reproducer */
} faults[] = {
    [1] = {OPC_NO_FAULT, "", "PASS"},
    [2] = {OPC_NEVER_WRITTEN, "", "[0, 0, 0] expected"},
    [3] = {OPC_WRONG_VALUE, "", "1 of 15 elements are wrong"},
    [4] = {OPC_INPUT_CHANGED, "src changed", "input changed: src.bin"},
    [5] = {OPC_DIRTY_PADDING, "halo", "dirty padding"},
    [6] = {OPC_OUT_OF_BOUNDS, "1 bytes before the start of dst", "a guard of dst.bin"},
    [7] = {OPC_OUT_OF_BOUNDS, "0 bytes after the end of dst", "a guard of dst.bin"},
    [8] = {OPC_OUT_OF_BOUNDS, "0 bytes after the end of src", "a guard of src.bin"},
};

typedef struct {
    opc_case c;
    opc_cl_task task;
    opc_inputs inputs;
    opc_result *result;
    opc_cl_output output;
    opc_cl_trouble trouble;
} trial;

static void set_up(void)
{
    opc_test_folder_make();
    char *cache = realpath(opc_test_folder("cache"), NULL);
    setenv("POCL_CACHE_DIR", cache, 1);
    free(cache);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    opc_test_write("faulty", "convert_direct.cl", faulty_kernel);
}

static opc_cl_device *open_pocl(const char *build_options, const char *kernels)
{
    opc_cl_device *device;
    ck_assert_ok(opc_cl_open(
        0, &(opc_cl_options){build_options, kernels ? opc_test_folder(kernels) : NULL}, &device));
    ck_assert_msg(device, "these tests need PoCL's pocl.icd");
    return device;
}

/* For t->c. */
static void begin(trial *t, const opc_cl_device *device, const char *variant, opc_build build,
                  const void *const *given)
{
    opc_model model = opc_cl_model(device);
    t->task = (opc_cl_task){&t->c, opc_variant_find(t->c.op, variant), build};
    ck_assert_ok(opc_inputs_make(&t->c, given, &t->inputs));
    ck_assert_ok(opc_compute(&t->c, &t->inputs, &model, opc_best_tier(), &t->result));
}

static opc_fault run(trial *t, opc_cl_device *device)
{
    opc_cl_status status =
        opc_cl_run(device, &t->task, &t->inputs, t->result, &t->output, &t->trouble);
    ck_assert_msg(status == OPC_CL_DONE, "%s: %s", t->c.line, t->trouble.reason);
    return t->output.verdict.fault;
}

static void end(trial *t)
{
    opc_result_free(t->result);
    opc_inputs_release(&t->inputs);
}

/* Builds a task's reproducer, runs it, and returns its exit status. */
static int reproduce(trial *t, opc_cl_device *device, const char *printed)
{
    const char *folder = opc_test_folder(t->c.id);
    ck_assert_ok(opc_cl_write_reproducer(device, &t->task, &t->inputs, t->result, folder));
    char command[512], text[4096] = "";
    snprintf(command, sizeof command,
             "cd %s && cc -Wall -Wextra -Werror repro.c -lOpenCL && ./a.out", folder);
    FILE *out = popen(command, "r");
    ck_assert_ptr_nonnull(out);
    size_t length = fread(text, 1, sizeof text - 1, out);
    int status = pclose(out);
    ck_assert_msg(length && strstr(text, printed), "%s: \"%s\" lacks \"%s\"", t->c.line, text,
                  printed);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

START_TEST(the_known_answers_hold)
{
    opc_cl_device *device = open_pocl(NULL, NULL);
    for (int i = 0; i < OPC_KNOWN_ANSWERS; i++) {
        opc_known_answer known;
        opc_known_answer_load(i, &known);
        trial t = {.c = known.c};
        begin(&t, device, "direct", OPC_GENERIC, known.inputs.data);
        ck_assert_int_eq(run(&t, device), OPC_NO_FAULT);
        opc_known_answer_check(&known, t.output.dense, "PoCL");
        end(&t);
        opc_known_answer_release(&known);
    }
    opc_cl_close(device);
}
END_TEST

/* No level that `make check` runs has tensors so large that vectors are chosen for speed. */
START_TEST(large_vectors_with_tails_are_right)
{
    static const char *const lines[] = {
        "eltwise src=3x349531,3x349531 type=s8",
        "resample src=1x7x190x200 dst=1x7x380x400 mode=linear",
    };
    opc_cl_device *device = open_pocl(NULL, NULL);
    for (int i = 0; i < OPC_COUNT(lines); i++) {
        trial t;
        opc_test_case(&t.c, "%s", lines[i]);
        begin(&t, device, "vector", OPC_SPECIALISED, NULL);
        ck_assert_int_eq(run(&t, device), OPC_NO_FAULT);
        end(&t);
    }
    opc_cl_close(device);
}
END_TEST

START_TEST(each_fault_is_named_in_shared_and_separate_buffers_and_by_the_reproducer)
{
    opc_cl_device *device = open_pocl(NULL, "faulty");
    for (int n = 1; n < OPC_COUNT(faults); n++)
        for (int large = 0; large < 2; large++) {
            trial t;
            opc_test_case(&t.c, "convert src=%dx1x5 type=u8 halo=%d dst_halo=1", n, large << 21);
            begin(&t, device, "direct", OPC_GENERIC, NULL);
            ck_assert_int_eq(run(&t, device), faults[n].fault);
            ck_assert_ptr_nonnull(strstr(t.output.verdict.note, faults[n].note));
            if (!large)
                ck_assert_int_eq(reproduce(&t, device, faults[n].printed), n > 1);
            end(&t);
        }
    opc_cl_close(device);
}
END_TEST

START_TEST(the_reproducer_runs_two_stages_into_a_blocked_half_output)
{
    opc_cl_device *device = open_pocl("-DQUOTED=\"?\"", NULL);
    trial t;
    opc_test_case(
        &t.c,
        "broadcast src=3x1 dst=5x3x2 dst_type=f16 dst_layout=n4c32 post=tanh,scale:1e-4,sum:1");
    begin(&t, device, "direct", OPC_GENERIC, NULL);
    ck_assert_int_eq(reproduce(&t, device, "PASS"), 0);
    ck_assert_refused(opc_cl_write_reproducer(device, &t.task, &t.inputs, t.result, "no/such"),
                      "cannot write no/such/");
    end(&t);
    opc_cl_close(device);
}
END_TEST

START_TEST(a_failed_build_has_its_log_and_costs_nothing_else)
{
    opc_test_write("broken", "broadcast_direct.cl", "\nnot a kernel");
    opc_cl_device *device = open_pocl(NULL, "broken");
    trial t;
    opc_test_case(&t.c, "broadcast src=2 dst=4");
    t.task = (opc_cl_task){&t.c, opc_variant_find(t.c.op, "direct"), OPC_GENERIC};
    ck_assert_int_eq(opc_cl_build(device, &t.task, &t.trouble), OPC_CL_FAILED);
    ck_assert_str_eq(t.trouble.cause, "CL_BUILD_PROGRAM_FAILURE");
    ck_assert_ptr_nonnull(strstr(t.trouble.reason, "broadcast_direct.cl:2"));
    opc_test_case(&t.c, "convert src=4");
    begin(&t, device, "direct", OPC_GENERIC, NULL);
    ck_assert_int_eq(run(&t, device), OPC_NO_FAULT);
    end(&t);
    opc_cl_close(device);
}
END_TEST

START_TEST(timing_leaves_a_sum_right)
{
    opc_cl_device *device = open_pocl(NULL, NULL);
    trial t;
    opc_test_case(&t.c, "convert src=5000 post=sum:1");
    begin(&t, device, "direct", OPC_GENERIC, NULL);
    double seconds[] = {-1, -1, -1};
    ck_assert_int_eq(
        opc_cl_time(device, &t.task, &t.inputs, t.result, seconds, 2, &t.output, &t.trouble),
        OPC_CL_DONE);
    ck_assert_int_eq(t.output.verdict.fault, OPC_NO_FAULT);
    ck_assert(seconds[0] > 0 && seconds[1] > 0 && seconds[2] == -1);
    size_t bytes = 1 << 16;
    ck_assert_int_eq(opc_cl_time_copy(device, &bytes, seconds + 2, 1, &t.trouble), OPC_CL_DONE);
    ck_assert(seconds[2] > 0);
    end(&t);
    opc_cl_close(device);
}
END_TEST

START_TEST(the_description_shows_a_replaced_kernel)
{
    opc_cl_device *device = open_pocl(NULL, "faulty"), *none;
    json_t *description = opc_cl_describe(device);
    const char *platform, *first, *hash;
    ck_assert_int_eq(json_unpack(description, "{ss s[s] s{ss}}", "platform", &platform, "variants",
                                 &first, "kernels", "convert_direct.cl", &hash),
                     0);
    char expected[65];
    opc_sha256_hex(faulty_kernel, strlen(faulty_kernel), expected, 64);
    ck_assert_str_eq(hash, expected);
    ck_assert_str_eq(platform, "Portable Computing Language");
    ck_assert_str_eq(first, "direct");
    ck_assert_ok(opc_cl_open(1000, NULL, &none));
    ck_assert_ptr_null(none);
    json_decref(description);
    opc_cl_close(device);
}
END_TEST

/* PoCL and LLVM keep memory to the end. What our own files leak is still reported. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libpocl\nleak:libLLVM\nleak:libclang\nleak:libhwloc\n";
}

OPC_TESTS(run)
{
    tcase_add_unchecked_fixture(tests, set_up, opc_test_folder_remove);
    tcase_add_test(tests, the_known_answers_hold);
    tcase_add_test(tests, large_vectors_with_tails_are_right);
    tcase_add_test(tests, each_fault_is_named_in_shared_and_separate_buffers_and_by_the_reproducer);
    tcase_add_test(tests, the_reproducer_runs_two_stages_into_a_blocked_half_output);
    tcase_add_test(tests, a_failed_build_has_its_log_and_costs_nothing_else);
    tcase_add_test(tests, timing_leaves_a_sum_right);
    tcase_add_test(tests, the_description_shows_a_replaced_kernel);
}
