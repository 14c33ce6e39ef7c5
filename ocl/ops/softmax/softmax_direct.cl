/* A work-item a row, and three plain passes: the maximum, the sum, and the outputs. */
kernel void softmax_direct(COMMON_BUFFERS, INPUT(src), INPUT(mask))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(mask);
    index_t first[AXES], at[AXES];
    if ((index_t)get_global_id(0) >= ROWS)
        return;
    locate_row(args, get_global_id(0), first);
    float largest = NO_SCORE, sum = 0.0f;
    for (index_t i = 0; i < LENGTH; i++) {
        locate_in_row(args, first, i, at);
        largest = fmax(largest, read_scores(args, src, mask, at, 1));
    }
    for (index_t i = 0; i < LENGTH; i++) {
        locate_in_row(args, first, i, at);
        sum += exp(read_scores(args, src, mask, at, 1) - largest);
    }
    float logarithm = LOG ? log(sum) : 0.0f;
    for (index_t i = 0; i < LENGTH; i++) {
        locate_in_row(args, first, i, at);
        float shifted = read_scores(args, src, mask, at, 1) - largest;
        write_output(args, dst, operands, as_int(LOG ? shifted - logarithm : exp(shifted) / sum),
                     at);
        zero_spare_lanes(args, dst, at);
    }
}
