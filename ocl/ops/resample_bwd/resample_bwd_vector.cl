/* A vector runs along the channels, which share their taps. */
kernel void resample_bwd_vector(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t id = get_global_id(0), at[AXES];
    at[AXIS_C] = WIDTH * take_digit(&id, CEIL_DIV(SIZE(DST, AXIS_C), WIDTH));
#pragma unroll
    for (int axis = AXIS_X; axis > AXIS_C; axis--)
        at[axis] = take_digit(&id, SIZE(DST, axis));
    at[AXIS_N] = id;
    if (id >= SIZE(DST, AXIS_N))
        return;
    place to = place_run(args, at, AXIS_C, run_length(at[AXIS_C], SIZE(DST, AXIS_C)));
    write_run(args, dst, operands, gather_gradients(args, src, at, to.count), &to);
}
