/* A work-item an output. DST_AXIS gives the axis of dst that an axis of src becomes. */
kernel void permute_direct(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t at[AXES], from[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;
    UNROLL
    for (int axis = 0; axis < AXES; axis++)
        from[axis] = SIZE(SRC, axis) > 1 ? at[DST_AXIS(axis)] : 0;
    write_output(args, dst, operands, load_value(TYPE, src, OFFSET(SRC, from)), at);
    zero_spare_lanes(args, dst, at);
}
