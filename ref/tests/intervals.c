/* Intervals are sound (they hold what any legal device computes) and sharp (and little else). */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "ref/core/judge.h"
#include "ref/tests/device.h"
#include "ref/tests/support.h"

enum { SEEDS = 2, ROUNDS = 250 }; /* for each op */

static const opc_model portable = {.flushes = true, .f32_coordinates = true};

static opc_verdict verdict_on(device *d, const solved *s)
{
    void *output = opc_guarded_alloc(opc_bytes(&s->c.dst));
    device_run(d, s, output);
    opc_verdict verdict;
    opc_judge_dense(s->result, output, &verdict);
    opc_guarded_free(output);
    return verdict;
}

static void require_pass(device *d, const solved *s)
{
    opc_verdict verdict = verdict_on(d, s);
    if (verdict.fault == OPC_NO_FAULT)
        return;
    char buffer[512];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add_verdict(&text, s->result, &verdict);
    ck_abort_msg("%s (flushes %d, truncates %d, relaxed %d, fuses %d, textbook %d): %s", s->c.line,
                 d->model.flushes, d->model.truncates, d->model.relaxed, d->fuses, d->textbook,
                 buffer);
}

static opc_model draw_model(dice *d)
{
    opc_model model = {.flushes = roll(d, 0, 1)};
    model.embedded = !roll(d, 0, 2);
    model.truncates = model.embedded && roll(d, 0, 1);
    model.f32_coordinates = model.flushes && !model.embedded && roll(d, 0, 1);
    model.flushes_f16 = roll(d, 0, 1);
    model.truncates_f16 = roll(d, 0, 1);
    return model.embedded || roll(d, 0, 3) ? model : opc_relaxed_model(model);
}

static void try_devices(dice *d, const solved *s)
{
    for (int i = 0; i < ORDERS; i++) {
        device legal = {.model = s->result->model, .order = (sum_order)i, .fuses = i % 2};
        legal.textbook = i / 2;
        legal.skips_pads = roll(d, 0, 1);
        legal.luck.seed = (uint64_t)roll(d, 0, INT32_MAX - 1);
        require_pass(&legal, s);
    }
}

/* OPCERT_DEVICE_ROUNDS makes a longer search, with other cases. */
START_TEST(legal_devices_pass_random_cases)
{
    const char *wanted = getenv("OPCERT_DEVICE_ROUNDS");
    long rounds = wanted ? strtol(wanted, NULL, 10) : ROUNDS;
    dice d = {.seed = (uint64_t)(_i + (wanted ? rounds * SEEDS * OPC_OPS : 0))};
    for (long round = 0; round < rounds; round++) {
        char buffer[OPC_MAX_LINE];
        opc_text line = opc_text_over(buffer, sizeof buffer);
        draw_op(&d, _i % OPC_OPS, &line);
        draw_values(&d, &line);
        opc_model model = draw_model(&d);
        solved s;
        solve(&s, &model, "%s", buffer);
        try_devices(&d, &s);
        solved_release(&s);
    }
}
END_TEST

static const char *const hard_cases[] = {
    "convert src=512 post=sqrt,abs fill=special",
    "convert src=512 post=mul:full,scale:-1,add:full",
    "convert src=512 post=exp fill=wide",
    "eltwise src=512,512 mode=sub post=log,abs fill=wide",
    "conv src=1x4x128 weights=2x4x1 post=abs fill=special seed=3",
    "resample src=1x1x2905 dst=1x1x2938 mode=linear",
    "resample src=1x2x2899 dst=1x2x2899 mode=linear",
    "resample src=1x2x7x4 dst=1x2x7x8 mode=linear",
    "resample src=1x40x4 dst=1x40x8 mode=linear fill=special",
    "resample_bwd src=1x40x8 dst=1x40x4 mode=linear fill=special",
    "resample src=1x9x5x4 dst=1x9x7x9 mode=linear accumulate=f16",
    "resample_bwd src=1x2x5000 dst=1x2x2 accumulate=f16 fill=exact",
    "resample_bwd src=1x2x700 dst=1x2x3 mode=linear",
    "resample_bwd src=1x2x5000 dst=1x2x2 mode=linear fill=same_sign",
    "softmax src=2x3x2x12 scale=-0.7 fill=edges seed=1619475617",
    "softmax src=3x3x2x7 axis=0 scale=2.5 fill=edges seed=485811364",
    "reduction src=2000x2 axes=1 mode=mean type=u8 dst_type=f32 fill=edges",
    "pool src=1x1x4000 mode=mean kernel=2 stride=2 type=u8 dst_type=f32 fill=edges",
    "pool src=1x200x2x4x14 mode=mean kernel=2 accumulate=f16 fill=exact",
    "softmax src=2000x3 log=1 fill=edges",
    "softmax src=500x4 scale=100 mask=500x1 log=1 fill=edges",
};

