/* The sources of eltwise, and one step of its fold. */

#define SOURCE_BUFFERS                                                                         \
    INPUT(src0), INPUT(src1), INPUT(src2), INPUT(src3), INPUT(src4), INPUT(src5), INPUT(src6), \
        INPUT(src7)

#define SOURCE_OR(i, n, other) ((i) == n ? src##n + src##n##_start : other)
#define SOURCE_OF_FOUR(i, a, b, c, d) \
    SOURCE_OR(i, a, SOURCE_OR(i, b, SOURCE_OR(i, c, src##d + src##d##_start)))
#define SOURCE(i) ((i) < 4 ? SOURCE_OF_FOUR(i, 0, 1, 2, 3) : SOURCE_OF_FOUR(i, 4, 5, 6, 7))

/* Signed overflow is undefined, so whatever may wrap is done in unsigned numbers. */
STATIC intv fold_integers(int mode, intv x, intv t)
{
    uintv a = AS(uint, x), b = AS(uint, t);
    /* Dividing by 1 in their place keeps 0 and INT_MIN / -1 away from the divider. */
    intv divisor = t == 0 || (t == -1 && x == INT_MIN) ? (intv)1 : t;
    switch (mode) {
    case MODE_SUM: return AS(int, a + b);
    case MODE_SUB: return AS(int, a - b);
    case MODE_PROD: return AS(int, a *b);
    case MODE_DIV: return t == 0 ? (intv)0 : x / divisor;
    case MODE_MIN: return min(x, t);
    case MODE_MAX: return max(x, t);
    case MODE_MOD: return x % divisor;
    case MODE_SQUARED_DIFF: return AS(int, (a - b) * (a - b));
    case MODE_EQ: return TRUTH(x == t);
    case MODE_NE: return TRUTH(x != t);
    case MODE_LT: return TRUTH(x < t);
    case MODE_LE: return TRUTH(x <= t);
    case MODE_GT: return TRUTH(x > t);
    case MODE_GE: return TRUTH(x >= t);
    case MODE_AND: return TRUTH(x != 0 && t != 0);
    case MODE_OR: return TRUTH(x != 0 || t != 0);
    default: return TRUTH((x != 0) ^ (t != 0));
    }
}

STATIC floatv fold_floats(ARGS, int mode, floatv x, floatv t)
{
    switch (mode) {
    case MODE_SUM: return x + t;
    case MODE_SUB: return x - t;
    case MODE_PROD: return x * t;
    case MODE_DIV: return x / t;
    case MODE_MIN: return least_of(args, x, t);
    case MODE_MAX: return most_of(args, x, t);
    case MODE_MOD: return fmod(x, t);
    case MODE_POW: return pow(x, t);
    case MODE_SQUARED_DIFF: return (x - t) * (x - t);
    case MODE_EQ: return one_if(x == t);
    case MODE_NE: return one_if(x != t);
    case MODE_LT: return one_if(x < t);
    case MODE_LE: return one_if(x <= t);
    case MODE_GT: return one_if(x > t);
    case MODE_GE: return one_if(x >= t);
    case MODE_AND: return one_if(x != 0.0f && t != 0.0f);
    case MODE_OR: return one_if(x != 0.0f || t != 0.0f);
    default: return one_if((x != 0.0f) ^ (t != 0.0f));
    }
}

/* Takes source number `source` into the running value. COEFFS holds values of the op's kind. */
STATIC intv fold(ARGS, bool integer, int source, intv x, intv t)
{
    int coeff = (int)COEFFS(source);
    if (HAS_COEFFS)
        t = integer ? AS(int, as_uint(coeff) * AS(uint, t))
                    : AS(int, as_float(coeff) * AS(float, t));
    if (source == 0)
        return t;
    return integer ? fold_integers(MODE, x, t)
                   : AS(int, fold_floats(args, MODE, AS(float, x), AS(float, t)));
}
