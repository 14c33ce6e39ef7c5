/* Lanes that share an index are one load, as in a row of an embedding table. */
#define STREAM_INDEX (STREAM_SOURCE + 1)

STATIC intv gather_run(ARGS, global const uchar *src, global const uchar *indices,
                       const index_t *at, int count)
{
    index_t from = position_in(args, STREAM_SOURCE, at), step = LANE_STEP(STREAM_SOURCE);
    index_t which = position_in(args, STREAM_INDEX, at);
    if (LANE_STEP(STREAM_INDEX) == 0)
        return load_run(TYPE, src, from + GATHERED_PITCH * load_value(S32, indices, which), step,
                        count);
    int lanes[WIDTH];
    VSTORE(load_run(S32, indices, which, LANE_STEP(STREAM_INDEX), count), lanes);
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = load_value(TYPE, src, from + GATHERED_PITCH * lanes[lane]);
    return VLOAD(lanes);
}

kernel void gather_vector(COMMON_BUFFERS, INPUT(src), INPUT(indices))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(indices);
    UNROLL
    for (int turn = 0; turn < REPEAT; turn++) {
        index_t at[AXES];
        place to;
        if (locate_run(args, turn, at, &to))
            write_run(args, dst, operands, gather_run(args, src, indices, at, to.count), &to);
    }
}
