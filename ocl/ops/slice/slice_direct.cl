/* A work-item an output. */
kernel void slice_direct(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t at[AXES], from[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;
    bool inside = true;
    UNROLL
    for (int axis = 0; axis < AXES; axis++) {
        from[axis] = START(axis) + at[axis] * STRIDE(axis);
        inside = inside && from[axis] >= 0 && from[axis] < SIZE(SRC, axis);
    }
    write_output(args, dst, operands, inside ? load_value(TYPE, src, OFFSET(SRC, from)) : 0, at);
    zero_spare_lanes(args, dst, at);
}
