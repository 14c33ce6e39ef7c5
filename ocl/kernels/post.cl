/* Post-ops. Each is the formula in ref/core/post.c from which its interval is derived. */

/* A run of `count` outputs: the first one's positions, and the steps from one lane to the next. */
typedef struct {
    index_t offset, offset_step; /* in dst */
    index_t dense, dense_step;   /* in logical order; only :full operands need it */
    index_t channel, channel_step;
    index_t count;
} place;

#define STEP_FIELD(step, field) STEPS(5 * (step) + (field))
#define STEP_KIND(step) STEP_FIELD(step, 0)
#define STEP_A(step) as_float((int)STEP_FIELD(step, 1))
#define STEP_B(step) as_float((int)STEP_FIELD(step, 2))
#define STEP_SCOPE(step) STEP_FIELD(step, 3)
#define STEP_OPERAND(step) STEP_FIELD(step, 4) /* its position in `operands`, or -1 */

STATIC floatv one_if(intv comparison)
{
    return CONVERT(float, TRUTH(comparison));
}

/* With nan=propagate, a NaN wins. Every minimum and maximum of floats goes through these. */
STATIC floatv least_of(ARGS, floatv x, floatv y)
{
    return NAN_WINS ? select(fmin(x, y), x + y, isunordered(x, y)) : fmin(x, y);
}

STATIC floatv most_of(ARGS, floatv x, floatv y)
{
    return NAN_WINS ? select(fmax(x, y), x + y, isunordered(x, y)) : fmax(x, y);
}

#if TRANSCENDENTAL
/* The steps that are built on exp share one call, since each costs the compiler dearly. */
STATIC floatv apply_exponential(int kind, floatv x, float a)
{
    floatv e = exp(kind == STEP_LOGISTIC ? -x : kind == STEP_SWISH ? -(a * x) : x);
    switch (kind) {
    case STEP_LOGISTIC: return 1.0f / (1.0f + e);
    case STEP_ELU: return x > 0.0f ? x : a * (e - 1.0f);
    case STEP_SOFTPLUS: return fmin(log(1.0f + e), fabs(x) + fmax(88.0f - fabs(x), 0.0f));
    case STEP_SWISH: return x * (1.0f / (1.0f + e));
    case STEP_MISH: return x * tanh(log(1.0f + e));
    default: return e;
    }
}

STATIC floatv apply_transcendental(int kind, floatv x, float a)
{
    switch (kind) {
    case STEP_POW: return pow(x, (floatv)a);
    case STEP_LOG: return log(x);
    case STEP_LOG2: return log2(x);
    case STEP_TANH: return tanh(x);
    case STEP_GELU_ERF: return 0.5f * x * (1.0f + erf(x * 0.7071067811865476f));
    case STEP_GELU_TANH:
        return 0.5f * x * (1.0f + tanh(0.7978845608028654f * (x + 0.044715f * x * x * x)));
    case STEP_SIN: return sin(x);
    case STEP_COS: return cos(x);
    case STEP_ASIN: return asin(x);
    case STEP_ACOS: return acos(x);
    case STEP_SINH: return sinh(x);
    case STEP_COSH: return cosh(x);
    default: return apply_exponential(kind, x, a);
    }
}
#endif

STATIC floatv narrow_floats(ARGS, floatv x)
{
#if HAS_F16
    if (DST_TYPE == F16) {
        ushort halves[WIDTH];
        PASTE(V(vstore_half), _rte)(x, 0, (half *)halves);
        return V(vload_half)(0, (const half *)halves);
    }
#endif
    return DST_TYPE == BF16 ? AS(float, ROUND_TO_BF16(AS(uint, x))) : x;
}

