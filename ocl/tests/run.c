/* These run on PoCL, with a kernel cache of their own. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "conformance/reproducer/reproducer.h"
#include "ocl/tests/folder.h"
#include "ocl/tests/trial.h"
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

/* Each test has a process of its own. */
static opc_trial t;
static opc_executor *device;

static void set_up(void)
{
    opc_test_folder_make();
    char *cache = realpath(opc_test_folder("cache"), NULL);
    setenv("POCL_CACHE_DIR", cache, 1);
    free(cache);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    opc_test_write("faulty", "convert_direct.cl", faulty_kernel);
}

static void open_pocl(void)
{
    ck_assert_ok(opc_opencl_open(0, &device));
    ck_assert_msg(device, "these tests need PoCL's pocl.icd");
}

static void close_pocl(void)
{
    opc_trial_release(&t);
    device->close(device);
}

static void begin(const char *line, const char *kernel, opc_build build)
{
    opc_test_case(&t.c, "%s", line);
    ck_assert_ok(opc_trial_begin(&t, device, kernel, build, NULL));
}

static opc_fault run(void)
{
    ck_assert_msg(opc_trial_run(&t) == OPC_RAN, "%s: %s", t.c.line, t.error.reason);
    return t.memory.verdict.fault;
}

static opc_status write_reproducer(const char *folder)
{
    return opc_reproducer_write(
        &(opc_reproduction){&t.plan, device->description, &t.inputs, t.result}, folder);
}

