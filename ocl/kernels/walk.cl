/*
 * Goes through dst in the order of its memory, in runs of WIDTH along the last of WALK's axes. A
 * stream is a number that follows from the coordinates: a pitch for each axis, then an origin.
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

STATIC intv lane_numbers(void)
{
    int lanes[WIDTH];
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = lane;
    return VLOAD(lanes);
}

#define ALL_LANES(count) ((1u << (count)) - 1)

/* A bit for each of `count` lanes whose coordinate, first + lane * step, is from 0 to below `size`.
 */
STATIC uint lanes_within(index_t first, index_t step, int count, index_t size)
{
    uint lanes = 0;
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        if (lane < count && (uindex_t)(first + lane * step) < (uindex_t)size)
            lanes |= 1u << lane;
    return lanes;
}

/* As load_run(), for the lanes whose bits are set. The others keep their values, and read nothing.
 */
STATIC intv load_lanes(int type, global const uchar *p, index_t at, index_t step, uint lanes,
                       intv others)
{
    if (step == 1 && lanes == ALL_LANES(WIDTH))
        return load_vector(type, p, at);
    int values[WIDTH];
    VSTORE(others, values);
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        if (lanes >> lane & 1)
            values[lane] = load_value(type, p, at + lane * step);
    return VLOAD(values);
}
