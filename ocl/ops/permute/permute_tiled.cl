/*
 * For a permutation that changes which axis lies closest in memory. A work-group moves one square
 * tile through local memory, so that it both reads and writes neighbours. The tile's rows run along
 * READ_AXIS, which is src's fastest, and its columns along WRITE_AXIS, which is dst's. Both are
 * axes of dst, and SRC_PITCH gives src's pitch along each of those.
 */
#define RUNS (TILE / WIDTH) /* in a row or a column */
#define TURNS (TILE * RUNS / GROUP_SIZE)

/* Moves a tile's corner along its two axes. False if that leaves dst. */
STATIC bool step_into_tile(ARGS, const index_t *corner, int read, int write, index_t *at)
{
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < AXES; axis++) {
        at[axis] = corner[axis] + (axis == READ_AXIS ? read : 0) + (axis == WRITE_AXIS ? write : 0);
        inside = inside && at[axis] < SIZE(DST, axis);
    }
    return inside;
}

STATIC void read_into_tile(ARGS, global const uchar *src, const index_t *corner, int run,
                           local int *tile)
{
    int row = run / RUNS, column = run % RUNS * WIDTH, lanes[WIDTH];
    index_t at[AXES], from = SRC_ORIGIN;
    if (!step_into_tile(args, corner, column, row, at))
        return;
#pragma unroll
    for (int axis = 0; axis < AXES; axis++)
        from += at[axis] * SRC_PITCH(axis);
    int count = run_length(at[READ_AXIS], SIZE(DST, READ_AXIS));
    VSTORE(load_run(TYPE, src, from, SRC_PITCH(READ_AXIS), count), lanes);
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        tile[(column + lane) * (TILE + 1) + row] = lanes[lane];
}

STATIC void write_from_tile(ARGS, global uchar *dst, global const uchar *operands,
                            const index_t *corner, int run, local const int *tile)
{
    int column = run / RUNS, row = run % RUNS * WIDTH, lanes[WIDTH];
    index_t at[AXES];
    if (!step_into_tile(args, corner, column, row, at))
        return;
    int count = run_length(at[WRITE_AXIS], SIZE(DST, WRITE_AXIS));
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = tile[column * (TILE + 1) + row + min(lane, count - 1)];
    place to = place_run(args, at, WRITE_AXIS, count);
    write_run(args, dst, operands, VLOAD(lanes), &to);
}

__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void permute_tiled(COMMON_BUFFERS,
                                                                                  INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    local int tile[TILE * (TILE + 1)]; /* the spare word spreads a row over the banks */
    index_t corner[AXES], id = get_group_id(0);
#pragma unroll
    for (int axis = AXES - 1; axis >= 0; axis--) {
        int side = axis == READ_AXIS || axis == WRITE_AXIS ? TILE : 1;
        corner[axis] = side * take_digit(&id, CEIL_DIV(SIZE(DST, axis), side));
    }
    UNROLL
    for (int turn = 0; turn < TURNS; turn++)
        read_into_tile(args, src, corner, turn * GROUP_SIZE + (int)get_local_id(0), tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int turn = 0; turn < TURNS; turn++)
        write_from_tile(args, dst, operands, corner, turn * GROUP_SIZE + (int)get_local_id(0),
                        tile);
}
