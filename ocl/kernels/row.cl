/*
 * Rows of the tensor SRC. A row is a box with the extents ROW(axis), and it is read in runs of
 * WIDTH along RUN_AXIS, its last axis that is longer than 1.
 */

/* The coordinates of a row's first element. */
STATIC void locate_row(ARGS, index_t row, index_t *first)
{
#pragma unroll
    for (int axis = AXES - 1; axis >= 0; axis--) {
        index_t rows = ROWS_ALONG(axis);
        first[axis] = rows == 1 ? 0 : take_digit(&row, rows) * ROW(axis);
    }
}

/* Finds a row's run by its number, and returns its length. */
STATIC int locate_in_row(ARGS, const index_t *first, index_t number, index_t *at)
{
    int count = WIDTH;
#pragma unroll
    for (int axis = AXES - 1; axis >= 0; axis--) {
        index_t along = 0;
        if (axis == RUN_AXIS) {
            along = WIDTH * take_digit(&number, CEIL_DIV(ROW(axis), WIDTH));
            count = run_length(along, ROW(axis));
        } else if (ROW(axis) > 1) {
            along = take_digit(&number, ROW(axis));
        }
        at[axis] = first[axis] + along;
    }
    return count;
}

STATIC intv read_run(ARGS, global const uchar *src, const index_t *at, int count)
{
    return load_run(TYPE, src, OFFSET(SRC, at), PITCH(SRC, RUN_AXIS), count);
}

#ifdef BROADCAST
/* From an f32 input that broadcasts to SRC. */
STATIC floatv read_broadcast(ARGS, global const uchar *input, const index_t *at, int count)
{
    index_t position = 0;
#pragma unroll
    for (int axis = 0; axis < AXES; axis++)
        position += at[axis] * BROADCAST(axis);
    return AS(float, load_run(F32, input, position, BROADCAST(RUN_AXIS), count));
}
#endif
