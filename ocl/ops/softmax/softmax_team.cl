/*
 * Online softmax. One pass gives each work-item a maximum and the sum of its weights below that,
 * which is rescaled whenever the maximum rises. The team then merges these.
 */
TEAM_KERNEL void softmax_team(COMMON_BUFFERS, INPUT(src), INPUT(mask))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(mask);
    local int scratch[GROUP_SIZE];
    share mine;
    take_share(args, &mine);
    index_t at[AXES];
    float4 kept[KEPT];
    float largest = NO_SCORE, sum = 0.0f;
    EACH_TURN
    for (index_t turn = 0; turn < TURNS; turn++) {
        int count = locate_turn(args, &mine, turn, at);
        if (count == 0)
            continue;
        float4 score = kept[KEEPS ? turn : 0] = read_scores(args, src, mask, at, count);
        float raised = fmax(largest, fmax(fmax(score.s0, score.s1), fmax(score.s2, score.s3)));
        sum = sum * exp(largest - raised) + sum_of_run(exp(score - raised), count);
        largest = raised;
    }
    float row_largest = team_max(largest, TEAM, scratch);
    sum = team_sum(sum * exp(largest - row_largest), TEAM, scratch);

    float normaliser = LOG ? log(sum) : 1.0f / sum;
    EACH_TURN
    for (index_t turn = 0; turn < TURNS; turn++) {
        int count = locate_turn(args, &mine, turn, at);
        if (count == 0 || !mine.writes)
            continue;
        float4 x = (KEEPS ? kept[KEEPS ? turn : 0] : read_scores(args, src, mask, at, count)) -
                   row_largest;
        place to = place_run(args, at, RUN_AXIS, count);
        write_run(args, dst, operands, as_int4(LOG ? x - normaliser : exp(x) * normaliser), &to);
    }
}
