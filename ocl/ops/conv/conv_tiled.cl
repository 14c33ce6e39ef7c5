/*
 * Implicit GEMM: the rows of a tile are filters of one group, and its columns are pixels.
 *
 * Terms run through the channels of one kernel position, then the next. The weights arrive in that
 * order as [group][term][filter], with the filters padded to a multiple of 4. Past the last term
 * both factors are zero, so that no Inf meets a filler.
 */

#define TILE_FILTERS TILE_ROWS
#define TILE_PIXELS TILE_COLUMNS
#define TILE_TAPS TILE_TERMS

/* What a work-item fetches for each step: fours of weights, and consecutive terms of one pixel. */
#define OWN_WEIGHTS CEIL_DIV(COLUMNS_START, ITEMS)
#define OWN_TERMS (TILE_TAPS * TILE_PIXELS / ITEMS)

STATIC int4 load_filters(ARGS, global const uchar *weights, index_t at)
{
    switch (TYPE) {
    case F32: return ((global const int4 *)weights)[at];
    case F16: return as_int4(vloada_half4(at, (global const half *)weights));
    case BF16: return as_int4(convert_uint4(((global const ushort4 *)weights)[at]) << 16);
    default: return convert_int4(((global const char4 *)weights)[at]);
    }
}

STATIC void fetch_weights(ARGS, global const uchar *weights, index_t group, index_t first_filter,
                          index_t first_term, int4 *fetched)
{
    UNROLL
    for (int i = 0; i < OWN_WEIGHTS; i++) {
        uint number = (get_local_id(0) + i * ITEMS) % COLUMNS_START;
        index_t term = first_term + number / ROWS_PITCH;
        index_t filter = first_filter + number % ROWS_PITCH * 4;
        index_t from = (group * TAPS + term) * CEIL_DIV(FILTERS, 4) + (filter >> 2);
        fetched[i] = 0;
        if (IS_BELOW(term, TAPS, TILE_TAPS) && IS_BELOW(filter, FILTERS, TILE_FILTERS))
            fetched[i] = load_filters(args, weights, from);
    }
}

/* `corner` is the pixel's first tap in channel 0. */
STATIC void fetch_terms(ARGS, global const uchar *src, index_t batch, index_t group,
                        const tap *corner, index_t first_term, int *fetched)
{
    index_t term = first_term + (int)get_local_id(0) / TILE_PIXELS * OWN_TERMS;
    index_t position = term, channel = take_digit(&position, CHANNELS);
    tap t = tap_at(args, position);
    index_t from = tap_offset(args, batch, corner, &t);
    UNROLL
    for (int i = 0; i < OWN_TERMS; i++, channel++) {
        if (CHANNELS % OWN_TERMS != 0 && channel == CHANNELS) {
            next_tap(args, &t);
            channel = t.c = 0;
            from = tap_offset(args, batch, corner, &t);
        }
        fetched[i] = 0;
        if (from >= 0 && IS_BELOW(term + i, TAPS, TILE_TAPS)) {
            index_t at = from + CHANNEL_OFFSET(SRC, group * CHANNELS + channel);
            fetched[i] = load_value(TYPE, src, at) - (int)SRC_ZERO;
        }
    }
}

STATIC void stage_factors(local int4 *stage, const int4 *weights, const int *terms)
{
    int item = get_local_id(0);
    UNROLL
    for (int i = 0; i < OWN_WEIGHTS; i++)
        if (IS_BELOW(item + i * ITEMS, COLUMNS_START, ITEMS))
            stage[item + i * ITEMS] = weights[i];
    local int *column = (local int *)(stage + COLUMNS_START) + item % TILE_PIXELS;
    UNROLL
    for (int i = 0; i < OWN_TERMS; i++)
        column[(item / TILE_PIXELS * OWN_TERMS + i) * TILE_PIXELS] = terms[i];
}

/* As [filter][pixel], from which neighbouring work-items can write neighbouring pixels. */
STATIC void share_sums(local int4 *results, const int4 *sums)
{
#pragma unroll
    for (int i = 0; i < SUMS; i++)
        if (SLICE == 0)
            results[ROW_OF(i) * COLUMNS_PITCH + COLUMN_OF(i) / 4] = sums[i];
}

STATIC int add_values(ARGS, int a, int b)
{
    return INTEGER_RESULT ? as_int(as_uint(a) + as_uint(b)) : as_int(as_float(a) + as_float(b));
}

TILE_KERNEL void conv_tiled(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    local int4 shared[LOCAL_FOURS];
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    int item = get_local_id(0);
    index_t group = get_group_id(0);
    index_t first_filter = take_digit(&group, CEIL_DIV(FILTERS, TILE_FILTERS)) * TILE_FILTERS;
    index_t pixel = take_digit(&group, CEIL_DIV(PIXELS, TILE_PIXELS)) * TILE_PIXELS;
    pixel += item % TILE_PIXELS;

    /* A ragged tile repeats the last pixel. */
    index_t at[AXES] = {0};
    locate_pixel(args, min(pixel, PIXELS - 1), at);
    tap corner = first_tap_of(args, at);

    int4 sums[SUMS], next_weights[OWN_WEIGHTS];
    int next_terms[OWN_TERMS];
    clear_sums(sums);

    /* Steps alternate between two stages, so one barrier serves, and fetch ahead of their sums. */
    fetch_weights(args, weights, group, first_filter, 0, next_weights);
    fetch_terms(args, src, at[AXIS_N], group, &corner, 0, next_terms);
#pragma unroll 1
    for (index_t step = 0; step < CEIL_DIV(TAPS, TILE_TAPS); step++) {
        local int4 *stage = shared + (step & 1) * STAGE_FOURS;
        stage_factors(stage, next_weights, next_terms);
        barrier(CLK_LOCAL_MEM_FENCE);
        index_t next = (step + 1) * TILE_TAPS;
        if (next < TAPS) {
            fetch_weights(args, weights, group, first_filter, next, next_weights);
            fetch_terms(args, src, at[AXIS_N], group, &corner, next, next_terms);
        }
        multiply_stage(args, stage, sums);
    }
    join_slices(args, shared, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    share_sums(shared, sums);
    barrier(CLK_LOCAL_MEM_FENCE);

    local const int *results = (local const int *)shared + item % TILE_PIXELS;
    int filters = pixel < PIXELS ? min(FILTERS - first_filter, (index_t)TILE_FILTERS) : 0;
    for (int f = item / TILE_PIXELS; f < filters; f += ITEMS / TILE_PIXELS) {
        at[AXIS_C] = group * FILTERS + first_filter + f;
        int value = results[f * TILE_PIXELS];
        if (HAS_BIAS)
            value = add_values(args, value, load_value(S32, bias, at[AXIS_C]));
        write_output(args, dst, operands, value, at);
        zero_spare_lanes(args, dst, at);
    }
}
