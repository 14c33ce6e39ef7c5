/*
 * One channel a group. A work-item computes a run of WIDTH outputs: along the channels where those
 * are neighbours in src (ALONG_CHANNELS), and otherwise along a row. The weights arrive as
 * [tap][filter].
 */

/* What each output of a run along a row reads for one tap; some may lie in the padding. */
STATIC intv load_row(ARGS, global const uchar *src, index_t batch, tap first, const tap *t,
                     int count)
{
    int lanes[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++) {
        index_t from = lane < count ? tap_offset(args, batch, &first, t) : -1;
        lanes[lane] = from < 0 ? 0 : load_value(TYPE, src, from) - (int)SRC_ZERO;
        first.x += lane + 1 < count ? STRIDE_X : 0;
    }
    return VLOAD(lanes);
}

STATIC intv load_tap(ARGS, global const uchar *src, index_t batch, const tap *first, const tap *t,
                     int count)
{
    index_t from = tap_offset(args, batch, first, t);
    index_t span = ALONG_CHANNELS ? 0 : (count - 1) * STRIDE_X;
    if (from < 0 || first->x + t->x * DILATION_X + span >= SIZE(SRC, AXIS_X))
        return ALONG_CHANNELS ? (intv)0 : load_row(args, src, batch, *first, t, count);
    index_t step = ALONG_CHANNELS || count == 1 ? 1 : STRIDE_X * PITCH(SRC, AXIS_X);
    return load_run(TYPE, src, from, step, count) - (int)SRC_ZERO;
}

kernel void conv_depthwise(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    index_t filters = SIZE(DST, AXIS_C), width = SIZE(DST, AXIS_X);
    index_t id = get_global_id(0), at[AXES] = {0};
    if (ALONG_CHANNELS)
        at[AXIS_C] = take_digit(&id, CEIL_DIV(filters, WIDTH)) * WIDTH;
    at[AXIS_X] =
        ALONG_CHANNELS ? take_digit(&id, width) : take_digit(&id, CEIL_DIV(width, WIDTH)) * WIDTH;
    at[AXIS_Y] = take_digit(&id, SIZE(DST, AXIS_Y));
    at[AXIS_Z] = take_digit(&id, SIZE(DST, AXIS_Z));
    if (!ALONG_CHANNELS)
        at[AXIS_C] = take_digit(&id, filters);
    at[AXIS_N] = id;
    if (id >= SIZE(DST, AXIS_N))
        return;

    int count = ALONG_CHANNELS ? run_length(at[AXIS_C], filters) : run_length(at[AXIS_X], width);
    tap first = first_tap_of(args, at), t = {0, 0, 0, 0};
    intv sum = HAS_BIAS ? load_run(S32, bias, at[AXIS_C], ALONG_CHANNELS, count) : (intv)0;
    for (index_t i = 0; i < TAPS; i++, next_tap(args, &t)) {
        intv w = load_run(INTEGER_RESULT ? S8 : TYPE, weights, i * filters + at[AXIS_C],
                          ALONG_CHANNELS, count);
        sum = multiply_add(args, load_tap(args, src, at[AXIS_N], &first, &t, count), w, sum);
    }

    place to = place_run(args, at, ALONG_CHANNELS ? AXIS_C : AXIS_X, count);
    write_run(args, dst, operands, sum, &to);
#pragma unroll 1
    for (int lane = 0; lane < count; lane++) {
        zero_spare_lanes(args, dst, at);
        at[AXIS_C] += ALONG_CHANNELS;
        at[AXIS_X] += !ALONG_CHANNELS;
    }
}
