/* Activations and built-in functions, against their mathematical definitions in MPFR. */
#include <float.h>
#include <stdio.h>

#include <mpfr.h>

#include "ref/tests/draw.h"
#include "ref/tests/support.h"

/* The definitions cancel at most the 150 bits between 1 and the least f32. */
#define PRECISION 256

typedef mpfr_ptr real;
typedef int function(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int operation(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

/* A temporary, which outlives the check of one argument. */
static real fresh(void)
{
    static mpfr_t pool[64];
    static int used;
    real r = pool[used % OPC_COUNT(pool)];
    if (used++ < OPC_COUNT(pool))
        mpfr_init2(r, PRECISION);
    return r;
}

static real n(double x)
{
    real r = fresh();
    mpfr_set_d(r, x, MPFR_RNDN);
    return r;
}

static real of(function *f, real x)
{
    real r = fresh();
    f(r, x, MPFR_RNDN);
    return r;
}

static real op(real x, operation *f, real y)
{
    real r = fresh();
    f(r, x, y, MPFR_RNDN);
    return r;
}

static real one_plus(real x)
{
    return op(n(1), mpfr_add, x);
}

static real logistic(real x)
{
    return op(n(1), mpfr_div, one_plus(of(mpfr_exp, of(mpfr_neg, x))));
}

/* Past 1,000 it is x to over 1,400 bits, and exp would soon leave MPFR's range. */
static real softplus(real x)
{
    return mpfr_cmp_d(x, 1000) > 0 ? x : of(mpfr_log, one_plus(of(mpfr_exp, x)));
}

static real clamp(real x, double lo, double hi)
{
    return op(op(x, mpfr_max, n(lo)), mpfr_min, n(hi));
}

static real hardsigmoid(real x)
{
    return op(clamp(op(x, mpfr_add, n(3)), 0, 6), mpfr_div, n(6));
}

static real gelu_tanh(real x)
{
    real pi = fresh();
    mpfr_const_pi(pi, MPFR_RNDN);
    real cube = op(op(n(44715), mpfr_div, n(1e6)), mpfr_mul, op(x, mpfr_pow, n(3)));
    real z = op(of(mpfr_sqrt, op(n(2), mpfr_div, pi)), mpfr_mul, op(x, mpfr_add, cube));
    return op(op(x, mpfr_div, n(2)), mpfr_mul, one_plus(of(mpfr_tanh, z)));
}

static real gelu_erf(real x)
{
    real z = op(x, mpfr_div, of(mpfr_sqrt, n(2)));
    return op(op(x, mpfr_div, n(2)), mpfr_mul, one_plus(of(mpfr_erf, z)));
}

/* With their limits in the full profile, in ULP. */
static const struct {
    const char *name;
    function *f;
    double ulps;
} builtins[] = {
    {"sqrt", mpfr_sqrt, 3}, {"exp", mpfr_exp, 3},   {"expm1", mpfr_expm1, 3},
    {"log", mpfr_log, 3},   {"log2", mpfr_log2, 3}, {"log1p", mpfr_log1p, 2},
    {"tanh", mpfr_tanh, 5}, {"sin", mpfr_sin, 4},   {"cos", mpfr_cos, 4},
    {"asin", mpfr_asin, 4}, {"acos", mpfr_acos, 4}, {"sinh", mpfr_sinh, 4},
    {"cosh", mpfr_cosh, 4}, {"erf", mpfr_erf, 16},  {"erfc", mpfr_erfc, 16},
};

#define DEFINE(text, result) \
    if (!strcmp(name, text)) \
    return result

static real definition(const opc_post *step, real x)
{
    const char *name = opc_posts[step->kind].name;
    bool positive = mpfr_sgn(x) > 0;
    real a = n(step->a);
    DEFINE("relu", op(x, mpfr_max, n(0)));
    DEFINE("leaky_relu", positive ? x : op(a, mpfr_mul, x));
    DEFINE("clamp", clamp(x, step->a, step->b));
    DEFINE("scale", op(a, mpfr_mul, x));
    DEFINE("linear", op(op(a, mpfr_mul, x), mpfr_add, n(step->b)));
    DEFINE("abs", of(mpfr_abs, x));
    DEFINE("square", of(mpfr_sqr, x));
    DEFINE("not", n(mpfr_zero_p(x)));
    DEFINE("round", of(mpfr_rint, x));
    DEFINE("pow", op(x, mpfr_pow, a));
    DEFINE("logistic", logistic(x));
    DEFINE("elu", positive ? x : op(a, mpfr_mul, op(of(mpfr_exp, x), mpfr_sub, n(1))));
    DEFINE("softplus", softplus(x));
    DEFINE("swish", op(x, mpfr_mul, logistic(op(a, mpfr_mul, x))));
    DEFINE("mish", op(x, mpfr_mul, of(mpfr_tanh, softplus(x))));
    DEFINE("hardsigmoid", hardsigmoid(x));
    DEFINE("hardswish", op(x, mpfr_mul, hardsigmoid(x)));
    DEFINE("gelu_erf", gelu_erf(x));
    DEFINE("gelu_tanh", gelu_tanh(x));
    int i = 0;
    while (strcmp(builtins[i].name, name) != 0)
        if (++i == OPC_COUNT(builtins))
            ck_abort_msg("%s has no definition here", name);
    return of(builtins[i].f, x);
}

/* Where functions overflow, underflow, vanish or change their method, in f32 or in SLEEF's f64. */
static const float edges[] = {
    0,       FLT_MIN,  0.5f,       1,       1.5707964f,
    2.2f,    3,        3.1415927f, 3.7f,    4.2f,
    6,       10.054f,  15,         18.715f, 27.3f,
    87.337f, 88.7228f, 89.416f,    103.97f, 709.78f,
    710.47f, 745.13f,  8388608,    1e14f,   7.729179e28f,
    FLT_MAX,
};

enum { BINADES = 16384, DENSE = 8192, AROUND = 32 };
enum { ARGUMENTS = BINADES + DENSE + 2 * AROUND * OPC_COUNT(edges) + 3 };

static float argument(dice *d, int i)
{
    if (i < BINADES) {
        float x = opc_float_from_bits((uint32_t)i << 23 | (uint32_t)roll(d, 0, 0x7fffff));
        return isnan(x) ? NAN : x;
    }
    i -= BINADES;
    if (i < DENSE)
        return (float)roll(d, -1000000000, 1000000000) * (i % 2 ? 8e-9f : 1.1e-7f);
    i -= DENSE;
    if (i < 3)
        return (const float[]){INFINITY, -INFINITY, -0.0f}[i];
    i -= 3;
    uint32_t edge = opc_bits_from_float(edges[i / 2 / AROUND]) | (uint32_t)i << 31;
    return opc_float_from_bits(opc_step(OPC_F32, edge, i / 2 % AROUND - AROUND / 2));
}

/* (x - exact) in ULP of the exact value. */
static double ulps_from(double x, real exact)
{
    int64_t exponent = mpfr_zero_p(exact) ? FLT_MIN_EXP : mpfr_get_exp(exact);
    real difference = op(n(x), mpfr_sub, exact);
    return ldexp(mpfr_get_d(difference, MPFR_RNDN), 24 - (int)opc_max(exponent, FLT_MIN_EXP));
}

/* Rounded correctly, unless the exact value is closer to a tie than f64 can tell. */
static bool is_nearest(double value, real exact)
{
    float nearest = mpfr_get_flt(exact, MPFR_RNDN);
    if (value == nearest || (isnan(value) && isnan(nearest)))
        return true;
    return isfinite(value) && isfinite(nearest) && fabs(ulps_from(value, exact)) < 0.5 + 0x1p-16;
}

/* Each end is within the limit, and the next f32 is not. */
static bool has_limit(opc_range range, real exact, double ulps)
{
    double y = mpfr_get_d(exact, MPFR_RNDN);
    int exponent;
    if (!(fabs(y) < FLT_MAX * 0.999))
        return true;
    /* A prescribed result has no error. What f64 sees as a power of two takes the ULP above it. */
    double power = opc_to_f32(y);
    if (fabs(y - power) <= fabs(y) * 0x1p-51 && (y == 0 || fabs(frexp(power, &exponent)) == 0.5))
        return fmax(-ulps_from(range.lo, n(power)), ulps_from(range.hi, n(power))) <= ulps;
    return ulps_from(range.lo, exact) > -ulps - 0x1p-16 &&
           ulps_from(range.hi, exact) < ulps + 0x1p-16 &&
           ulps_from(nextafterf((float)range.lo, -INFINITY), exact) < -ulps &&
           ulps_from(nextafterf((float)range.hi, INFINITY), exact) > ulps;
}

static void check_formula(const char *text, double x, double t, real exact, double ulps)
{
    opc_formula formula;
    opc_formula_compile(text, &formula);
    const opc_range ranges[OPC_VARIABLES] = {{x, x}, {t, t}};
    opc_range range = opc_formula_range(&formula, ranges, &(opc_model){0}, false);
    double value = opc_formula_value(&formula, (const double[OPC_VARIABLES]){x, t}, false);
    float nearest = mpfr_get_flt(exact, MPFR_RNDN);
    bool held = isnan(nearest) ? isnan(range.lo) : range.lo <= nearest && nearest <= range.hi;
    if (!is_nearest(opc_to_f32(value), exact) || !held || !has_limit(range, exact, ulps))
        ck_abort_msg("%s at x = %a, t = %a is %a, but we give %a in [%a, %a]", text, x, t,
                     mpfr_get_d(exact, MPFR_RNDN), value, range.lo, range.hi);
}

START_TEST(a_builtin_has_the_right_value_and_interval)
{
    char text[16];
    snprintf(text, sizeof text, "%s(x)", builtins[_i].name);
    dice d = {0};
    for (int i = 0; i < ARGUMENTS; i++) {
        float x = argument(&d, i);
        check_formula(text, x, 0, of(builtins[_i].f, n(x)), builtins[_i].ulps);
    }
}
END_TEST

START_TEST(so_have_division_and_pow)
{
    static const float exponents[] = {0, 1, -1, 2, -3, 0.5f, 16777215, 1e30f, -INFINITY, NAN};
    dice d = {0};
    for (int i = 0; i < ARGUMENTS; i++) {
        float x = argument(&d, i), t = argument(&d, roll(&d, 0, ARGUMENTS - 1));
        check_formula("x / t", x, t, op(n(x), mpfr_div, n(t)), 2.5);
        /* The third exponent puts the result near the ends of f32's range. */
        const float powers[] = {t, exponents[i % OPC_COUNT(exponents)],
                                (float)roll(&d, -150, 128) / log2f(fabsf(x))};
        for (int k = 0; k < OPC_COUNT(powers); k++)
            check_formula("pow(x, t)", x, powers[k], op(n(x), mpfr_pow, n(powers[k])), 16);
    }
}
END_TEST

START_TEST(an_activation_has_the_right_value_in_a_narrow_interval)
{
    const opc_post_info *info = &opc_posts[_i];
    solved s;
    solve(&s, NULL, "convert src=%d post=%s%.*s", ARGUMENTS, info->name, 4 * info->parameters,
          ":1.7:6.1");
    dice d = {0};
    for (int i = 0; i < ARGUMENTS; i++)
        set_input(&s, 0, i, argument(&d, i));
    solve_again(&s);
    double widest = 0;
    for (int i = 0; i < ARGUMENTS; i++) {
        double x = input_at(&s, 0, i), y = expected_at(&s, i);
        double lo = opc_load(OPC_F32, s.result->lo, i), hi = opc_load(OPC_F32, s.result->hi, i);
        real exact = definition(&s.c.post.step[0], n(x));
        if (!is_nearest(y, exact) || !(isnan(y) || (lo <= y && y <= hi)))
            ck_abort_msg("%s(%a) is %a, but we give %a in [%a, %a]", info->name, x,
                         mpfr_get_d(exact, MPFR_RNDN), y, lo, hi);
        if (fabs(x) < 1e37 && fabs(y) < 1e37)
            widest = fmax(widest, (hi - lo) / (0x1p-23 * fmax(1, fmax(fabs(x), fabs(y)))));
    }
    printf("MPFR: %-11s %d values; widest interval %4.1f * 2^-23 * max(1, |x|, |y|)\n", info->name,
           ARGUMENTS, widest);
    fflush(stdout);
    ck_assert_double_le(widest,
                        2 * (16 + 1)); /* the loosest built-in, and the roundings after it */
    solved_release(&s);
}
END_TEST

OPC_TESTS(mpfr)
{
    tcase_add_loop_test(tests, a_builtin_has_the_right_value_and_interval, 0, OPC_COUNT(builtins));
    tcase_add_test(tests, so_have_division_and_pow);
    for (int kind = 0; kind < opc_post_count; kind++)
        if (opc_posts[kind].form == OPC_POST_UNARY)
            tcase_add_loop_test(tests, an_activation_has_the_right_value_in_a_narrow_interval, kind,
                                kind + 1);
}
