/* The simulated device's arithmetic, built-in functions and post-ops. */
#include <assert.h>
#include <fenv.h>
#include <float.h>

#include "ref/tests/device.h"

/* From the two ULP tables of the OpenCL C specification, full and embedded profile. */
const builtin builtins[] = {
    {"sqrt", sqrtl, 3, 4}, {"exp", expl, 3, 4},     {"expm1", expm1l, 3, 4}, {"log", logl, 3, 4},
    {"log2", log2l, 3, 4}, {"log1p", log1pl, 2, 4}, {"tanh", tanhl, 5, 5},   {"sin", sinl, 4, 4},
    {"cos", cosl, 4, 4},   {"asin", asinl, 4, 4},   {"acos", acosl, 4, 4},   {"sinh", sinhl, 4, 4},
    {"cosh", coshl, 4, 4}, {"erf", erfl, 16, 16},   {"erfc", erfcl, 16, 16},
};

const int builtin_count = OPC_COUNT(builtins);

float maybe_flushed(device *d, float x)
{
    if (!d->model.flushes || fpclassify(x) != FP_SUBNORMAL || !roll(&d->luck, 0, 3))
        return x;
    return roll(&d->luck, 0, 1) ? 0.0f : -0.0f;
}

/* The volatile accesses keep the operation between the two changes of rounding mode. */
static float in_mode(const device *d, long double x)
{
    volatile long double operand = x;
    if (d->model.truncates)
        fesetround(FE_TOWARDZERO);
    volatile float result = (float)operand;
    if (d->model.truncates)
        fesetround(FE_TONEAREST);
    return result;
}

float from_integer(device *d, double x)
{
    return in_mode(d, x);
}

static float fused(device *d, float a, float b, float c)
{
    volatile float x = maybe_flushed(d, a), y = maybe_flushed(d, b), z = maybe_flushed(d, c);
    if (d->model.truncates)
        fesetround(FE_TOWARDZERO);
    volatile float result = fmaf(x, y, z);
    if (d->model.truncates)
        fesetround(FE_TONEAREST);
    return maybe_flushed(d, result);
}

static number negative(number x)
{
    return (number){-x.value, -x.a, x.b, x.product};
}

number plus(device *d, number x, number y)
{
    if (d->fuses && y.product && !(x.product && roll(&d->luck, 0, 1)))
        return plain(fused(d, y.a, y.b, x.value));
    if (d->fuses && x.product)
        return plain(fused(d, x.a, x.b, y.value));
    return plain(fused(d, x.value, 1, y.value));
}

number minus(device *d, number x, number y)
{
    return plus(d, x, negative(y));
}

number times(device *d, number x, number y)
{
    if (x.product && fabsf(y.value) == 1) /* as an optimiser would */
        return y.value > 0 ? x : negative(x);
    return (number){fused(d, x.value, y.value, -0.0f), x.value, y.value, true};
}

float furthest(long double exact, double ulps, int side)
{
    int exponent;
    long double fraction = fabsl(frexpl(exact, &exponent));
    /* At a power of two, the two nearest f32 values are it and the one below. */
    exponent = exact == 0 ? FLT_MIN_EXP : exponent - (fraction == 0.5L);
    long double edge = exact + side * ulps * ldexpl(1, (int)opc_max(exponent, FLT_MIN_EXP) - 24);
    float result = (float)edge;
    return side * (result - edge) > 0 ? nextafterf(result, (float)-side * INFINITY) : result;
}

/* long double cannot tell a result from a hair beside it, so the error stays a hair short. */
static number inexact(device *d, long double exact, double ulps, bool prescribed)
{
    int side = d->precise ? 0 : roll(&d->luck, -2, 2);
    if (prescribed || !side || !(fabsl(exact) <= FLT_MAX))
        return plain(maybe_flushed(d, in_mode(d, exact)));
    return plain(maybe_flushed(d, furthest(exact, ulps - 0x1p-30, side > 0 ? 1 : -1)));
}

