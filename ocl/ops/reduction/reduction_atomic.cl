/*
 * Several teams share a row, and combine their results with atomics on global memory. A row has
 * SLOTS words there, so that few teams compete for one. Three launches clear, fill and read them.
 */

#define ATOMIC_BUFFERS COMMON_BUFFERS, INPUT(src), OUTPUT(slots)
#define SLOT(i) ((global int *)(slots + slots_start) + (i))

kernel void reduction_clear(ATOMIC_BUFFERS)
{
    OPEN_COMMON;
    if ((index_t)get_global_id(0) < ROWS * SLOTS)
        *SLOT(get_global_id(0)) = neutral(args);
}

STATIC void combine_atomically(ARGS, volatile global int *slot, int value)
{
    if (SELECTS) {
        atomic_max(slot, value);
    } else if (MODE == MODE_SUM && INTEGER_RESULT) {
        atomic_add((volatile global uint *)slot, as_uint(value));
    } else {
        int expected, seen = neutral(args);
        do {
            expected = seen;
            seen = atomic_cmpxchg(slot, expected, combine(HOW, IN_INTEGERS, expected, value));
        } while (seen != expected);
    }
}

TEAM_KERNEL void reduction_atomic(ATOMIC_BUFFERS)
{
    OPEN_COMMON;
    OPEN(src);
    local int scratch[GROUP_SIZE];
    share mine;
    take_share(args, &mine);
    int index, own = fold_share(args, src, &mine, &index);
    int value = team_reduce(HOW, IN_INTEGERS, own, TEAM, scratch);
    if (mine.writes && TEAM_MEMBER(TEAM) == 0)
        combine_atomically(args, SLOT(mine.row * SLOTS + mine.part % SLOTS), value);
}

kernel void reduction_finish(ATOMIC_BUFFERS)
{
    OPEN_COMMON;
    index_t row = get_global_id(0), first[AXES];
    if (row >= ROWS)
        return;
    int value = *SLOT(row * SLOTS);
    for (index_t i = 1; i < SLOTS; i++)
        value = combine(HOW, IN_INTEGERS, value, *SLOT(row * SLOTS + i));
    locate_row(args, row, first);
    write_output(args, dst, operands, result_of(args, value), first);
}
