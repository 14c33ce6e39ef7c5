/* A work-item an output, and one plain loop over all its terms. */
kernel void matmul_direct(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    index_t matrix = get_global_id(0);
    index_t column = take_digit(&matrix, COLUMNS), row = take_digit(&matrix, ROWS);
    if (matrix >= MATRICES)
        return;

    operands_at at = locate_matrix(args, matrix);
    at.src += row * LINE_PITCH(SRC);
    at.weights += column * LINE_PITCH(WEIGHTS);
    uint whole = 0;
    float sum = 0.0f;
    for (index_t k = 0; k < TERMS; k++) {
        int x = load_value(TYPE, src, at.src + k * TERM_PITCH(SRC));
        int w = FORMAT ? as_int(block_weight(args, weights + at.weights, k))
                       : load_value(WEIGHTS_TYPE, weights, at.weights + k * TERM_PITCH(WEIGHTS));
        if (INTEGER_RESULT)
            whole += as_uint((x - (int)SRC_ZERO) * w);
        else
            sum += as_float(x) * as_float(w);
    }
    write_sums(args, dst, operands, bias, INTEGER_RESULT ? as_int(whole) : as_int(sum),
               matrix * ROWS + row, column);
}
