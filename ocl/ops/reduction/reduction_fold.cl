/*
 * A work-item's part of a row. Every minimum and maximum is a maximum of integer ranks, so that
 * sub-groups and atomics treat a NaN as the case says.
 */

#define SELECTS (MODE >= MODE_MIN)
#define LEAST (MODE == MODE_MIN || MODE == MODE_ARGMIN)
#define HOW (SELECTS ? REDUCE_MAX : MODE == MODE_PROD ? REDUCE_PROD : REDUCE_SUM)
#define IN_INTEGERS (SELECTS || INTEGER_RESULT)

STATIC int neutral(ARGS)
{
    return SELECTS ? INT_MIN : MODE != MODE_PROD ? 0 : INTEGER_RESULT ? 1 : as_int(1.0f);
}

STATIC int term_of(ARGS, int x)
{
    if (!SELECTS)
        return INTEGER_RESULT || !IS_INTEGER(TYPE) ? x : as_int((float)x);
    if (IS_INTEGER(TYPE))
        return LEAST ? ~x : x;
    int size = x & 0x7fffffff;
    if (size > 0x7f800000)
        return NAN_WINS ? INT_MAX : INT_MIN;
    return (x < 0) != LEAST ? -size : size;
}

/* From all the terms, combined. */
STATIC int result_of(ARGS, int value)
{
    if (!SELECTS)
        return MODE == MODE_MEAN ? as_int(as_float(value) / (float)LENGTH) : value;
    if (IS_INTEGER(TYPE))
        return LEAST ? ~value : value;
    if (value == INT_MIN)
        return INT_MAX; /* a NaN, as all the terms were */
    return as_int(abs(value)) | ((value < 0) != LEAST ? INT_MIN : 0);
}

/* Sets `index` to where the work-item first met its highest rank; INT_MAX if it met nothing. */
STATIC int fold_share(ARGS, global const uchar *src, const share *mine, int *index)
{
    int value = neutral(args);
    *index = INT_MAX;
    EACH_TURN
    for (index_t turn = 0; turn < TURNS; turn++) {
        index_t at[AXES];
        int count = locate_turn(args, mine, turn, at), lanes[WIDTH];
        if (count == 0)
            continue;
        vstore4(read_run(args, src, at, count), 0, lanes);
        UNROLL
        for (int lane = 0; lane < WIDTH; lane++) {
            int term = lane < count ? term_of(args, lanes[lane]) : neutral(args);
            if (MODE >= MODE_ARGMIN && (term > value || *index == INT_MAX))
                *index = (int)(at[RUN_AXIS] - mine->first[RUN_AXIS]) + lane;
            value = combine(HOW, IN_INTEGERS, value, term);
        }
    }
    return value;
}