START_TEST(legal_devices_pass_hard_cases)
{
    const opc_model models[] = {{0}, portable, {.embedded = true, .truncates = true}};
    dice d = {0};
    for (int i = 0; i < OPC_COUNT(models); i++) {
        solved s;
        solve(&s, &models[i], "%s", hard_cases[_i]);
        try_devices(&d, &s);
        solved_release(&s);
    }
}
END_TEST

/* The last f32 inside the limit passes and the next one does not, on both sides. */
static bool check_limit(opc_range range, long double exact, double ulps, const char *name)
{
    int exponent;
    /* f64 cannot tell which side of a power of two such a result lies on. */
    if (!(fabsl(exact) < FLT_MAX / 2) || exact == 0 || fabs(frexp((double)exact, &exponent)) == 0.5)
        return false;
    for (int side = -1; side <= 1; side += 2) {
        float inside = furthest(exact, ulps - 0x1p-10, side);
        float outside = nextafterf(furthest(exact, ulps + 0x1p-10, side), (float)side * INFINITY);
        if (inside < range.lo || inside > range.hi || (outside >= range.lo && outside <= range.hi))
            ck_abort_msg("%s: %La has the range [%a, %a]", name, exact, range.lo, range.hi);
    }
    return true;
}

static int check_limits(const char *text, const builtin *f,
                        long double (*two)(long double, long double))
{
    opc_formula formula;
    opc_formula_compile(text, &formula);
    solved s;
    solve(&s, NULL, "eltwise src=2048,2048 fill=%s", two ? "uniform" : "binades");
    int checked = 0;
    for (int64_t i = 0; i < 2 * outputs_of(&s); i++) {
        double x = input_at(&s, 0, i / 2), t = input_at(&s, 1, i / 2);
        const opc_range arguments[OPC_VARIABLES] = {{x, x}, {t, t}};
        opc_range range =
            opc_formula_range(&formula, arguments, &(opc_model){.embedded = i % 2}, 0);
        checked += check_limit(range, two ? two(x, t) : f->exact(x),
                               i % 2 ? f->embedded_ulps : f->full_ulps, text);
    }
    solved_release(&s);
    return checked;
}

START_TEST(a_builtin_may_use_its_limit_and_no_more)
{
    char text[16];
    snprintf(text, sizeof text, "%s(x)", builtins[_i].name);
    ck_assert_int_gt(check_limits(text, &builtins[_i], NULL), 400);
}
END_TEST

static long double quotient(long double x, long double t)
{
    return x / t;
}

START_TEST(so_may_division_and_pow)
{
    ck_assert_int_gt(check_limits("x / t", &(builtin){"/", NULL, 2.5, 3}, quotient), 4000);
    ck_assert_int_gt(check_limits("pow(x, t)", &(builtin){"pow", NULL, 16, 16}, powl), 1900);
}
END_TEST

static const char *const single_valued[] = {
    "broadcast src=3x50 dst=2x3x100 fill=special",
    "resample src=1x2x9x9 dst=1x2x13x7 mode=nearest fill=special",
    "convert src=4096 dst_type=f16 fill=binades",
    "convert src=999 dst_type=s8 post=scale:0.37 fill=ties",
    "convert src=999 type=s32 dst_type=f32",
    "eltwise src=999,999 mode=sum fill=special",
    "eltwise src=999,999 mode=prod post=relu fill=wide",
    "eltwise src=999,999 mode=mod",
    "eltwise src=999,999,999 mode=div type=s32 fill=special",
    "eltwise src=99,99,99,99 mode=sum coeffs=1,2,-3,0.5 fill=exact",
    "binary_conv src=1x9x5x5 weights=2x9x3x3 pad=1 fill=special",
    "conv src=1x9x5x5 weights=2x9x3x3 type=u8 dst_type=s32 bias=1 fill=special",
    "conv src=1x1x99 weights=3x1x1",
    "conv src=1x9x5x5 weights=2x9x3x3 bias=1 post=mul:channel,add:full,sum:1 fill=exact",
    "conv src=1x70000x2 weights=2x70000x1 type=bf16 fill=exact",
    "resample_bwd src=1x2x90x90 dst=1x2x2x3 mode=nearest fill=exact",
    "resample_bwd src=1x2x5000 dst=1x2x2 accumulate=f16 fill=exact",
    "resample src=1x2x99 dst=1x2x99 mode=linear fill=special",
};

