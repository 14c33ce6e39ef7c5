/* A vector may straddle several sources, and each fills the lanes that are its own. */
#define STREAM_JOINED (STREAM_SOURCE + 8) /* the coordinate on the joined axis */

kernel void concat_vector(COMMON_BUFFERS, SOURCE_BUFFERS)
{
    OPEN_COMMON;
    UNROLL
    for (int turn = 0; turn < REPEAT; turn++) {
        index_t at[AXES];
        place to;
        if (!locate_run(args, turn, at, &to))
            return;
        index_t along = position_in(args, STREAM_JOINED, at);
        intv value = 0;
        UNROLL
        for (int source = 0; source < SOURCE_COUNT; source++) {
            int stream = STREAM_SOURCE + source;
            uint own = lanes_within(along, LANE_STEP(STREAM_JOINED), to.count, LENGTH(source));
            if (own)
                value = load_lanes(TYPE, SOURCE(source), position_in(args, stream, at),
                                   LANE_STEP(stream), own, value);
            along -= LENGTH(source);
        }
        write_run(args, dst, operands, value, &to);
    }
}
