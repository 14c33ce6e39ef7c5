/*
 * The algorithm of clDNN's convolution_gpu_bfyx_1x1_opt. A work-group is two sub-groups of 8, and
 * each sums half of the channels. A lane holds TILE_WIDTH x TILE_HEIGHT pixels of TILE_DEPTH
 * filters, 8 apart. Each lane loads one pixel of a row, and shuffles hand the row to all.
 *
 * The weights arrive as f32 in the order [filter / V][channel][filter % V], where V is
 * 8 * TILE_DEPTH, and are zero past the last filter.
 *
 * Loops that shuffle test at their end: PoCL compiles all that follows a barrier once more for
 * each way around it.
 */

#define LANES SUB_GROUP_SIZE
#define TILE_FILTERS (LANES * TILE_DEPTH)

/* A generic build has room for the largest tile. */
#define MOST_ROWS 2
#define MOST_DEPTH 8

STATIC void read_weights(ARGS, global const uint *block, uint *w)
{
    switch (TILE_DEPTH) {
    case 2: vstore2(block_read2(block), 0, w); break;
    case 4: vstore4(block_read4(block), 0, w); break;
    default: vstore8(block_read8(block), 0, w);
    }
}

/* The pixel of every lane. */
STATIC float8 share_row(ARGS, uint own, local uint *exchange)
{
    uint row[LANES];
    row[LANES - 1] = 0;
    int x = 0;
    UNROLL
    do
        row[x] = shuffle_lanes(own, x, exchange);
    while (++x < TILE_WIDTH);
    return as_float8(vload8(0, row));
}

/*
 * With an odd number of channels, the second sub-group's last turn multiplies zeros: it reads
 * nothing, but a shuffle may hold barriers, which all must reach.
 */
STATIC void sum_half(ARGS, global const uchar *src, global const uint *weights, const index_t *tile,
                     local uint *exchange, float8 *sums)
{
    index_t turns = CEIL_DIV(CHANNELS, 2), x = tile[AXIS_X] + LANE;
    bool has_pixel = LANE < TILE_WIDTH && x < SIZE(DST, AXIS_X);
    index_t turn = 0;
#pragma unroll 1
    do {
        index_t c = SUB_GROUP * turns + turn;
        uint w[MOST_DEPTH] = {0};
        if (c < CHANNELS)
            read_weights(args, weights + c * TILE_FILTERS, w);
        int row = 0;
        UNROLL
        do {
            index_t y = tile[AXIS_Y] + row;
            int own = 0;
            if (has_pixel && y < SIZE(DST, AXIS_Y) && c < CHANNELS)
                own = load_value(
                    TYPE, src,
                    BATCH_OFFSET(SRC, tile[AXIS_N]) + CHANNEL_OFFSET(SRC, c) +
                        SPATIAL_OFFSET(SRC, tile[AXIS_Z] * STRIDE_Z, y * STRIDE_Y, x * STRIDE_X));
            float8 pixels = share_row(args, as_uint(own), exchange);
            UNROLL
            for (int d = 0; d < TILE_DEPTH; d++)
                sums[d * TILE_HEIGHT + row] += pixels * as_float(w[d]);
        } while (++row < TILE_HEIGHT);
    } while (++turn < turns);
}

/* Where the sums of a lane's row number `i` meet. */
#define MEETING(sub_group, i) (halves + ((i)*2 + (sub_group)) * LANES + LANE)

SUB_GROUP_KERNEL __attribute__((reqd_work_group_size(2 * LANES, 1, 1))) void
conv_1x1_subgroup(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    local uint exchange[2 * LANES];
    local float8 halves[MOST_DEPTH * MOST_ROWS * 2 * LANES];
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    index_t id = get_group_id(0), tile[AXES] = {0};
    tile[AXIS_X] = take_digit(&id, CEIL_DIV(SIZE(DST, AXIS_X), TILE_WIDTH)) * TILE_WIDTH;
    tile[AXIS_Y] = take_digit(&id, CEIL_DIV(SIZE(DST, AXIS_Y), TILE_HEIGHT)) * TILE_HEIGHT;
    tile[AXIS_Z] = take_digit(&id, SIZE(DST, AXIS_Z));
    tile[AXIS_C] = take_digit(&id, CEIL_DIV(FILTERS, TILE_FILTERS)) * TILE_FILTERS;
    tile[AXIS_N] = id;

    int rows = TILE_DEPTH * TILE_HEIGHT;
    float8 sums[MOST_DEPTH * MOST_ROWS];
    UNROLL
    for (int i = 0; i < rows; i++)
        sums[i] = 0.0f;
    sum_half(args, src, (global const uint *)weights + tile[AXIS_C] * CHANNELS, tile, exchange,
             sums);
    UNROLL
    for (int i = 0; i < rows; i++)
        *MEETING(SUB_GROUP, i) = sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Each sub-group finishes half of the depth, a row in two runs of WIDTH. */
#pragma unroll 1
    for (int run = 0; run < rows; run++) {
        int i = SUB_GROUP * rows / 2 + run / 2, part = run % 2;
        index_t at[AXES] = {tile[AXIS_N],
                            tile[AXIS_C] + i / TILE_HEIGHT * LANES + LANE,
                            0,
                            tile[AXIS_Z],
                            tile[AXIS_Y] + i % TILE_HEIGHT,
                            tile[AXIS_X] + part * WIDTH};
        index_t end = min(tile[AXIS_X] + TILE_WIDTH, SIZE(DST, AXIS_X));
        int count = min(end - at[AXIS_X], (index_t)WIDTH);
        if (count <= 0 || at[AXIS_C] >= FILTERS || at[AXIS_Y] >= SIZE(DST, AXIS_Y))
            continue;
        float4 sum = ((local float4 *)MEETING(0, i))[part] + ((local float4 *)MEETING(1, i))[part];
        if (HAS_BIAS)
            sum += as_float(load_value(F32, bias, at[AXIS_C]));
        place to = place_run(args, at, AXIS_X, count);
        write_run(args, dst, operands, as_int4(sum), &to);
#pragma unroll 1
        for (int lane = 0; lane < count; lane++, at[AXIS_X]++)
            zero_spare_lanes(args, dst, at);
    }
}