START_TEST(exact_work_has_one_answer)
{
    solved s;
    solve(&s, NULL, "%s", single_valued[_i]);
    ck_assert_msg(opc_result_is_exact(s.result), "%s", s.c.line);
    solved_release(&s);
}
END_TEST

/* The half-width is gamma times the sum of magnitudes, where K leaves out zero weights. */
START_TEST(a_sum_has_the_derived_width)
{
    solved s;
    solve(&s, NULL, "conv src=1x300x9 weights=1x300x1 fill=%s", _i ? "sparse" : "uniform");
    for (int x = 0; x < 9; x++) {
        double sum = 0, total = 0, k = 0;
        for (int c = 0; c < 300; c++) {
            double term = input_at(&s, 0, 9 * c + x) * input_at(&s, 1, c);
            sum += term;
            total += fabs(term);
            k += term != 0;
        }
        double error = k * 0x1p-24 / (1 - k * 0x1p-24) * total, step = fabs(sum) * 0x1p-24;
        ck_assert_double_eq_tol(opc_load(OPC_F32, s.result->hi, x), sum + error, 1.01 * step);
        ck_assert_double_eq_tol(opc_load(OPC_F32, s.result->lo, x), sum - error, 1.01 * step);
    }
    solved_release(&s);
}
END_TEST

static int64_t open_elements(const solved *s)
{
    opc_verdict verdict;
    opc_judge_dense(s->result, s->result->expected, &verdict);
    ck_assert_int_eq(verdict.fault, OPC_NO_FAULT);
    return verdict.open;
}

START_TEST(no_step_leaves_many_inputs_open)
{
    const opc_post_info *info = &opc_posts[_i];
    const char *rest = info->form == OPC_POST_TENSOR ? ":full" : ":0.5:3";
    int length = info->form == OPC_POST_TENSOR ? 5
                 : info->parameters            ? 2 + 2 * info->parameters
                                               : 0;
    for (int flushes = 0; flushes < 2; flushes++) {
        solved s;
        solve(&s, flushes ? &portable : NULL, "convert src=1024 post=%s%.*s fill=binades",
              info->name, length, rest);
        /* Four of the inputs are NaNs, and four are subnormal. */
        ck_assert_msg(open_elements(&s) <= 4 + 4 * flushes, "%s", s.c.line);
        solved_release(&s);
    }
}
END_TEST

static const struct { /* NOLINT(clang-analyzer-optin.performance.Padding): in reading order */
    const char *line;
    uint32_t input;
    opc_model model;
    int open; /* elements */
} openings[] = {
    {"convert src=1 dst_type=s8", 0x7fc00000, {0}, 1},
    {"convert src=1 dst_type=s8 post=relu", 0x7fc00000, {0}, 0},
    {"convert src=1 post=relu", 0x7f800001, {0}, 1},
    {"convert src=1 post=abs,relu", 0x7f800001, {0}, 1},
    {"convert src=1 post=exp", 0x7f800001, {0}, 0},
    {"convert src=1 post=sqrt", 0x80000001, {0}, 0},
    {"convert src=1 post=sqrt,abs", 0x80000001, {.flushes = true}, 1},
    {"convert src=1 post=square", 0x7f000000, {0}, 0},
    {"convert src=1 post=square", 0x7f000000, {.finite_only = true}, 1},
    {"convert src=1 dst_type=s8 post=sqrt overflow=wrap", 0x5d000001, {0}, 1},
    {"resample src=1x1x1 dst=1x1x2 mode=linear", 0x7f800000, {0}, 0},
    {"resample src=1x1x2 dst=1x1x2 mode=linear", 0x7f800000, {0}, 0},
    {"resample src=1x1x2 dst=1x1x2 mode=linear", 0x7f800000, {.f32_coordinates = true}, 2},
};

