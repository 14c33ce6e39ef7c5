/* The public functions, as a downstream project calls them. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>

#include "ref/tests/guarded.h"
#include "ref/tests/support.h"

#define LINE "conv src=2x5x6x6 weights=3x5x3x3 bias=1 type=f16 layout=c16 dst_halo=1 post=gelu_erf"

START_TEST(a_case_describes_its_tensors)
{
    opc_case *c;
    ck_assert_ok(opc_case_parse(LINE ",mul:channel", &c));
    ck_assert_str_eq(opc_case_line(c), LINE ",mul:channel");
    ck_assert_int_eq(opc_case_inputs(c), 4);
    const char *const names[] = {"dst", "src", "weights", "bias", "post1"};
    const size_t dense[] = {192, 720, 270, 12, 12}, packed[] = {2304, 2304, 270, 12, 12};
    for (int tensor = OPC_DST; tensor < 4; tensor++) {
        ck_assert_str_eq(opc_tensor_name(c, tensor), names[tensor + 1]);
        ck_assert_int_eq(opc_tensor_type(c, tensor), tensor < 2 ? OPC_F16 : OPC_F32);
        ck_assert_uint_eq(opc_dense_bytes(c, tensor), dense[tensor + 1]);
        ck_assert_uint_eq(opc_packed_bytes(c, tensor), packed[tensor + 1]);
    }
    int64_t dims[OPC_MAX_RANK];
    ck_assert_int_eq(opc_tensor_shape(c, OPC_DST, dims), 4);
    ck_assert(dims[0] == 2 && dims[1] == 3 && dims[2] == 4 && dims[3] == 4);
    ck_assert(!opc_tensor_name(c, 4) && !opc_tensor_shape(c, -2, dims) && !opc_dense_bytes(c, 4));
    opc_case_free(c);
}
END_TEST

START_TEST(given_inputs_replace_the_fill_and_are_not_kept)
{
    opc_case *c;
    opc_result *result;
    float zeros[3] = {0}, filled[3];
    ck_assert_ok(opc_case_parse("eltwise src=3,3", &c));
    ck_assert_ok(opc_fill(c, 1, filled));
    ck_assert_ok(opc_reference(c, (const void *[]){zeros, NULL}, OPC_STRICT, &result));
    opc_case_free(c);
    ck_assert_mem_eq(opc_result_expected(result), filled, sizeof filled);
    ck_assert_mem_eq(opc_result_lo(result), opc_result_hi(result), sizeof filled);
    ck_assert_ok(opc_judge(result, filled, sizeof filled));
    ck_assert_int_eq(opc_judge(result, zeros, sizeof zeros), OPC_WRONG);
    opc_result_free(result);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    opc_case *c;
    opc_result *result;
    int8_t data[8] = {1, 0};
    ck_assert_refused(opc_case_parse(NULL, &c), "NULL");
    ck_assert_refused(opc_case_parse("conv", &c), "src= is missing");
    ck_assert_ptr_null(c);
    ck_assert_ok(opc_case_parse("binary_conv src=1x2x1 weights=1x2x1 type=s8", &c));
    ck_assert_refused(opc_fill(c, 2, data), "there is no tensor 2");
    ck_assert_refused(opc_fill(c, OPC_DST, data), "opc_prepare_output");
    ck_assert_refused(opc_pack(c, 0, data, NULL), "NULL");
    ck_assert_refused(opc_unpack(NULL, 0, data, data), "NULL");
    ck_assert_refused(opc_reference(c, NULL, (opc_profile)7, &result), "7 is not a profile");
    ck_assert_refused(opc_reference(c, (const void *[]){NULL, data}, OPC_STRICT, &result),
                      "weights holds 0 at position 1");
    ck_assert_ptr_null(result);
    ck_assert_ok(opc_reference(c, NULL, OPC_PORTABLE, &result));
    ck_assert_refused(opc_judge(result, data, 2), "has 2 bytes, but the packed output has 1");
    ck_assert_refused(opc_prepare_output(result, NULL, 1), "NULL");
    opc_result_free(result);
    opc_result_free(NULL);
    opc_case_free(c);
    opc_case_free(NULL);
}
END_TEST

START_TEST(accessors_take_null)
{
    int64_t dims[OPC_MAX_RANK];
    ck_assert(!opc_case_line(NULL) && !opc_case_id(NULL) && !opc_case_inputs(NULL));
    ck_assert(!opc_case_params(NULL) && !opc_tensor_name(NULL, 0) && !opc_tensor_type(NULL, 0));
    ck_assert(!opc_tensor_shape(NULL, 0, dims) && !opc_tensor_pitches(NULL, 0, dims));
    ck_assert(!opc_dense_bytes(NULL, OPC_DST) && !opc_packed_bytes(NULL, OPC_DST));
    ck_assert(!opc_result_expected(NULL) && !opc_result_lo(NULL) && !opc_result_hi(NULL));
    ck_assert(!opc_result_weakness(NULL) && !opc_buffers_result(NULL));
    ck_assert(!opc_buffers_tensor(NULL, 0));
    ck_assert_refused(opc_buffers_judge(NULL), "NULL");
    ck_assert_refused(opc_domain_draw(NULL, 1, 1, NULL, NULL), "NULL");
    opc_buffers_free(NULL);
    opc_domain_free(NULL);

    opc_case *c;
    ck_assert_ok(opc_case_parse("convert src=2x3x4 layout=nhwc halo=1", &c));
    ck_assert_int_eq(opc_tensor_shape(c, 0, NULL), 3);
    ck_assert_int_eq(opc_tensor_pitches(c, 0, NULL), 3);
    opc_tensor_pitches(c, 0, dims);
    ck_assert(dims[0] == 18 && dims[1] == 1 && dims[2] == 3);
    ck_assert(strstr(opc_case_params(c), "{\"op\": \"convert\", \"src\": [2, 3, 4], "));
    opc_case_free(c);
}
END_TEST

static const struct {
    int tensor, position;
    const char *reason;
} strays[] = {
    {OPC_DST, 5, "out of bounds: the guard was written 0 bytes after the end of dst"},
    {OPC_DST, 5 + OPC_GUARD_BYTES / 4 - 1, "4092 bytes after the end of dst"},
    {OPC_DST, -OPC_GUARD_BYTES / 4, "4096 bytes before the start of dst"},
    {0, -1, "4 bytes before the start of src0"},
    {1, 5, "0 bytes after the end of src1"},
    {1, 4, "input changed: src1 changed at buffer position 4"},
    {OPC_DST, 2, "wrong value: 1 of 5 elements"},
};

START_TEST(buffers_lie_between_guards)
{
    opc_case *c;
    opc_buffers *b;
    ck_assert_ok(opc_case_parse("eltwise src=5,5", &c));
    ck_assert_ok(opc_buffers_new(c, NULL, OPC_STRICT, &b));
    opc_case_free(c);
    ck_assert_refused(opc_buffers_judge(b), "never written");
    const float *x = opc_buffers_tensor(b, 0), *y = opc_buffers_tensor(b, 1);
    float *dst = opc_buffers_tensor(b, OPC_DST);
    for (int i = 0; i < 5; i++)
        dst[i] = x[i] + y[i];
    ck_assert_ok(opc_buffers_judge(b));
    ck_assert(isnan(x[5]) && !opc_buffers_tensor(b, 2));
    ((float *)opc_buffers_tensor(b, strays[_i].tensor))[strays[_i].position] = 7;
    ck_assert_refused(opc_buffers_judge(b), strays[_i].reason);
    opc_buffers_free(b);
}
END_TEST

START_TEST(weak_cases_are_named)
{
    opc_case *c;
    opc_result *result;
    ck_assert_ok(opc_case_parse(_i ? "convert src=64 post=scale:0" : "convert src=64", &c));
    ck_assert_ok(opc_reference(c, NULL, OPC_PORTABLE, &result));
    const char *weakness = opc_result_weakness(result);
    ck_assert(_i ? weakness && strstr(weakness, "twins") : !weakness);
    opc_result_free(result);
    opc_case_free(c);
}
END_TEST

static int rounds_upward(void *count, const opc_case *c)
{
    ++*(int *)count;
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    return c != NULL;
}

START_TEST(the_callers_rounding_mode_neither_matters_nor_changes)
{
    opc_case *c, *upward;
    opc_result *result;
    opc_domain *domain;
    const char *line = "convert src=1 dst_type=s8 post=scale:0.7";
    ck_assert_ok(opc_case_parse(line, &c));
    fesetround(FE_UPWARD);
    ck_assert_ok(opc_case_parse(line, &upward));
    ck_assert_str_eq(opc_case_id(upward), opc_case_id(c));
    ck_assert_ok(opc_reference(c, (const void *[]){&(float){0.25f}}, OPC_STRICT, &result));
    ck_assert_ok(opc_judge(result, &(int8_t){0}, 1));
    ck_assert_int_eq(opc_judge(result, &(int8_t){1}, 1), OPC_WRONG);
    int calls = 0;
    ck_assert_ok(opc_domain_new(line, NULL, rounds_upward, &calls, &domain));
    ck_assert_ok(opc_domain_draw(domain, 3, 1, rounds_upward, &calls));
    ck_assert_int_ge(calls, 6);
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    opc_domain_free(domain);
    opc_result_free(result);
    opc_case_free(upward);
    opc_case_free(c);
}
END_TEST

typedef struct {
    const opc_case *shared;
    pthread_barrier_t *barrier;
    int number, failures;
    uint8_t packed[2304];
} worker;

static void *work(void *argument)
{
    worker *w = argument;
    for (int round = 0; round < 10; round++) {
        char line[32];
        opc_case *c;
        snprintf(line, sizeof line, "thread%d", w->number);
        w->failures += opc_case_parse(line, &c) != OPC_INVALID;
        pthread_barrier_wait(w->barrier);
        w->failures += !strstr(opc_error(), line);

        opc_result *result;
        if (opc_reference(w->shared, NULL, OPC_PORTABLE, &result) ||
            opc_pack(w->shared, OPC_DST, opc_result_expected(result), w->packed) ||
            opc_judge(result, w->packed, sizeof w->packed))
            w->failures++;
        opc_result_free(result);
    }
    return NULL;
}

START_TEST(threads_share_a_case_and_keep_their_own_errors)
{
    enum { THREADS = 4 };
    opc_case *c;
    ck_assert_ok(opc_case_parse(LINE, &c));
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    pthread_t threads[THREADS];
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.shared = c, .barrier = &barrier, .number = i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(workers[i].failures, 0);
        ck_assert_mem_eq(workers[i].packed, workers[0].packed, sizeof workers[0].packed);
    }
    pthread_barrier_destroy(&barrier);
    opc_case_free(c);
}
END_TEST

OPC_TESTS(api)
{
    tcase_add_test(tests, a_case_describes_its_tensors);
    tcase_add_test(tests, given_inputs_replace_the_fill_and_are_not_kept);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, accessors_take_null);
    tcase_add_loop_test(tests, buffers_lie_between_guards, 0, OPC_COUNT(strays));
    tcase_add_loop_test(tests, weak_cases_are_named, 0, 2);
    tcase_add_test(tests, the_callers_rounding_mode_neither_matters_nor_changes);
    tcase_add_test(tests, threads_share_a_case_and_keep_their_own_errors);
}
