/* The running value of a window: a maximum of the source's kind, or an f32 sum. */

/* What a padded tap stands for, and so where a window starts. */
STATIC int padding(ARGS)
{
    return MEAN ? 0 : IS_INTEGER(TYPE) ? INT_MIN : as_int(-INFINITY);
}

STATIC intv take_tap(ARGS, intv running, intv tap)
{
    floatv x = AS(float, running), t = to_floats(tap, IS_INTEGER(TYPE));
    if (MEAN)
        return AS(int, x + t);
    if (IS_INTEGER(TYPE))
        return max(running, tap);
    return AS(int, most_of(args, x, t));
}

/* `inside` counts the taps that were not padding. */
STATIC intv finish_window(ARGS, intv running, floatv inside)
{
    return MEAN ? AS(int, AS(float, running) / (COUNT_PAD ? (floatv)((float)TAPS) : inside))
                : running;
}