STATIC floatv apply_step(ARGS, int kind, floatv x, floatv t, float a, float b)
{
    switch (kind) {
    case STEP_RELU: return most_of(args, x, 0.0f);
    case STEP_LEAKY_RELU: return x > 0.0f ? x : a * x;
    case STEP_CLAMP: return least_of(args, most_of(args, x, a), b);
    case STEP_SCALE: return a * x;
    case STEP_LINEAR: return a * x + b;
    case STEP_ABS: return fabs(x);
    case STEP_SQUARE: return x * x;
    case STEP_SQRT: return sqrt(x);
    case STEP_NOT: return one_if(x == 0.0f);
    case STEP_ROUND: return ROUND_AWAY ? round(x) : rint(x);
    case STEP_HARDSIGMOID: return least_of(args, most_of(args, (x + 3.0f) / 6.0f, 0.0f), 1.0f);
    case STEP_HARDSWISH: return x * fmin(fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
    case STEP_ADD: return x + t;
    case STEP_SUB: return x - t;
    case STEP_MUL: return x * t;
    case STEP_DIV: return x / t;
    case STEP_MIN: return least_of(args, x, t);
    case STEP_MAX: return most_of(args, x, t);
    case STEP_EQ: return one_if(x == t);
    case STEP_NE: return one_if(x != t);
    case STEP_LT: return one_if(x < t);
    case STEP_LE: return one_if(x <= t);
    case STEP_GT: return one_if(x > t);
    case STEP_GE: return one_if(x >= t);
    case STEP_PRELU: return x > 0.0f ? x : t * x;
    case STEP_SUM: return x + a * t;
    case STEP_NARROW: return narrow_floats(args, x);
    }
#if TRANSCENDENTAL
    x = apply_transcendental(kind, x, a);
#endif
    return x;
}

/* Rounds, and then saturates or wraps, to an integer DST_TYPE. */
STATIC intv narrow_to_integers(ARGS, intv value, bool integer)
{
    if (!integer) {
        floatv x = ROUND_AWAY ? round(AS(float, value)) : AS(float, value);
        if (!WRAPS && DST_TYPE == S8)
            return CONVERT(int, CONVERT_WITH(char, _sat_rte, x));
        if (!WRAPS && DST_TYPE == U8)
            return CONVERT(int, CONVERT_WITH(uchar, _sat_rte, x));
        value = CONVERT_WITH(int, _sat_rte, x);
    }
    if (DST_TYPE == S8)
        return CONVERT(int, WRAPS ? AS(char, CONVERT(uchar, AS(uint, value)))
                                  : CONVERT_WITH(char, _sat, value));
    if (DST_TYPE == U8)
        return WRAPS ? value & 0xff : CONVERT(int, CONVERT_WITH(uchar, _sat, value));
    return value;
}

STATIC floatv load_operand(ARGS, global const uchar *dst, global const uchar *operands, int step,
                           const place *to)
{
    if (STEP_KIND(step) == STEP_SUM)
        return to_floats(load_run(DST_TYPE, dst, to->offset, to->offset_step, to->count),
                         IS_INTEGER(DST_TYPE));
    if (STEP_OPERAND(step) < 0)
        return 0.0f;
    bool full = STEP_SCOPE(step) == PER_ELEMENT, channel = STEP_SCOPE(step) == PER_CHANNEL;
    index_t at = STEP_OPERAND(step) + (full ? to->dense : channel ? to->channel : 0);
    index_t lane_step = full ? to->dense_step : channel ? to->channel_step : 0;
    return AS(float, load_run(F32, operands, at, lane_step, to->count));
}

/*
 * From the op's result, an integer if INTEGER_RESULT, to the value to store. The chain of an
 * integer output ends in `narrow`. Call it from one place: PoCL compiles each call anew.
 */
STATIC intv apply_post(ARGS, global const uchar *dst, global const uchar *operands, intv value,
                       const place *to)
{
    bool integer = INTEGER_RESULT;
    UNROLL
    for (int step = 0; step < STEP_COUNT; step++) {
        bool narrows = STEP_KIND(step) == STEP_NARROW && IS_INTEGER(DST_TYPE);
        if (narrows)
            value = narrow_to_integers(args, value, integer);
        else
            value = AS(int, apply_step(args, STEP_KIND(step), to_floats(value, integer),
                                       load_operand(args, dst, operands, step, to), STEP_A(step),
                                       STEP_B(step)));
        integer = narrows;
    }
    return IS_INTEGER(DST_TYPE) ? value : AS(int, to_floats(value, integer));
}
