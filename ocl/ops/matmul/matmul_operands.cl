/*
 * Where matmul's operands lie. The output is MATRICES of ROWS x COLUMNS, and DST holds all their
 * rows as one matrix. A "line" is a row of src or a column of the weights: TERMS factors.
 */

/* The fields of SRC and WEIGHTS, in elements, or in bytes for a block format. */
#define FIRST(T) T(0)
#define LINE_PITCH(T) T(1)
#define TERM_PITCH(T) T(2)
#define BATCH_PITCH(T, axis) T(3 + (axis))

typedef struct {
    index_t src, weights;
} operands_at;

/* Where the operands of one of the output's matrices start. Batch axes count from the last. */
STATIC operands_at locate_matrix(ARGS, index_t matrix)
{
    operands_at at = {FIRST(SRC), FIRST(WEIGHTS)};
    UNROLL
    for (int axis = 0; axis < 4 && MATRICES > 1; axis++) {
        index_t position = take_digit(&matrix, BATCH(axis));
        at.src += position * BATCH_PITCH(SRC, axis);
        at.weights += position * BATCH_PITCH(WEIGHTS, axis);
    }
    return at;
}

/* `count` outputs of a row, which counts through all matrices. */
STATIC place place_in_row(ARGS, index_t row, index_t column, int count)
{
    place to = {ORIGIN(DST) + row * PITCH(DST, AXIS_N) + column,
                1,
                row * COLUMNS + column,
                1,
                column,
                1,
                count};
    return to;
}

/* Adds the bias to a run of sums, and writes them. */
STATIC void write_sums(ARGS, global uchar *dst, global const uchar *operands,
                       global const uchar *bias, intv sums, index_t row, index_t column)
{
    place to = place_in_row(args, row, column, run_length(column, COLUMNS));
    if (HAS_BIAS) {
        intv added = load_run(S32, bias, column, 1, to.count);
        sums = INTEGER_RESULT ? AS(int, AS(uint, sums) + AS(uint, added))
                              : AS(int, AS(float, sums) + AS(float, added));
    }
    write_run(args, dst, operands, sums, &to);
}
