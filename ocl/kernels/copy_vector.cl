/* The ops that only move elements: they differ in the pitches of their source. */
kernel void copy_vector(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    UNROLL
    for (int turn = 0; turn < REPEAT; turn++) {
        index_t at[AXES];
        place to;
        if (locate_run(args, turn, at, &to))
            write_run(args, dst, operands, read_source(args, 0, src, at, &to), &to);
    }
}
