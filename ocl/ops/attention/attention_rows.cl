/*
 * Each tensor is one matrix of all its rows. The HEAD_ROWS queries that share a key head are
 * neighbours there.
 */

#define DEPTH SIZE(KEY, AXIS_C)
#define COLUMNS SIZE(VALUE, AXIS_C)
#define FACTOR as_float((int)SCALE(0))

/* A query sees the keys below this. */
STATIC index_t visible_keys(ARGS, index_t row)
{
    return CAUSAL ? row % QUERIES + KEYS - QUERIES + 1 : KEYS;
}

/* Where a query's row of the mask starts. */
STATIC index_t mask_start(ARGS, index_t row)
{
    index_t t = take_digit(&row, QUERIES), h = take_digit(&row, HEADS);
    return row * BROADCAST(AXIS_N) + h * BROADCAST(AXIS_C) + t * BROADCAST(AXIS_Y);
}

STATIC void write_columns(ARGS, global uchar *dst, global const uchar *operands, floatv value,
                          index_t row, index_t column)
{
    index_t at[AXES] = {row, column, 0, 0, 0, 0};
    place to = place_run(args, at, AXIS_C, run_length(column, COLUMNS));
    write_run(args, dst, operands, AS(int, value), &to);
}
