/*
 * A work-item an output. An axis of a source runs along axis DST_AXIS of dst, and is read at every
 * STRIDE-th position; a stride of 0 broadcasts it.
 */
#define SRC(field) SOURCES(source *TENSOR_FIELDS + (field))

kernel void eltwise_direct(COMMON_BUFFERS, SOURCE_BUFFERS)
{
    OPEN_COMMON;
    index_t at[AXES], from[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;
    int value = 0;
    UNROLL
    for (int source = 0; source < SOURCE_COUNT; source++) {
        UNROLL
        for (int axis = 0; axis < AXES; axis++)
            from[axis] = at[DST_AXIS(source * AXES + axis)] * STRIDE(source * AXES + axis);
        value = fold(args, INTEGER_RESULT, source, value,
                     load_value(TYPE, SOURCE(source), OFFSET(SRC, from)));
    }
    write_output(args, dst, operands, value, at);
    zero_spare_lanes(args, dst, at);
}