/* Builds the trial's reproducer, runs it, and returns its exit status. */
static int reproduce(const char *printed)
{
    const char *folder = opc_test_folder(t.c.id);
    ck_assert_ok(write_reproducer(folder));
    char command[512], text[4096] = "";
    snprintf(command, sizeof command,
             "cd %s && cc -Wall -Wextra -Werror repro.c -lOpenCL && ./a.out", folder);
    FILE *out = popen(command, "r");
    ck_assert_ptr_nonnull(out);
    size_t length = fread(text, 1, sizeof text - 1, out);
    int status = pclose(out);
    ck_assert_msg(length && strstr(text, printed), "%s: \"%s\" lacks \"%s\"", t.c.line, text,
                  printed);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

START_TEST(the_known_answers_hold)
{
    for (int i = 0; i < OPC_KNOWN_ANSWERS; i++) {
        opc_known_answer known;
        opc_known_answer_load(i, &known);
        t.c = known.c;
        ck_assert_ok(opc_trial_begin(&t, device, "direct", OPC_GENERIC, known.inputs.data));
        ck_assert_int_eq(run(), OPC_NO_FAULT);
        opc_known_answer_check(&known, t.memory.dense, "PoCL");
        opc_known_answer_release(&known);
    }
}
END_TEST

/* No level that `make check` runs has tensors so large that vectors are chosen for speed. */
START_TEST(large_vectors_with_tails_are_right)
{
    begin("eltwise src=3x349531,3x349531 type=s8", "vector", OPC_SPECIALISED);
    ck_assert_int_eq(run(), OPC_NO_FAULT);
    begin("resample src=1x7x190x200 dst=1x7x380x400 mode=linear", "vector", OPC_SPECIALISED);
    ck_assert_int_eq(run(), OPC_NO_FAULT);
}
END_TEST

START_TEST(each_fault_is_named_in_shared_and_separate_buffers_and_by_the_reproducer)
{
    ck_assert_ok(opc_files_replace(&t.files, opc_test_folder("faulty")));
    for (int n = 1; n < OPC_COUNT(faults); n++)
        for (int large = 0; large < 2; large++) {
            char line[80];
            snprintf(line, sizeof line, "convert src=%dx1x5 type=u8 halo=%d dst_halo=1", n,
                     large << 21);
            begin(line, "direct", OPC_GENERIC);
            ck_assert_int_eq(run(), faults[n].fault);
            ck_assert_ptr_nonnull(strstr(t.memory.verdict.note, faults[n].note));
            if (!large)
                ck_assert_int_eq(reproduce(faults[n].printed), n > 1);
        }
}
END_TEST

START_TEST(the_reproducer_runs_two_stages_into_a_blocked_half_output)
{
    t.build_options = "-DQUOTED=\"?\"";
    begin("broadcast src=3x1 dst=5x3x2 dst_type=f16 dst_layout=n4c32 post=tanh,scale:1e-4,sum:1",
          "direct", OPC_GENERIC);
    ck_assert_int_eq(reproduce("PASS"), 0);
    ck_assert_refused(write_reproducer("no/such"), "cannot write no/such/");
}
END_TEST

START_TEST(a_failed_build_has_its_log_and_costs_nothing_else)
{
    opc_test_write("broken", "broadcast_direct.cl", "\nnot a kernel");
    ck_assert_ok(opc_files_replace(&t.files, opc_test_folder("broken")));
    begin("broadcast src=2 dst=4", "direct", OPC_GENERIC);
    ck_assert_int_eq(opc_trial_run(&t), OPC_FAILED);
    ck_assert_str_eq(t.error.cause, "CL_BUILD_PROGRAM_FAILURE");
    ck_assert_ptr_nonnull(strstr(t.error.reason, "broadcast_direct.cl:2"));
    begin("convert src=4", "direct", OPC_GENERIC);
    ck_assert_int_eq(run(), OPC_NO_FAULT);
}
END_TEST

START_TEST(timing_leaves_a_sum_right)
{
    begin("convert src=5000 post=sum:1", "direct", OPC_GENERIC);
    opc_timings timings = {2, {-1, -1, -1}};
    ck_assert_int_eq(device->time(device, &t.memory, &timings, &t.error), OPC_RAN);
    ck_assert(timings.seconds[0] > 0 && timings.seconds[1] > 0 && timings.seconds[2] == -1);
    ck_assert_int_eq(run(), OPC_NO_FAULT);
    size_t bytes = 1 << 16;
    timings = (opc_timings){1, {-1}};
    ck_assert_int_eq(device->time_copy(device, &bytes, &timings, &t.error), OPC_RAN);
    ck_assert(timings.seconds[0] > 0);
}
END_TEST

/* A copy of 8 floats by a kernel that is no file of ours. The source arrives as `how` says. */
static void plan_text(const char *parameter, const char *value, opc_argument how)
{
    begin("convert src=8", "direct", OPC_GENERIC);
    opc_plan_release(&t.plan);
    opc_plan_begin(&t.plan, &t.c, &device->limits);
    how.buffer = opc_plan_add_buffer(&t.plan, opc_input_buffer(&t.c, 0, true));
    opc_program *program = &t.plan.program[t.plan.program_count++];
    int length = asprintf(&program->source,
                          "kernel void copy(global float *dst, %s, local float *held, float one)\n"
                          "{ int i = get_global_id(0); held[i] = %s; dst[i] = one * held[i]; }\n",
                          parameter, value);
    ck_assert_int_gt(length, 0);
    *program = (opc_program){program->source, strdup(""), OPC_FROM_SOURCE, (size_t)length, true};
    opc_launch *launch = opc_plan_add_launch(&t.plan, 0, "copy");
    launch->dimensions = 1;
    launch->global[0] = launch->local[0] = 8;
    opc_argument one = {OPC_ARG_VALUE, .bytes = sizeof(float)};
    memcpy(one.value, &(float){1}, sizeof(float));
    opc_launch_add(launch, (opc_argument){OPC_ARG_SUB_BUFFER, .buffer = OPC_BUFFER_DST});
    opc_launch_add(launch, how);
    opc_launch_add(launch, (opc_argument){OPC_ARG_LOCAL, .bytes = 8 * sizeof(float)});
    opc_launch_add(launch, one);
    opc_guarded_lay_out(&t.memory, &t.plan, &t.inputs, t.result);
}

START_TEST(two_texts_of_one_kernel_name_are_two_programs)
{
    plan_text("global float *src", "src[i]", (opc_argument){.kind = OPC_ARG_SUB_BUFFER});
    ck_assert_int_eq(run(), OPC_NO_FAULT);
    ck_assert_int_eq(reproduce("PASS"), 0);
    plan_text("global float *src", "src[i ^ 1]", (opc_argument){.kind = OPC_ARG_SUB_BUFFER});
    ck_assert_int_eq(run(), OPC_WRONG_VALUE);
    plan_text("global float *src", "src[i]; dst[8] = 0",
              (opc_argument){.kind = OPC_ARG_SUB_BUFFER});
    ck_assert_int_eq(run(), OPC_OUT_OF_BOUNDS);
}
END_TEST

START_TEST(a_source_may_be_an_image)
{
    plan_text("read_only image1d_buffer_t src", "read_imagef(src, i).x",
              (opc_argument){OPC_ARG_IMAGE_BUFFER, .channels = 1});
    ck_assert_int_eq(run(), OPC_NO_FAULT);
    ck_assert_int_eq(reproduce("PASS"), 0);
    plan_text("read_only image2d_t src", "read_imagef(src, (int2)(i % 4, i / 4)).x",
              (opc_argument){OPC_ARG_IMAGE_2D, .channels = 1, .width = 4});
    ck_assert_int_eq(run(), OPC_NO_FAULT);
    ck_assert_int_eq(reproduce("PASS"), 0);
}
END_TEST

START_TEST(there_is_no_device_past_the_last)
{
    opc_executor *none;
    ck_assert_str_eq(json_string_value(json_object_get(device->description, "platform")),
                     "Portable Computing Language");
    ck_assert_ok(opc_opencl_open(1000, &none));
    ck_assert_ptr_null(none);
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
    tcase_add_checked_fixture(tests, open_pocl, close_pocl);
    tcase_add_test(tests, the_known_answers_hold);
    tcase_add_test(tests, large_vectors_with_tails_are_right);
    tcase_add_test(tests, each_fault_is_named_in_shared_and_separate_buffers_and_by_the_reproducer);
    tcase_add_test(tests, the_reproducer_runs_two_stages_into_a_blocked_half_output);
    tcase_add_test(tests, a_failed_build_has_its_log_and_costs_nothing_else);
    tcase_add_test(tests, timing_leaves_a_sum_right);
    tcase_add_test(tests, two_texts_of_one_kernel_name_are_two_programs);
    tcase_add_test(tests, a_source_may_be_an_image);
    tcase_add_test(tests, there_is_no_device_past_the_last);
}
