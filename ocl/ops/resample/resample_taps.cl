/*
 * The coordinates of resample and its transpose, in integers. On a spatial axis, forward output o
 * lies at (SLOPE * o + START) / DENOMINATOR of the forward input. For nearest, START holds the
 * rounding rule, so that the index is that fraction's whole part.
 */
#define SLOPE(axis) COORDINATES(3 * ((axis)-AXIS_Z))
#define START(axis) COORDINATES(3 * ((axis)-AXIS_Z) + 1)
#define DENOMINATOR(axis) COORDINATES(3 * ((axis)-AXIS_Z) + 2)

/* Input `below` has weight 1 - fraction; the next has `fraction`, and is read only if that is not
 * 0. */
STATIC index_t tap_below(ARGS, int axis, index_t inputs, index_t o, float *fraction)
{
    index_t below =
        clamp(SLOPE(axis) * o + START(axis), (index_t)0, (inputs - 1) * DENOMINATOR(axis));
    index_t rest = take_digit(&below, DENOMINATOR(axis));
    *fraction = LINEAR && rest ? (float)rest / (float)DENOMINATOR(axis) : 0.0f;
    return below;
}
