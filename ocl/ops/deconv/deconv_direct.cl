/* The position in src that a tap carries to an output, along one axis; or -1 if there is none. */
STATIC index_t source_of(index_t output, index_t t, index_t stride, index_t dilation, index_t pad,
                         index_t size)
{
    index_t position = output + pad - t * dilation;
    if (position < 0 || take_digit(&position, stride) != 0)
        return -1;
    return position < size ? position : -1;
}

/* A work-item an output. It finds the kernel's positions that reach it, and sums their channels. */
kernel void deconv_direct(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    index_t at[AXES];
    if (!locate_output(args, get_global_id(0), at))
        return;

    index_t group = at[AXIS_C], filter = take_digit(&group, FILTERS);
    int added = HAS_BIAS ? load_value(S32, bias, at[AXIS_C]) : 0;
    uint whole = as_uint(added);
    float sum = as_float(added);
    tap t = {0, 0, 0, 0};
    for (index_t position = 0; position < POSITIONS; position++, next_tap(args, &t)) {
        index_t z = source_of(at[AXIS_Z], t.z, STRIDE_Z, DILATION_Z, PAD_Z, SIZE(SRC, AXIS_Z));
        index_t y = source_of(at[AXIS_Y], t.y, STRIDE_Y, DILATION_Y, PAD_Y, SIZE(SRC, AXIS_Y));
        index_t x = source_of(at[AXIS_X], t.x, STRIDE_X, DILATION_X, PAD_X, SIZE(SRC, AXIS_X));
        if (z < 0 || y < 0 || x < 0)
            continue;
        index_t pixel = BATCH_OFFSET(SRC, at[AXIS_N]) + SPATIAL_OFFSET(SRC, z, y, x);
        for (index_t c = group * CHANNELS; c < (group + 1) * CHANNELS; c++) {
            int value = load_value(TYPE, src, pixel + CHANNEL_OFFSET(SRC, c));
            int w = load_value(INTEGER_RESULT ? S8 : TYPE, weights,
                               (c * FILTERS + filter) * POSITIONS + position);
            if (INTEGER_RESULT)
                whole += as_uint(value * w);
            else
                sum += as_float(value) * as_float(w);
        }
    }
    write_output(args, dst, operands, INTEGER_RESULT ? as_int(whole) : as_int(sum), at);
    zero_spare_lanes(args, dst, at);
}
