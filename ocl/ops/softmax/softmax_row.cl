/* Where a running maximum starts. From -Inf, a masked leading block would give exp(-Inf + Inf). */
#define NO_SCORE (-FLT_MAX)

STATIC floatv read_scores(ARGS, global const uchar *src, global const uchar *mask,
                          const index_t *at, int count)
{
    floatv score = as_float((int)SCALE(0)) * AS(float, read_run(args, src, at, count));
    return MASKED ? score + read_broadcast(args, mask, at, count) : score;
}
