/*
 * The core of a tiled matrix product. A work-group sums TILE_ROWS x TILE_COLUMNS outputs, and a
 * work-item ITEM_ROWS x ITEM_COLUMNS of them. Factors come TILE_TERMS terms at a time through a
 * "stage" in local memory: [term][row], and then [term][column], with LINE_GAP unused fours after
 * each term's. The work-group is SLICES sets of work-items, which each take a part of those terms.
 * The kernel declares `local four shared[LOCAL_FOURS]`, which has room for two stages.
 */

/* Four neighbouring rows or columns: as the values of element.cl, or for sums in `half`. */
#if NATIVE_HALF
typedef half one;
typedef half4 four;
#define TO_FOUR(values) convert_half4_rte(as_float4(values))
#define FROM_FOUR(x) as_int4(convert_float4(x))
#define MULTIPLY_ADD(x, w, sum) ((x) * (w) + (sum))
#define ADD(a, b) ((a) + (b))
#else
typedef int one;
typedef int4 four;
#define TO_FOUR(values) (values)
#define FROM_FOUR(x) (x)
#define MULTIPLY_ADD(x, w, sum) multiply_add(args, x, w, sum)
#define ADD(a, b) \
    (INTEGER_RESULT ? as_int4(as_uint4(a) + as_uint4(b)) : as_int4(as_float4(a) + as_float4(b)))
#endif

#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define SLICE_ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
#define ITEMS (SLICES * SLICE_ITEMS)
#define TILE_KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))

/* In fours. */
#define ROWS_PITCH (TILE_ROWS / 4 + LINE_GAP)
#define COLUMNS_PITCH (TILE_COLUMNS / 4 + LINE_GAP)
#define COLUMNS_START (TILE_TERMS * ROWS_PITCH)
#define STAGE_FOURS (COLUMNS_START + TILE_TERMS * COLUMNS_PITCH)
#define ITEM_FOURS (ITEM_COLUMNS / 4)
#define SUMS (ITEM_ROWS * ITEM_FOURS)

/* Written so that a specialised build drops the test where tiles are whole. */
#define IS_BELOW(i, size, tile) ((size) % (tile) == 0 || (i) < (size))

/*
 * A work-item's fours lie ITEMS_DOWN and ITEMS_ACROSS apart, which avoids bank conflicts.
 * Neighbours share their columns and next neighbours their rows, which lets a GPU merge their
 * reads.
 */
#define SLICE (SLICES > 1 ? (uint)get_local_id(0) / SLICE_ITEMS : 0)
#define IN_SLICE ((uint)get_local_id(0) - SLICE * SLICE_ITEMS)
#define FIRST_DOWN (IN_SLICE / (2 * ITEMS_ACROSS) * 2 + IN_SLICE % 2)
#define FIRST_ACROSS (IN_SLICE / 2 % ITEMS_ACROSS)

/* Where in the tile a work-item's sums[i] starts. */
#define ROW_OF(i) ((FIRST_DOWN + (i) / (4 * ITEM_FOURS) * ITEMS_DOWN) * 4 + (i) % 4)
#define COLUMN_OF(i) ((FIRST_ACROSS + (i) / 4 % ITEM_FOURS * ITEMS_ACROSS) * 4)

STATIC void clear_sums(four *sums)
{
#pragma unroll
    for (int i = 0; i < SUMS; i++)
        sums[i] = 0;
}

STATIC void multiply_stage(ARGS, local const four *stage, four *sums)
{
    uint first = SLICE * (TILE_TERMS / SLICES);
    local const four *rows = stage + first * ROWS_PITCH + FIRST_DOWN;
    local const four *columns = stage + COLUMNS_START + first * COLUMNS_PITCH + FIRST_ACROSS;
    UNROLL
    for (int term = 0; term < TILE_TERMS / SLICES; term++) {
#pragma unroll
        for (int r = 0; r < ITEM_ROWS / 4; r++) {
            four w = rows[term * ROWS_PITCH + r * ITEMS_DOWN];
#pragma unroll
            for (int c = 0; c < ITEM_FOURS; c++) {
                four x = columns[term * COLUMNS_PITCH + c * ITEMS_ACROSS];
                four *sum = sums + (r * ITEM_FOURS + c) * 4;
                sum[0] = MULTIPLY_ADD(x, w.xxxx, sum[0]);
                sum[1] = MULTIPLY_ADD(x, w.yyyy, sum[1]);
                sum[2] = MULTIPLY_ADD(x, w.zzzz, sum[2]);
                sum[3] = MULTIPLY_ADD(x, w.wwww, sum[3]);
            }
        }
    }
}

/* Adds every slice's sums to those of slice 0. */
STATIC void join_slices(ARGS, local four *shared, four *sums)
{
#if SLICES > 1
#pragma unroll 1
    for (uint slice = 1; slice < SLICES; slice++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (SLICE == slice) {
#pragma unroll
            for (int i = 0; i < SUMS; i++)
                shared[i * SLICE_ITEMS + IN_SLICE] = sums[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (SLICE == 0) {
#pragma unroll
            for (int i = 0; i < SUMS; i++)
                sums[i] = ADD(sums[i], shared[i * SLICE_ITEMS + IN_SLICE]);
        }
    }
#endif
}
