/*
 * A vector runs along dst's fastest axis, LANE_AXIS. Along C its lanes share their taps, which are
 * wide loads. Along X each lane has its own, and a work-item reuses them for REPEAT channels.
 */
#define ALONG_C (LANE_AXIS == AXIS_C)

STATIC bool locate_vector(ARGS, index_t *at)
{
    index_t id = get_global_id(0), channels = SIZE(DST, AXIS_C), width = SIZE(DST, AXIS_X);
    at[AXIS_C] = ALONG_C ? WIDTH * take_digit(&id, CEIL_DIV(channels, WIDTH)) : 0;
    at[AXIS_X] = (ALONG_C ? 1 : WIDTH) * take_digit(&id, ALONG_C ? width : CEIL_DIV(width, WIDTH));
    at[AXIS_Y] = take_digit(&id, SIZE(DST, AXIS_Y));
    at[AXIS_Z] = take_digit(&id, SIZE(DST, AXIS_Z));
    at[AXIS_W] = 0;
    if (!ALONG_C)
        at[AXIS_C] = REPEAT * take_digit(&id, CEIL_DIV(channels, REPEAT));
    at[AXIS_N] = id;
    return id < SIZE(DST, AXIS_N);
}

STATIC intv load_columns(ARGS, global const uchar *src, index_t row, const index_t *columns,
                         int count)
{
    if (ALONG_C && PITCH(SRC, AXIS_C) == 1 && count == WIDTH)
        return load_vector(TYPE, src, row + columns[0]);
    int lanes[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = load_value(TYPE, src, row + columns[lane]);
    return VLOAD(lanes);
}

/* Where the second tap has no weight, the first was read in its place. */
STATIC floatv blend(floatv first, floatv second, floatv fraction)
{
    return (1.0f - fraction) * first + (fraction == 0.0f ? (floatv)0.0f : fraction * second);
}

kernel void resample_vector(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t at[AXES], columns[2][WIDTH];
    if (!locate_vector(args, at))
        return;
    int count = ALONG_C ? run_length(at[AXIS_C], SIZE(DST, AXIS_C))
                        : run_length(at[AXIS_X], SIZE(DST, AXIS_X));

    float fz, fy, fx[WIDTH];
    index_t z = tap_below(args, AXIS_Z, SIZE(SRC, AXIS_Z), at[AXIS_Z], &fz);
    index_t y = tap_below(args, AXIS_Y, SIZE(SRC, AXIS_Y), at[AXIS_Y], &fy);
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++) {
        int i = min(lane, count - 1);
        index_t x =
            tap_below(args, AXIS_X, SIZE(SRC, AXIS_X), at[AXIS_X] + (ALONG_C ? 0 : i), &fx[lane]);
        columns[0][lane] = x * PITCH(SRC, AXIS_X) + (ALONG_C ? i * PITCH(SRC, AXIS_C) : 0);
        columns[1][lane] = columns[0][lane] + (fx[lane] == 0.0f ? 0 : PITCH(SRC, AXIS_X));
    }

    UNROLL
    for (int turn = 0; turn < (ALONG_C ? 1 : REPEAT); turn++, at[AXIS_C]++) {
        if (SIZE(DST, AXIS_C) % REPEAT && at[AXIS_C] >= SIZE(DST, AXIS_C))
            return;
        index_t plane = BATCH_OFFSET(SRC, at[AXIS_N]) + at[AXIS_C] * PITCH(SRC, AXIS_C);
        intv value = 0;
        floatv taps[8] = {0};
        UNROLL
        for (int corner = 0; corner < (!LINEAR ? 1 : SIZE(SRC, AXIS_Z) > 1 ? 8 : 4); corner++) {
            index_t row = plane + SPATIAL_OFFSET(SRC, z + (corner & 4 && fz != 0.0f),
                                                 y + (corner & 2 && fy != 0.0f), 0);
            value = load_columns(args, src, row, columns[corner & 1], count);
            taps[corner] = to_floats(value, IS_INTEGER(TYPE));
        }
        if (LINEAR) {
            floatv f = VLOAD(fx);
            floatv near = blend(blend(taps[0], taps[1], f), blend(taps[2], taps[3], f), fy);
            floatv far = blend(blend(taps[4], taps[5], f), blend(taps[6], taps[7], f), fy);
            value = AS(int, blend(near, far, fz));
        }
        place to = place_run(args, at, LANE_AXIS, count);
        write_run(args, dst, operands, value, &to);
    }
}
