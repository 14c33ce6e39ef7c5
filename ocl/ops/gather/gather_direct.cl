/* A work-item an output. DST_AXIS gives the axis of dst that an axis of src becomes. */
kernel void gather_direct(COMMON_BUFFERS, INPUT(src), INPUT(indices))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(indices);
    index_t at[AXES], from[AXES], which = 0;
    if (!locate_output(args, get_global_id(0), at))
        return;
    UNROLL
    for (int axis = 0; axis < AXES; axis++) {
        from[axis] = SIZE(SRC, axis) > 1 ? at[DST_AXIS(axis)] : 0;
        which += at[axis] * INDEX_PITCH(axis);
    }
    from[GATHERED_AXIS] = load_value(S32, indices, which);
    write_output(args, dst, operands, load_value(TYPE, src, OFFSET(SRC, from)), at);
    zero_spare_lanes(args, dst, at);
}