number over(device *d, number x, number y)
{
    long double a = maybe_flushed(d, x.value), b = maybe_flushed(d, y.value);
    if (d->model.relaxed && d->fuses && a != 0 && fabsl(b) > 0x1p126)
        return plain(0); /* a product with a flushed reciprocal */
    return inexact(d, a / b, d->model.embedded ? 3 : 2.5, false);
}

number power(device *d, number x, number y)
{
    float a = maybe_flushed(d, x.value), b = maybe_flushed(d, y.value);
    if (d->model.relaxed && d->textbook && a > 0) {
        float exponent = times(d, plain(b), call(d, "log2", plain(a))).value;
        return inexact(d, exp2l(exponent), 3 + floorf(fabsf(2 * exponent)), !isfinite(exponent));
    }
    return inexact(d, powl(a, b), d->model.relaxed ? 8192 : 16,
                   a == 0 || a == 1 || b == 0 || isinf(a) || isinf(b));
}

/* The functions that a relaxed device may derive from exp and log. */
static number derived(device *d, const builtin *f, number x)
{
    if (f->exact == log1pl)
        return call(d, "log", plus(d, x, plain(1)));
    number up = call(d, "exp", x), down = call(d, "exp", negative(x));
    if (f->exact == expm1l)
        return minus(d, up, plain(1));
    if (f->exact == tanhl)
        return over(d, minus(d, up, down), plus(d, up, down));
    return times(d, plain(0.5f), f->exact == sinhl ? minus(d, up, down) : plus(d, up, down));
}

static number off_by(device *d, long double exact, double error)
{
    return plain((float)(exact + roll(&d->luck, -1, 1) * error));
}

/* From the specification's table for -cl-unsafe-math-optimizations. */
static number relaxed_call(device *d, const builtin *f, float a)
{
    long double exact = f->exact(a);
    if (strstr("expm1 log1p tanh sinh cosh", f->name) && strlen(f->name) > 3)
        return d->textbook ? derived(d, f, plain(a)) : inexact(d, exact, 8192, false);
    if (f->exact == expl)
        return inexact(d, exact, 3 + floor(fabs(2.0 * a)), !isfinite(a));
    if (f->exact == sinl || f->exact == cosl)
        return off_by(d, exact, fabsf(a) <= M_PI ? 0x1p-11 : 100);
    if ((f->exact == logl || f->exact == log2l) && a >= 0.5f && a <= 2)
        return off_by(d, exact, 0x1p-21);
    return inexact(d, exact, f->exact == asinl || f->exact == acosl ? 4096 : f->full_ulps, false);
}

number call(device *d, const char *name, number x)
{
    const builtin *f = builtins;
    while (strcmp(f->name, name) != 0) {
        f++;
        assert(f < builtins + builtin_count);
    }
    float a = maybe_flushed(d, x.value);
    if (d->model.relaxed)
        return relaxed_call(d, f, a);
    long double exact = f->exact(a);
    bool prescribed = (a == 0 && f->exact != acosl) || isinf(a) || (a == 1 && exact == 0);
    return inexact(d, exact, d->model.embedded ? f->embedded_ulps : f->full_ulps, prescribed);
}

number least(device *d, number x, number y)
{
    float a = maybe_flushed(d, x.value), b = maybe_flushed(d, y.value);
    if (d->nan_wins && isunordered(a, b))
        return plain(NAN);
    return plain(isnan(a) || b < a ? b : a);
}

number most(device *d, number x, number y)
{
    return negative(least(d, negative(x), negative(y)));
}

number compared(device *d, const char *name, number x, number y)
{
    float a = maybe_flushed(d, x.value), b = maybe_flushed(d, y.value);
    bool holds = name[0] == 'n' ? a != b : name[0] == 'l' ? a < b : name[0] == 'g' && a > b;
    return plain(holds || (name[0] != 'n' && name[1] != 't' && a == b));
}

static number magnitude(number x)
{
    return (number){fabsf(x.value), fabsf(x.a), fabsf(x.b), x.product};
}

static number logistic(device *d, number x)
{
    if (d->textbook)
        return over(d, plain(1), plus(d, plain(1), call(d, "exp", negative(x))));
    return over(d, call(d, "exp", least(d, x, plain(0))),
                plus(d, plain(1), call(d, "exp", negative(magnitude(x)))));
}

