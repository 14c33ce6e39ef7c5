/* A team an output. An index is the least among the work-items that met the highest rank. */
TEAM_KERNEL void reduction_team(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    local int scratch[GROUP_SIZE];
    share mine;
    take_share(args, &mine);
    int index, own = fold_share(args, src, &mine, &index);
    int value = team_reduce(HOW, IN_INTEGERS, own, TEAM, scratch);
    if (!SPECIALISED ||
        MODE >= MODE_ARGMIN) /* a generic build keeps its barriers out of conditions */
        index = team_reduce(REDUCE_MIN, true, own == value ? index : INT_MAX, TEAM, scratch);
    if (mine.writes && mine.member == 0)
        write_output(args, dst, operands, MODE >= MODE_ARGMIN ? index : result_of(args, value),
                     mine.first);
}
