/*
 * PARTS teams of TEAM work-items share a row, and read it in runs of 4. Each work-item takes up to
 * TURNS of them. With KEEPS, those are few enough to stay in registers between two passes.
 */

#if KEEPS
#define KEPT KEEPS
#define EACH_TURN _Pragma("unroll")
#else
#define KEPT 1
#if SPECIALISED
#define EACH_TURN _Pragma("unroll 2")
#else
#define EACH_TURN _Pragma("unroll 1")
#endif
#endif

typedef struct {
    index_t row, part, first[AXES];
    index_t member; /* of all that share the row */
    bool writes;    /* a team past the last row repeats that one, to reach the barriers */
} share;

STATIC void take_share(ARGS, share *mine)
{
    index_t row = TEAM_NUMBER(TEAM);
    mine->part = take_digit(&row, PARTS);
    mine->member = mine->part * TEAM + TEAM_MEMBER(TEAM);
    mine->writes = row < ROWS;
    mine->row = min(row, (index_t)(ROWS - 1));
    locate_row(args, mine->row, mine->first);
}

/* Returns the length of the work-item's run, or 0 if it has none in this turn. */
STATIC int locate_turn(ARGS, const share *mine, index_t turn, index_t *at)
{
    index_t number = turn * (PARTS * TEAM) + mine->member;
    return number < RUNS ? locate_in_row(args, mine->first, number, at) : 0;
}

STATIC float sum_of_run(float4 x, int count)
{
    x = (int4)(0, 1, 2, 3) < count ? x : 0.0f;
    return (x.s0 + x.s1) + (x.s2 + x.s3);
}
