/*
 * A work-item an output. For each position of the kernel it adds the terms of all the channels,
 * from number `c` on. Their sources lie at `from`, or -1 in the padding, and their weights at
 * `filter`.
 */

STATIC int add_integers(ARGS, global const uchar *src, index_t from, index_t c,
                        global const uchar *weights, index_t filter, int value)
{
    uint sum = as_uint(value);
    for (index_t i = 0; i < TAPS; i += POSITIONS, c++) {
        int x = from < 0 ? 0 : load_value(TYPE, src, from + CHANNEL_OFFSET(SRC, c)) - (int)SRC_ZERO;
        sum += as_uint(x * load_value(S8, weights, filter + i));
    }
    return as_int(sum);
}

STATIC int add_floats(ARGS, global const uchar *src, index_t from, index_t c,
                      global const uchar *weights, index_t filter, int value)
{
    float sum = as_float(value);
    for (index_t i = 0; i < TAPS; i += POSITIONS, c++) {
        float x = from < 0 ? 0.0f : as_float(load_value(TYPE, src, from + CHANNEL_OFFSET(SRC, c)));
        sum += x * as_float(load_value(TYPE, weights, filter + i));
    }
    return as_int(sum);
}

kernel void conv_direct(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    index_t at[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;

    tap first = first_tap_of(args, at), t = {0, 0, 0, 0};
    index_t c = first.c, filter = at[AXIS_C] * TAPS;
    int value = HAS_BIAS ? load_value(S32, bias, at[AXIS_C]) : 0;
    for (first.c = 0; t.c == 0; next_tap(args, &t), filter++) {
        index_t from = tap_offset(args, at[AXIS_N], &first, &t);
        value = INTEGER_RESULT ? add_integers(args, src, from, c, weights, filter, value)
                               : add_floats(args, src, from, c, weights, filter, value);
    }
    write_output(args, dst, operands, value, at);
    zero_spare_lanes(args, dst, at);
}
