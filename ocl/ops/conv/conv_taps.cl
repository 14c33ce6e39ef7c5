/* Steps through a filter's taps in the order of its weights, without dividing. */

typedef struct {
    index_t c, z, y, x;
} tap;

STATIC void next_tap(ARGS, tap *t)
{
    if (++t->x < KERNEL_X)
        return;
    t->x = 0;
    if (++t->y < KERNEL_Y)
        return;
    t->y = 0;
    if (++t->z < KERNEL_Z)
        return;
    t->z = 0;
    t->c++;
}

/* The channel and position in src of the first tap of the output at `at`. */
STATIC tap first_tap_of(ARGS, const index_t *at)
{
    tap first = {at[AXIS_C] / FILTERS * CHANNELS, at[AXIS_Z] * STRIDE_Z - PAD_Z,
                 at[AXIS_Y] * STRIDE_Y - PAD_Y, at[AXIS_X] * STRIDE_X - PAD_X};
    return first;
}

/* Where a tap lies in src, or -1 in the padding. */
STATIC index_t tap_offset(ARGS, index_t batch, const tap *first, const tap *t)
{
    index_t z = first->z + t->z * DILATION_Z, y = first->y + t->y * DILATION_Y;
    index_t x = first->x + t->x * DILATION_X;
    if ((uindex_t)z >= (uindex_t)SIZE(SRC, AXIS_Z) || (uindex_t)y >= (uindex_t)SIZE(SRC, AXIS_Y) ||
        (uindex_t)x >= (uindex_t)SIZE(SRC, AXIS_X))
        return -1;
    return BATCH_OFFSET(SRC, batch) + CHANNEL_OFFSET(SRC, first->c + t->c) +
           SPATIAL_OFFSET(SRC, z, y, x);
}

/* Number `position` of the kernel's spatial positions, in channel 0. */
STATIC tap tap_at(ARGS, index_t position)
{
    tap t = {0, 0, 0, 0};
    t.x = take_digit(&position, KERNEL_X);
    t.y = take_digit(&position, KERNEL_Y);
    t.z = take_digit(&position, KERNEL_Z);
    return t;
}

/* Completes `at` from an output's number among the batch's pixels. */
STATIC void locate_pixel(ARGS, index_t pixel, index_t *at)
{
    at[AXIS_X] = take_digit(&pixel, SIZE(DST, AXIS_X));
    at[AXIS_Y] = take_digit(&pixel, SIZE(DST, AXIS_Y));
    at[AXIS_Z] = take_digit(&pixel, SIZE(DST, AXIS_Z));
    at[AXIS_N] = pixel;
}

#define POSITIONS (KERNEL_Z * KERNEL_Y * KERNEL_X)
#define PIXELS (SIZE(DST, AXIS_N) * SIZE(DST, AXIS_Z) * SIZE(DST, AXIS_Y) * SIZE(DST, AXIS_X))
