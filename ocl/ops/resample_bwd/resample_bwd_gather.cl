/* The sum that the transpose of resample makes for one position. */

/* The first forward output whose numerator reaches `numerator`, or their number if none does. */
STATIC index_t first_reaching(ARGS, int axis, index_t numerator)
{
    index_t o = CEIL_DIV(max(numerator - START(axis), (index_t)0), SLOPE(axis));
    return min(o, SIZE(SRC, axis));
}

/* The forward outputs that read input i: `count` of them, from the one returned. */
STATIC index_t readers_of(ARGS, int axis, index_t i, index_t *count)
{
    index_t d = DENOMINATOR(axis);
    index_t begin = i == 0 ? 0 : first_reaching(args, axis, LINEAR ? (i - 1) * d + 1 : i * d);
    index_t end =
        i == SIZE(DST, axis) - 1 ? SIZE(SRC, axis) : first_reaching(args, axis, (i + 1) * d);
    *count = end - begin;
    return begin;
}

STATIC float weight_of(ARGS, int axis, index_t o, index_t i)
{
    float fraction;
    return tap_below(args, axis, SIZE(DST, axis), o, &fraction) == i ? 1.0f - fraction : fraction;
}

/* For `count` channels from at[AXIS_C], by one plain loop over all the terms. */
STATIC intv gather_gradients(ARGS, global const uchar *src, const index_t *at, int count)
{
    index_t depth, height, width;
    index_t z0 = readers_of(args, AXIS_Z, at[AXIS_Z], &depth);
    index_t y0 = readers_of(args, AXIS_Y, at[AXIS_Y], &height);
    index_t x0 = readers_of(args, AXIS_X, at[AXIS_X], &width);
    index_t plane = BATCH_OFFSET(SRC, at[AXIS_N]) + CHANNEL_OFFSET(SRC, at[AXIS_C]);
    uintv whole = 0;
    floatv sum = 0.0f;
    for (index_t left = depth * height * width, z = z0, y = y0, x = x0; left > 0; left--) {
        intv value =
            load_run(TYPE, src, plane + SPATIAL_OFFSET(SRC, z, y, x), PITCH(SRC, AXIS_C), count);
        if (INTEGER_RESULT)
            whole += AS(uint, value);
        else if (LINEAR)
            sum += weight_of(args, AXIS_Z, z, at[AXIS_Z]) * weight_of(args, AXIS_Y, y, at[AXIS_Y]) *
                   weight_of(args, AXIS_X, x, at[AXIS_X]) * to_floats(value, IS_INTEGER(TYPE));
#if NATIVE_HALF
        else if (HALF_SUMS)
            sum = CONVERT(float, CONVERT(half, sum) + CONVERT(half, AS(float, value)));
#endif
        else
            sum += AS(float, value);
        if (++x == x0 + width) {
            x = x0;
            if (++y == y0 + height) {
                y = y0;
                z++;
            }
        }
    }
    return INTEGER_RESULT ? AS(int, whole) : AS(int, sum);
}