START_TEST(what_is_open)
{
    solved s;
    solve(&s, &openings[_i].model, "%s", openings[_i].line);
    opc_store_bits(OPC_F32, (void *)s.inputs.data[0], 0, openings[_i].input);
    solve_again(&s);
    ck_assert_int_eq(open_elements(&s), openings[_i].open);
    solved_release(&s);
}
END_TEST

START_TEST(only_a_flushing_device_may_flush_and_only_in_arithmetic)
{
    static const char *const lines[] = {"convert src=9 post=scale:2", "convert src=9",
                                        "convert src=9 type=f16 dst_type=f32 post=scale:2"};
    for (int i = 0; i < 2 * OPC_COUNT(lines); i++) {
        solved s;
        solve(&s, &(opc_model){.flushes = i % 2}, "%s fill=sweep seed=1", lines[i / 2]);
        ck_assert_int_eq(opc_accepts(s.result, 5, 0), i == 1);
        solved_release(&s);
    }
}
END_TEST

START_TEST(only_the_embedded_profile_may_flush_f16)
{
    static const char *const lines[] = {"convert src=9 type=f16 dst_type=f32",
                                        "convert src=9 type=u8 dst_type=f16 post=scale:1e-6",
                                        "conv src=1x1x9 weights=1x1x1 type=f16 dst_type=f32",
                                        "resample src=1x1x9 dst=1x1x20 mode=linear type=f16"};
    for (int embedded = 0; embedded < 2; embedded++) {
        solved s;
        solve(&s, &(opc_model){.flushes = true, .embedded = embedded}, "%s fill=sweep seed=9",
              lines[_i]);
        ck_assert_int_eq(opc_accepts(s.result, 5, 0), embedded);
        solved_release(&s);
    }
}
END_TEST

START_TEST(honest_sums_pass_the_aggregate_test)
{
    static const int lengths[] = {2, 3, 9, 64, 1024};
    solved s;
    solve(&s, NULL, "conv src=1x%dx125 weights=8x%dx1", lengths[_i], lengths[_i]);
    try_devices(&(dice){0}, &s);
    solved_release(&s);
}
END_TEST

START_TEST(tf32_stays_inside_the_intervals_but_fails_the_aggregate_test)
{
    solved s;
    solve(&s, _i ? &portable : NULL, "conv src=1x1024x125 weights=8x1024x1");
    opc_verdict verdict = verdict_on(&(device){.tf32 = true}, &s);
    ck_assert_int_eq(verdict.wrong, 0);
    ck_assert_int_eq(verdict.fault, OPC_ERROR_TOO_LARGE);
    ck_assert_double_gt(verdict.budget, 1);
    solved_release(&s);
}
END_TEST

START_TEST(sparse_weights_show_tf32_in_a_long_sum)
{
    solved s;
    solve(&s, &portable, "conv src=1x4000x10 weights=4x4000x1 fill=sparse");
    ck_assert_int_gt(verdict_on(&(device){.tf32 = true}, &s).wrong, 36);
    solved_release(&s);
}
END_TEST

OPC_TESTS(intervals)
{
    tcase_add_loop_test(tests, legal_devices_pass_random_cases, 0, SEEDS * OPC_OPS);
    tcase_add_loop_test(tests, legal_devices_pass_hard_cases, 0, OPC_COUNT(hard_cases));
    tcase_add_loop_test(tests, a_builtin_may_use_its_limit_and_no_more, 0, builtin_count);
    tcase_add_test(tests, so_may_division_and_pow);
    tcase_add_loop_test(tests, exact_work_has_one_answer, 0, OPC_COUNT(single_valued));
    tcase_add_loop_test(tests, a_sum_has_the_derived_width, 0, 2);
    tcase_add_loop_test(tests, no_step_leaves_many_inputs_open, 0, opc_post_count);
    tcase_add_loop_test(tests, what_is_open, 0, OPC_COUNT(openings));
    tcase_add_test(tests, only_a_flushing_device_may_flush_and_only_in_arithmetic);
    tcase_add_loop_test(tests, only_the_embedded_profile_may_flush_f16, 0, 4);
    tcase_add_loop_test(tests, honest_sums_pass_the_aggregate_test, 0, 5);
    tcase_add_loop_test(tests, tf32_stays_inside_the_intervals_but_fails_the_aggregate_test, 0, 2);
    tcase_add_test(tests, sparse_weights_show_tf32_in_a_long_sum);
}
