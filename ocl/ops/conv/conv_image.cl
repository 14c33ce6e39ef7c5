/*
 * A convolution from 2D images, as libraries for phones write it. A work-item computes four filters
 * at four neighbouring pixels of a row, and the sampler supplies the padding's zeros.
 *
 * A pixel of src holds four channels, at (channel / 4 * width + x, image * height + y). A pixel of
 * the weights holds four filters, at (channel, filter / 4 * positions + position). Both are zero
 * past the last channel.
 */

#if NATIVE_HALF
typedef half4 four;
#else
typedef float4 four;
#endif

STATIC four read_pixel(ARGS, read_only image2d_t image, sampler_t border, int x, int y)
{
#if NATIVE_HALF
    return read_imageh(image, border, (int2)(x, y));
#else
    if (HOLDS_BITS)
        return as_float4(read_imagei(image, border, (int2)(x, y)));
    return read_imagef(image, border, (int2)(x, y));
#endif
}

/* Adds one position of the kernel. The first of the pixels reads src at (x, y). */
STATIC void add_position(ARGS, read_only image2d_t src, read_only image2d_t weights,
                         sampler_t border, index_t x, int y, int weights_row, int pixels,
                         four *sums)
{
    for (int c = 0; c < CHANNELS; c += 4) {
        four w[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            w[i] = read_pixel(args, weights, border, c + i, weights_row);
        UNROLL
        for (int i = 0; i < 4; i++) {
            index_t own = x + min(i, pixels - 1) * STRIDE_X;
            int column = own >= 0 && own < SIZE(SRC, AXIS_X) ? c / 4 * SIZE(SRC, AXIS_X) + own : -1;
            four in = read_pixel(args, src, border, column, y);
            sums[i] += in.x * w[0] + in.y * w[1] + in.z * w[2] + in.w * w[3];
        }
    }
}

kernel void conv_image(COMMON_BUFFERS, read_only image2d_t src, read_only image2d_t weights,
                       INPUT(bias))
{
    const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    OPEN_COMMON;
    OPEN(bias);
    index_t id = get_global_id(0), at[AXES] = {0};
    at[AXIS_X] = take_digit(&id, CEIL_DIV(SIZE(DST, AXIS_X), 4)) * 4;
    at[AXIS_Y] = take_digit(&id, SIZE(DST, AXIS_Y));
    at[AXIS_C] = take_digit(&id, CEIL_DIV(FILTERS, 4)) * 4;
    at[AXIS_N] = id;
    if (id >= SIZE(DST, AXIS_N))
        return;

    int pixels = run_length(at[AXIS_X], SIZE(DST, AXIS_X)),
        filters = run_length(at[AXIS_C], FILTERS);
    four sums[4] = {(four)0, (four)0, (four)0, (four)0};
    tap first = first_tap_of(args, at), t = {0, 0, 0, 0};
    for (int position = 0; position < POSITIONS; position++, next_tap(args, &t)) {
        index_t y = first.y + t.y * DILATION_Y;
        int row = y >= 0 && y < SIZE(SRC, AXIS_Y) ? id * SIZE(SRC, AXIS_Y) + y : -1;
        add_position(args, src, weights, border, first.x + t.x * DILATION_X, row,
                     at[AXIS_C] / 4 * POSITIONS + position, pixels, sums);
    }

#pragma unroll 1
    for (int i = 0; i < pixels; i++, at[AXIS_X]++) {
        float4 sum = convert_float4(sums[i]);
        if (HAS_BIAS)
            sum += as_float4(load_run(F32, bias, at[AXIS_C], 1, filters));
        place to = place_run(args, at, AXIS_C, filters);
        write_run(args, dst, operands, as_int4(sum), &to);
#pragma unroll 1
        for (int lane = 0; lane < filters; lane++, at[AXIS_C]++)
            zero_spare_lanes(args, dst, at);
        at[AXIS_C] -= filters;
    }
}
