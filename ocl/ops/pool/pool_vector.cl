/*
 * WIDTH windows at once. Along the channels they share their taps, which are wide loads. Along a
 * spatial axis each lane meets the padding on its own.
 */

/* The lanes whose window has its tap inside src, `offset` from its first, on a spatial axis. */
STATIC uint lanes_inside(ARGS, const index_t *at, int count, int axis, index_t offset)
{
    int stream = STREAM_SOURCE + 1 + axis - AXIS_Z;
    return lanes_within(position_in(args, stream, at) + offset, LANE_STEP(stream), count,
                        SIZE(SRC, axis));
}

STATIC intv pool_run(ARGS, global const uchar *src, const index_t *at, int count)
{
    index_t first = position_in(args, STREAM_SOURCE, at);
    intv value = padding(args), inside = 0;
    tap t = {0, 0, 0, 0};
    for (index_t i = 0; i < TAPS; i++, next_tap(args, &t)) {
        index_t z = t.z * DILATION_Z, y = t.y * DILATION_Y, x = t.x * DILATION_X;
        uint lanes = lanes_inside(args, at, count, AXIS_Z, z) &
                     lanes_inside(args, at, count, AXIS_Y, y) &
                     lanes_inside(args, at, count, AXIS_X, x);
        value = take_tap(args, value,
                         load_lanes(TYPE, src, first + SPATIAL_OFFSET(SRC, z, y, x),
                                    LANE_STEP(STREAM_SOURCE), lanes, padding(args)));
        inside += (intv)((int)lanes) >> lane_numbers() & 1;
    }
    return finish_window(args, value, CONVERT(float, max(inside, 1)));
}

kernel void pool_vector(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    UNROLL
    for (int turn = 0; turn < REPEAT; turn++) {
        index_t at[AXES];
        place to;
        if (locate_run(args, turn, at, &to))
            write_run(args, dst, operands, pool_run(args, src, at, to.count), &to);
    }
}
