/*
 * 8-bit eltwise in n4c32, after clDNN's eltwise_fs_bs_yx_bsv4_fsv32. A sub-group moves one block of
 * 4 batches by 32 channels, which is 32 words of 4 channels. In a sub-group of 8, a lane has the
 * same 4 channels of each batch; wider sub-groups share out the batches too.
 */
#define WORDS (32 / SUB_GROUP_SIZE)

#if WORDS == 4
#define READ_BLOCK(words, p) vstore4(block_read4(p), 0, words)
#define WRITE_BLOCK(p, words) block_write4(p, vload4(0, words))
#elif WORDS == 2
#define READ_BLOCK(words, p) vstore2(block_read2(p), 0, words)
#define WRITE_BLOCK(p, words) block_write2(p, vload2(0, words))
#else
#define READ_BLOCK(words, p) (words[0] = block_read(p))
#define WRITE_BLOCK(p, words) block_write(p, words[0])
#endif

#define SRC(field) SOURCES(source *TENSOR_FIELDS + (field))

/* The first element of this sub-group's block; false past the last block. */
STATIC bool locate_block(ARGS, index_t *at)
{
    index_t id = (index_t)get_group_id(0) * BLOCKS + SUB_GROUP;
#pragma unroll
    for (int axis = AXIS_X; axis > AXIS_C; axis--)
        at[axis] = take_digit(&id, SIZE(DST, axis));
    at[AXIS_N] = 4 * take_digit(&id, CEIL_DIV(SIZE(DST, AXIS_N), 4));
    at[AXIS_C] = 32 * id;
    return at[AXIS_C] < SIZE(DST, AXIS_C);
}

/* Word number `word` of the output's block. Spare lanes become zero. */
STATIC uint finish_word(ARGS, global const uchar *dst, global const uchar *operands,
                        const index_t *block, int word, int4 value)
{
    index_t at[AXES] = {block[AXIS_N] + word / 8,
                        block[AXIS_C] + word % 8 * 4,
                        block[AXIS_W],
                        block[AXIS_Z],
                        block[AXIS_Y],
                        block[AXIS_X]};
    if (at[AXIS_N] >= SIZE(DST, AXIS_N) || at[AXIS_C] >= SIZE(DST, AXIS_C))
        return 0;
    int count = run_length(at[AXIS_C], SIZE(DST, AXIS_C));
    place to = place_run(args, at, AXIS_C, count);
    value = apply_post(args, dst, operands, value, &to) & ((int4)(0, 1, 2, 3) < count);
    return as_uint(convert_uchar4(as_uint4(value)));
}

SUB_GROUP_KERNEL __attribute__((reqd_work_group_size(BLOCKS * SUB_GROUP_SIZE, 1, 1))) void
eltwise_blocked(COMMON_BUFFERS, SOURCE_BUFFERS)
{
    OPEN_COMMON;
    index_t at[AXES], from[AXES];
    if (!locate_block(args, at))
        return;

    int4 values[WORDS] = {0};
    uint words[WORDS];
    UNROLL
    for (int source = 0; source < SOURCE_COUNT; source++) {
#pragma unroll
        for (int axis = 0; axis < AXES; axis++)
            from[axis] = at[axis] * STRIDE(source * AXES + axis);
        /* The pointer depends on the block alone, and so is the same in every lane. */
        global const uint *block = (global const uint *)(SOURCE(source) + OFFSET(SRC, from));
        READ_BLOCK(words, block);
        UNROLL
        for (int i = 0; i < WORDS; i++)
            values[i] = fold(args, true, source, values[i],
                             TYPE == S8 ? convert_int4(as_char4(words[i]))
                                        : convert_int4(as_uchar4(words[i])));
    }
    UNROLL
    for (int i = 0; i < WORDS; i++)
        words[i] = finish_word(args, dst, operands, at, LANE + i * SUB_GROUP_SIZE, values[i]);
    global uint *block = (global uint *)(dst + OFFSET(DST, at));
    WRITE_BLOCK(block, words);
}
