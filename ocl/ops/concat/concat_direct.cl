/* A work-item an output, which searches for its source. */
#define SRC(field) SOURCES(source *TENSOR_FIELDS + (field))

kernel void concat_direct(COMMON_BUFFERS, SOURCE_BUFFERS)
{
    OPEN_COMMON;
    index_t at[AXES], from[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;
    UNROLL
    for (int axis = 0; axis < AXES; axis++)
        from[axis] = at[axis];
    int source = 0;
    while (from[JOINED_AXIS] >= LENGTH(source)) {
        from[JOINED_AXIS] -= LENGTH(source);
        source++;
    }
    write_output(args, dst, operands, load_value(TYPE, SOURCE(source), OFFSET(SRC, from)), at);
    zero_spare_lanes(args, dst, at);
}
