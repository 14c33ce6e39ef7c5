/*
 * Goes through dst in the order of its memory, in runs of WIDTH along the last of WALK's axes. A
 * stream is a position that follows from the coordinates: a pitch for each axis, then an origin.
 */
enum { STREAM_DST, STREAM_DENSE, STREAM_CHANNEL, STREAM_SOURCE };

#define STREAM(stream, field) STREAMS((stream) * (AXES + 1) + (field))
#define LANE_STEP(stream) STREAM(stream, AXES - 1)

STATIC index_t position_in(ARGS, int stream, const index_t *at)
{
    index_t position = STREAM(stream, AXES);
#pragma unroll
    for (int axis = 0; axis < AXES; axis++)
        position += at[axis] * STREAM(stream, axis);
    return position;
}

/* Finds this work-item's run number `turn`, of REPEAT; false past the end of dst. */
STATIC bool locate_run(ARGS, int turn, index_t *at, place *to)
{
    index_t id = ((index_t)get_group_id(0) * REPEAT + turn) * (index_t)get_local_size(0) +
                 (index_t)get_local_id(0);
    at[AXES - 1] = WIDTH * take_digit(&id, CEIL_DIV(WALK(AXES - 1), WIDTH));
#pragma unroll
    for (int axis = AXES - 2; axis >= 0; axis--)
        at[axis] = WALK(axis) == 1 ? 0 : take_digit(&id, WALK(axis));
    place run = {position_in(args, STREAM_DST, at),       LANE_STEP(STREAM_DST),
                 position_in(args, STREAM_DENSE, at),     LANE_STEP(STREAM_DENSE),
                 position_in(args, STREAM_CHANNEL, at),   LANE_STEP(STREAM_CHANNEL),
                 run_length(at[AXES - 1], WALK(AXES - 1))};
    *to = run;
    return id == 0;
}

STATIC intv read_source(ARGS, int source, global const uchar *src, const index_t *at,
                        const place *to)
{
    int stream = STREAM_SOURCE + source;
    return load_run(TYPE, src, position_in(args, stream, at), LANE_STEP(stream), to->count);
}
