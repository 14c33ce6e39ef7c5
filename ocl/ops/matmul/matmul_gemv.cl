/*
 * A row of the source times block weights, as for one token of a language model. A work-group
 * computes TILE_COLUMNS outputs of a row. Its work-items take turns at the strips of 32 terms, keep
 * scales and offsets out of their inner sums, and then reduce.
 *
 * With QUANTISES a first launch turns each strip of the source into bytes and an f16 step, and the
 * inner sums are integer dot products.
 */

/* As ggml passes its tensors: as sub-buffers, or with 64-bit offsets in bytes. */
#if FROM_IMAGE
#define TENSORS global const uchar *src, global const uchar *bias, BLOCKS
#define OPEN_TENSORS
#else
#define TENSORS                                                                                   \
    global const uchar *src, ulong src_start, global const uchar *bias, ulong bias_start, BLOCKS, \
        ulong weights_start
#define OPEN_TENSORS \
    OPEN(src);       \
    OPEN(bias);      \
    OPEN(weights)
#endif

#define STRIPS (TERMS / 32)

STATIC void read_source(ARGS, global const uchar *src, index_t first, float4 *x)
{
    UNROLL
    for (int i = 0; i < 8; i++)
        x[i] = as_float4(load_vector(TYPE, src, first + 4 * i));
}

kernel void matmul_quantise(COMMON_BUFFERS, TENSORS, OUTPUT(src_codes), OUTPUT(src_steps))
{
    OPEN_COMMON;
    OPEN_TENSORS;
    OPEN(src_codes);
    OPEN(src_steps);
    index_t number = get_global_id(0), row = number, in_row = take_digit(&row, STRIPS);
    if (number >= SRC_STRIPS)
        return;
    float4 x[8], sizes = 0.0f;
    read_source(args, src, FIRST(SRC) + row * LINE_PITCH(SRC) + 32 * in_row, x);
    UNROLL
    for (int i = 0; i < 8; i++)
        sizes = fmax(sizes, fabs(x[i]));
    float step = fmax(fmax(sizes.x, sizes.y), fmax(sizes.z, sizes.w)) / 127.0f;
    float inverse = step > 0x1p-100f ? 1.0f / step : 0.0f;
    UNROLL
    for (int i = 0; i < 8; i++)
        ((global char4 *)src_codes)[8 * number + i] = convert_char4_sat_rte(x[i] * inverse);
    store_value(F16, src_steps, number, as_int(step));
}

/* Four bytes less `zero`. Each is put in the fraction of a float, since converting is slower. */
STATIC float4 to_weights(uint codes, int zero)
{
    const float4 power = (float4)(0x1p23f, 0x1p15f, 0x1p23f, 0x1p15f);
    uint4 bytes = (uint4)(codes, codes, codes >> 16, codes >> 16) & (uint4)(255, 65280, 255, 65280);
    return as_float4(bytes | as_uint4(power)) - (power + (float)zero);
}

STATIC float add_products(float4 x, float4 w, float sum)
{
    return x.w * w.w + (x.z * w.z + (x.y * w.y + (x.x * w.x + sum)));
}

STATIC float times_floats(uint4 codes, int zero, const float4 *x)
{
    float sum = add_products(x[0], to_weights(codes.x, zero), 0.0f);
    sum = add_products(x[1], to_weights(codes.y, zero), sum);
    sum = add_products(x[2], to_weights(codes.z, zero), sum);
    return add_products(x[3], to_weights(codes.w, zero), sum);
}

/* Adds the products of four unsigned bytes and four signed ones. */
STATIC int add_dot(uint w, uint x, int sum)
{
#if INTEGER_DOT
    return dot_acc_sat_4x8packed_us_int(w, x, sum);
#else
    int4 products = convert_int4(as_uchar4(w)) * convert_int4(as_char4(x));
    return sum + products.x + products.y + products.z + products.w;
#endif
}

STATIC int times_bytes(uint4 w, uint4 x)
{
    return add_dot(w.w, x.w, add_dot(w.z, x.z, add_dot(w.y, x.y, add_dot(w.x, x.x, 0))));
}

/* One strip of the source, as floats or as quantised bytes. */
typedef struct {
    float4 x[8];
    uint4 codes[2];
    int code_sum[2];
    float step, sum;
} source_strip;

