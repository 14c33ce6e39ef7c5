/* Finding and writing the elements of dst. */

/* A run of `count` outputs from coordinates `at`, along an axis. Along C it stays in one block. */
STATIC place place_run(ARGS, const index_t *at, int axis, int count)
{
    index_t dense = 0, dense_step = 1;
#pragma unroll
    for (int i = 0; i < AXES; i++) {
        dense = dense * SIZE(DST, i) + at[i];
        dense_step *= i > axis ? SIZE(DST, i) : 1;
    }
    place to = {OFFSET(DST, at),
                axis == AXIS_C && C_SHIFT(DST) ? 1 : PITCH(DST, axis),
                dense,
                dense_step,
                at[AXIS_C],
                axis == AXIS_C,
                count};
    return to;
}

/* Applies the post-ops to the op's results, and stores them. */
STATIC void write_run(ARGS, global uchar *dst, global const uchar *operands, intv value,
                      const place *to)
{
    store_run(DST_TYPE, dst, to->offset, to->offset_step, to->count,
              apply_post(args, dst, operands, value, to));
}

STATIC void write_output(ARGS, global uchar *dst, global const uchar *operands, int value,
                         const index_t *at)
{
    place to = place_run(args, at, AXIS_X, 1);
    write_run(args, dst, operands, value, &to);
}

/* The coordinates of output number `id` in logical order; false past the last. */
STATIC bool locate_output(ARGS, index_t id, index_t *at)
{
#pragma unroll
    for (int axis = AXES - 1; axis > 0; axis--)
        at[axis] = SIZE(DST, axis) == 1 ? 0 : take_digit(&id, SIZE(DST, axis));
    at[AXIS_N] = id;
    return id < SIZE(DST, AXIS_N);
}

/*
 * The output that ends a block's batches or channels also owns the spare lanes after it. A kernel
 * calls this for each output that it writes.
 */
STATIC void zero_spare_lanes(ARGS, global uchar *dst, const index_t *at)
{
    index_t n = at[AXIS_N], c = at[AXIS_C], offset = OFFSET(DST, at);
    int batches = 1 + (n + 1 == SIZE(DST, AXIS_N) ? LOW_BITS(~n, N_SHIFT(DST)) : 0);
    int channels = 1 + (c + 1 == SIZE(DST, AXIS_C) ? LOW_BITS(~c, C_SHIFT(DST)) : 0);
#pragma unroll 1
    for (int i = 1; i < batches * channels; i++)
        store_value(DST_TYPE, dst, offset + (i / channels << C_SHIFT(DST)) + i % channels, 0);
}