static number softplus(device *d, number x)
{
    if (d->textbook)
        return x.value > 88 ? plain(x.value) : call(d, "log", plus(d, plain(1), call(d, "exp", x)));
    return plus(d, most(d, x, plain(0)), call(d, "log1p", call(d, "exp", negative(magnitude(x)))));
}

static number hardsigmoid(device *d, number x)
{
    number line = d->textbook ? over(d, plus(d, x, plain(3)), plain(6))
                              : plus(d, over(d, x, plain(6)), plain(0.5f));
    return least(d, most(d, line, plain(0)), plain(1));
}

static number hardswish(device *d, number x)
{
    if (!d->textbook)
        return times(d, x, hardsigmoid(d, x));
    number relu6 = least(d, most(d, plus(d, x, plain(3)), plain(0)), plain(6));
    return over(d, times(d, x, relu6), plain(6));
}

static number gelu_erf(device *d, number x)
{
    number z = times(d, x, plain((float)M_SQRT1_2));
    return times(d, times(d, plain(0.5f), x),
                 d->textbook ? plus(d, plain(1), call(d, "erf", z)) : call(d, "erfc", negative(z)));
}

static number gelu_tanh(device *d, number x)
{
    number cubic = plus(d, x, times(d, times(d, times(d, plain(0.044715f), x), x), x));
    float root = (float)sqrt(2 / M_PI);
    if (!d->textbook)
        return over(d, x, plus(d, plain(1), call(d, "exp", times(d, plain(-2 * root), cubic))));
    return times(d, times(d, plain(0.5f), x),
                 plus(d, plain(1), call(d, "tanh", times(d, plain(root), cubic))));
}

#define STEP(text, result)   \
    if (!strcmp(name, text)) \
    return result

static number activation(device *d, const char *name, number x, number a)
{
    STEP("logistic", logistic(d, x));
    STEP("softplus", softplus(d, x));
    STEP("swish", times(d, x, logistic(d, times(d, a, x))));
    STEP("mish", times(d, x, call(d, "tanh", softplus(d, x))));
    STEP("hardsigmoid", hardsigmoid(d, x));
    STEP("hardswish", hardswish(d, x));
    STEP("gelu_erf", gelu_erf(d, x));
    STEP("gelu_tanh", gelu_tanh(d, x));
    if (strcmp(name, "elu") != 0)
        return call(d, name, x);
    if (maybe_flushed(d, x.value) > 0)
        return plain(x.value);
    x = plain(fminf(x.value, isnan(x.value) ? NAN : 0));
    return times(d, a, d->textbook ? minus(d, call(d, "exp", x), plain(1)) : call(d, "expm1", x));
}

static number leaky(device *d, number x, number slope)
{
    float seen = maybe_flushed(d, x.value);
    return seen > 0 ? plain(seen) : times(d, plain(seen), slope);
}

number device_step(device *d, const opc_post *step, bool away, number x, number t)
{
    const char *name = opc_posts[step->kind].name;
    number a = plain(step->a), b = plain(step->b);
    STEP("relu", most(d, x, plain(0)));
    STEP("leaky_relu", leaky(d, x, a));
    STEP("prelu", leaky(d, x, t));
    STEP("clamp", least(d, most(d, x, a), b));
    STEP("scale", times(d, x, a));
    STEP("linear", plus(d, times(d, x, a), b));
    STEP("abs", magnitude(x));
    STEP("square", times(d, plain(x.value), plain(x.value)));
    STEP("not", compared(d, "eq", x, plain(0)));
    STEP("round", plain(away ? roundf(x.value) : rintf(x.value)));
    STEP("pow", power(d, x, a));
    STEP("add", plus(d, x, t));
    STEP("sub", minus(d, x, t));
    STEP("mul", times(d, x, t));
    STEP("div", over(d, x, t));
    STEP("min", least(d, x, t));
    STEP("max", most(d, x, t));
    STEP("sum", plus(d, x, times(d, a, t)));
    return strlen(name) == 2 ? compared(d, name, x, t) : activation(d, name, plain(x.value), a);
}
