/*
 * One sum, difference or product of halves, rounded to half, equals that done in f32 and rounded
 * again, since f32 has more than twice the bits. HALF_ARITHMETIC says that the case is one, or that
 * accumulate=f16 lets it round each of several.
 */
#if NATIVE_HALF
STATIC intv fold_halves(ARGS, floatv x, floatv t, floatv in_f32)
{
    if (!keeps_halves(fmin(fmin(fabs(x), fabs(t)), fabs(in_f32))))
        return AS(int, in_f32);
    V(half) a = CONVERT(half, x), b = CONVERT(half, t);
    return AS(int, CONVERT(float, MODE == MODE_SUM ? a + b : MODE == MODE_SUB ? a - b : a * b));
}
#endif

kernel void eltwise_vector(COMMON_BUFFERS, SOURCE_BUFFERS)
{
    OPEN_COMMON;
    UNROLL
    for (int turn = 0; turn < REPEAT; turn++) {
        index_t at[AXES];
        place to;
        if (!locate_run(args, turn, at, &to))
            return;
        intv value = 0;
        UNROLL
        for (int source = 0; source < SOURCE_COUNT; source++) {
            intv x = value, t = read_source(args, source, SOURCE(source), at, &to);
            value = fold(args, INTEGER_RESULT, source, x, t);
#if NATIVE_HALF
            if (HALF_ARITHMETIC && source > 0)
                value = fold_halves(args, AS(float, x), AS(float, t), AS(float, value));
#endif
        }
        write_run(args, dst, operands, value, &to);
    }
}
