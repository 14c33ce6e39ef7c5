/* A work-item a row, and three plain passes: the mean, the variance about it, and the outputs. */
kernel void norm_direct(COMMON_BUFFERS, INPUT(src), INPUT(scale), INPUT(shift))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(scale);
    OPEN(shift);
    index_t first[AXES], at[AXES];
    if ((index_t)get_global_id(0) >= ROWS)
        return;
    locate_row(args, get_global_id(0), first);
    float sum = 0.0f, squares = 0.0f;
    for (index_t i = 0; i < LENGTH && !RMS; i++) {
        locate_in_row(args, first, i, at);
        sum += as_float(read_run(args, src, at, 1));
    }
    float mean = sum / (float)LENGTH;
    for (index_t i = 0; i < LENGTH; i++) {
        locate_in_row(args, first, i, at);
        float centred = as_float(read_run(args, src, at, 1)) - mean;
        squares += centred * centred;
    }
    float deviation = sqrt(squares / (float)LENGTH + EPSILON);
    for (index_t i = 0; i < LENGTH; i++) {
        locate_in_row(args, first, i, at);
        float y = (as_float(read_run(args, src, at, 1)) - mean) / deviation;
        write_output(args, dst, operands, apply_affine(args, y, scale, shift, at, 1), at);
        zero_spare_lanes(args, dst, at);
    }
}
