/* After the position in src, the streams are the coordinates on the axes that pad. */
kernel void slice_vector(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    UNROLL
    for (int turn = 0; turn < REPEAT; turn++) {
        index_t at[AXES];
        place to;
        if (!locate_run(args, turn, at, &to))
            return;
        uint inside = ALL_LANES(to.count);
        UNROLL
        for (int axis = 0; axis < PADDED_AXES; axis++) {
            int stream = STREAM_SOURCE + 1 + axis;
            inside &= lanes_within(position_in(args, stream, at), LANE_STEP(stream), to.count,
                                   EXTENT(axis));
        }
        intv value = load_lanes(TYPE, src, position_in(args, STREAM_SOURCE, at),
                                LANE_STEP(STREAM_SOURCE), inside, 0);
        write_run(args, dst, operands, value, &to);
    }
}
