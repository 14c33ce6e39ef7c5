/*
 * Signs as bits, 32 channels of a group to a word. Where n channels differ in d bits, their
 * products sum to n - 2d. The bits past the last channel are zero on both sides, so they never
 * differ.
 *
 * packed_src is [batch][group][z][y][x][word], and packed_weights is
 * [group][block of 8 filters][position][word][filter of the block].
 */

#define WORDS CEIL_DIV(CHANNELS, 32)
#define BLOCKS CEIL_DIV(FILTERS, 8)
#define PACKED_BUFFERS INPUT(src), INPUT(weights), OUTPUT(packed_src), OUTPUT(packed_weights)

STATIC int channels_in(ARGS, index_t word)
{
    return min(CHANNELS - word * 32, (index_t)32);
}

STATIC uint pack_src(ARGS, global const uchar *src, index_t id)
{
    index_t word = take_digit(&id, WORDS), x = take_digit(&id, SIZE(SRC, AXIS_X));
    index_t y = take_digit(&id, SIZE(SRC, AXIS_Y)), z = take_digit(&id, SIZE(SRC, AXIS_Z));
    index_t first = take_digit(&id, GROUPS) * CHANNELS + word * 32;
    index_t pixel = BATCH_OFFSET(SRC, id) + SPATIAL_OFFSET(SRC, z, y, x);
    uint bits = 0;
    for (int i = 0; i < channels_in(args, word); i++) {
        int value = load_value(TYPE, src, pixel + CHANNEL_OFFSET(SRC, first + i));
        bits |= (uint)is_positive(TYPE, value) << i;
    }
    return bits;
}

/* In `weights`, filters start at any bit, and a position's channels lie POSITIONS bits apart. */
STATIC uint pack_weights(ARGS, global const uchar *weights, index_t id)
{
    index_t filter = take_digit(&id, 8), word = take_digit(&id, WORDS);
    index_t position = take_digit(&id, POSITIONS);
    filter += take_digit(&id, BLOCKS) * 8;
    if (filter >= FILTERS)
        return 0;
    index_t bit = (id * FILTERS + filter) * TAPS + word * 32 * POSITIONS + position;
    uint bits = 0;
    for (int i = 0; i < channels_in(args, word); i++, bit += POSITIONS)
        bits |= (weights[bit >> 3] >> (bit & 7) & 1u) << i;
    return bits;
}

/* A work-item a word. */
kernel void binary_conv_pack(COMMON_BUFFERS, PACKED_BUFFERS)
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(packed_src);
    OPEN(packed_weights);
    index_t id = get_global_id(0);
    if (id < SRC_WORDS)
        ((global uint *)packed_src)[id] = pack_src(args, src, id);
    else if (id - SRC_WORDS < WEIGHT_WORDS)
        ((global uint *)packed_weights)[id - SRC_WORDS] =
            pack_weights(args, weights, id - SRC_WORDS);
}

/* popcount came with OpenCL C 1.2. */
STATIC uint8 count_ones(uint8 x)
{
#if __OPENCL_C_VERSION__ >= 120
    return popcount(x);
#else
    x = (x & 0x55555555u) + (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) + (x >> 2 & 0x33333333u);
    return ((x + (x >> 4)) & 0x0f0f0f0fu) * 0x01010101u >> 24;
#endif
}

/* The number of a tap's pixel in its image, or -1 in the padding. */
STATIC index_t tap_pixel(ARGS, const tap *first, const tap *t)
{
    if (tap_offset(args, 0, first, t) < 0)
        return -1;
    index_t row = (first->z + t->z * DILATION_Z) * SIZE(SRC, AXIS_Y) + first->y + t->y * DILATION_Y;
    return row * SIZE(SRC, AXIS_X) + first->x + t->x * DILATION_X;
}

/* A work-item a pixel and a block of filters. */
kernel void binary_conv_popcount(COMMON_BUFFERS, PACKED_BUFFERS)
{
    OPEN_COMMON;
    OPEN(packed_src);
    OPEN(packed_weights);
    index_t block = get_global_id(0), at[AXES] = {0};
    locate_pixel(args, take_digit(&block, PIXELS), at);
    index_t group = block, first_filter = take_digit(&group, BLOCKS) * 8;
    if (group >= GROUPS)
        return;

    index_t image_words = SRC_WORDS / (SIZE(SRC, AXIS_N) * GROUPS);
    global const uint *image =
        (global const uint *)packed_src + (at[AXIS_N] * GROUPS + group) * image_words;
    global const uint8 *filters = (global const uint8 *)packed_weights + block * POSITIONS * WORDS;
    tap first = first_tap_of(args, at), t = {0, 0, 0, 0};
    uint8 differing = 0;
    uint terms = 0;
    for (index_t position = 0; position < POSITIONS; position++, next_tap(args, &t)) {
        index_t pixel = tap_pixel(args, &first, &t);
        if (pixel < 0 && PAD_VALUE == 0)
            continue;
        terms += CHANNELS;
        for (index_t word = 0; word < WORDS; word++) {
            uint padding = PAD_VALUE > 0 ? ~0u >> (32 - channels_in(args, word)) : 0;
            uint signs = pixel < 0 ? padding : image[pixel * WORDS + word];
            differing += count_ones(signs ^ filters[position * WORDS + word]);
        }
    }

    uint sums[8];
    vstore8(terms - 2 * differing, 0, sums);
#pragma unroll 1
    for (int i = 0; i < 8 && first_filter + i < FILTERS; i++) {
        at[AXIS_C] = group * FILTERS + first_filter + i;
        write_output(args, dst, operands, as_int(sums[i]), at);
        zero_spare_lanes(args, dst, at);
    }
}
