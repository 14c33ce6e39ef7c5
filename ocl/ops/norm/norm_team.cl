/*
 * The mean and the variance in one pass over the row. Each work-item keeps Welford's running mean
 * and the squares about it; or plain sums of x and its square, where the case needs no more.
 */

#define PLAIN_SUMS (RMS || ONE_PASS)

typedef struct {
    float count;
    float centre; /* the mean, or with PLAIN_SUMS the sum */
    float squares;
} moments;

STATIC void take_run(ARGS, moments *m, float4 x, int count)
{
    if (PLAIN_SUMS) {
        m->centre += sum_of_run(x, count);
        m->squares += sum_of_run(x * x, count);
        return;
    }
    float mean = sum_of_run(x, count) / (float)count, gap = mean - m->centre;
    float share_of_run = (float)count / (m->count + (float)count);
    m->squares += sum_of_run((x - mean) * (x - mean), count) + gap * gap * m->count * share_of_run;
    m->centre += gap * share_of_run;
    m->count += (float)count;
}

TEAM_KERNEL void norm_team(COMMON_BUFFERS, INPUT(src), INPUT(scale), INPUT(shift))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(scale);
    OPEN(shift);
    local int scratch[GROUP_SIZE];
    share mine;
    take_share(args, &mine);
    index_t at[AXES];
    float4 kept[KEPT];
    moments m = {0.0f, 0.0f, 0.0f};
    EACH_TURN
    for (index_t turn = 0; turn < TURNS; turn++) {
        int count = locate_turn(args, &mine, turn, at);
        if (count == 0)
            continue;
        float4 x = kept[KEEPS ? turn : 0] = as_float4(read_run(args, src, at, count));
        take_run(args, &m, x, count);
    }
    float mean = 0.0f;
    if (!(SPECIALISED && RMS)) /* a generic build keeps its barriers out of conditions */
        mean = team_sum(RMS        ? 0.0f
                        : ONE_PASS ? m.centre
                                   : m.centre * m.count,
                        TEAM, scratch) /
               (float)LENGTH;
    if (!PLAIN_SUMS)
        m.squares += m.count * (m.centre - mean) * (m.centre - mean);
    float variance = team_sum(m.squares, TEAM, scratch) / (float)LENGTH;
    if (ONE_PASS)
        variance = fmax(variance - mean * mean, 0.0f);

    float reciprocal = rsqrt(variance + EPSILON);
    EACH_TURN
    for (index_t turn = 0; turn < TURNS; turn++) {
        int count = locate_turn(args, &mine, turn, at);
        if (count == 0 || !mine.writes)
            continue;
        float4 x = KEEPS ? kept[KEEPS ? turn : 0] : as_float4(read_run(args, src, at, count));
        place to = place_run(args, at, RUN_AXIS, count);
        write_run(args, dst, operands,
                  apply_affine(args, (x - mean) * reciprocal, scale, shift, at, count), &to);
    }
}