STATIC void read_floats(ARGS, global const uchar *src, index_t first, source_strip *s)
{
    read_source(args, src, first, s->x);
    float4 sums = 0.0f;
    UNROLL
    for (int i = 0; i < 8; i++)
        sums += s->x[i];
    s->sum = sums.x + sums.y + sums.z + sums.w;
}

STATIC void read_quantised(global const uchar *codes, global const uchar *steps, index_t number,
                           source_strip *s)
{
    UNROLL
    for (int p = 0; p < 2; p++) {
        s->codes[p] = ((global const uint4 *)codes)[2 * number + p];
        s->code_sum[p] = times_bytes((uint4)EACH_BYTE(1), s->codes[p]);
    }
    s->step = half_at(steps + 2 * number);
    s->sum = s->step * (s->code_sum[0] + s->code_sum[1]);
}

STATIC float add_strip(ARGS, const source_strip *x, const strip *w, float sum)
{
    UNROLL
    for (int p = 0; p < 2; p++) {
        float inner =
            QUANTISES ? x->step * (times_bytes(w->codes[p], x->codes[p]) - w->zero * x->code_sum[p])
                      : times_floats(w->codes[p], w->zero, x->x + 4 * p);
        sum += w->scale[p] * inner;
    }
    return FORMAT == FORMAT_Q4_K ? sum - w->offset * x->sum : sum;
}

/* Leaves TILE_COLUMNS sums for each sub-group or work-item, and returns the number of those. */
STATIC int share_sums(const float *sums, local float *partial)
{
#if SUB_GROUP_REDUCE
    UNROLL
    for (int i = 0; i < TILE_COLUMNS; i++) {
        float sum = sub_group_reduce_add(sums[i]);
        if (get_sub_group_local_id() == 0)
            partial[get_sub_group_id() * TILE_COLUMNS + i] = sum;
    }
    return get_num_sub_groups();
#else
    UNROLL
    for (int i = 0; i < TILE_COLUMNS; i++)
        partial[get_local_id(0) * TILE_COLUMNS + i] = sums[i];
    return GROUP_SIZE;
#endif
}

TEAM_KERNEL void matmul_gemv(COMMON_BUFFERS, TENSORS, INPUT(src_codes), INPUT(src_steps))
{
    local float4 partial[GROUP_SIZE * TILE_COLUMNS / 4];
    OPEN_COMMON;
    OPEN_TENSORS;
    OPEN(src_codes);
    OPEN(src_steps);
    index_t matrix = get_group_id(0), row = take_digit(&matrix, ROWS);
    index_t first_column = take_digit(&matrix, CEIL_DIV(COLUMNS, TILE_COLUMNS)) * TILE_COLUMNS;
    operands_at at = locate_matrix(args, matrix);
    at.src += row * LINE_PITCH(SRC);

    float sums[TILE_COLUMNS] = {0.0f};
#pragma unroll 1
    for (index_t number = get_local_id(0); number < STRIPS; number += GROUP_SIZE) {
        source_strip x;
        if (QUANTISES)
            read_quantised(src_codes, src_steps, at.src / LINE_PITCH(SRC) * STRIPS + number, &x);
        else
            read_floats(args, src, at.src + 32 * number, &x);
        UNROLL
        for (int i = 0; i < TILE_COLUMNS; i++) {
            index_t column = first_column + i;
            if (COLUMNS % TILE_COLUMNS) /* a ragged tile repeats its last column */
                column = min(column, COLUMNS - 1);
            strip w =
                read_strip(args, PASS_BLOCKS, at.weights + column * LINE_PITCH(WEIGHTS), number);
            sums[i] = add_strip(args, &x, &w, sums[i]);
        }
    }
    int parts = share_sums(sums, (local float *)partial);
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 1
    for (int run = get_local_id(0); run < TILE_COLUMNS / 4; run += GROUP_SIZE) {
        float4 sum = 0.0f;
        for (int part = 0; part < parts; part++)
            sum += partial[part * (TILE_COLUMNS / 4) + run];
        if (first_column + 4 * run < COLUMNS)
            write_sums(args, dst, operands, bias, as_int4(sum), matrix * ROWS + row,
                       first_column + 4 * run);
    }
}
