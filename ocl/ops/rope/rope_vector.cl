/* Each output is own * cos + partner * sin, with the partner negated for the first of a pair. */
#define STREAM_TABLE (STREAM_SOURCE + 1)
#define STREAM_COLUMN (STREAM_SOURCE + 2)

typedef struct {
    intv partner, cosine, sine, second; /* `second` is -1 or 0 */
} factors;

/* A run that lies in one half, whose partners and table entries are runs too. */
STATIC factors whole_run(ARGS, global const uchar *src, global const uchar *cosines,
                         global const uchar *sines, index_t from, index_t table, index_t d)
{
    bool second = d >= PAIRS;
    index_t entry = table + d - second * PAIRS;
    factors f = {load_vector(TYPE, src, second ? from - PAIRS : from + PAIRS),
                 load_vector(F32, cosines, entry), load_vector(F32, sines, entry),
                 (intv)(second ? -1 : 0)};
    return f;
}

/* Any other run. Lanes that do not turn repeat the last one that does. */
STATIC factors single_lanes(ARGS, global const uchar *src, global const uchar *cosines,
                            global const uchar *sines, index_t from, index_t table, index_t d,
                            int turning)
{
    int partner[WIDTH], cosine[WIDTH], sine[WIDTH], second[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++) {
        index_t x = d + min(lane, turning - 1), apart = HALVES ? PAIRS : 1;
        second[lane] = HALVES ? x >= PAIRS : x & 1;
        index_t entry = table + (HALVES ? x - second[lane] * PAIRS : x / 2);
        partner[lane] = load_value(TYPE, src, from + x - d + (second[lane] ? -apart : apart));
        cosine[lane] = load_value(F32, cosines, entry);
        sine[lane] = load_value(F32, sines, entry);
    }
    factors f = {VLOAD(partner), VLOAD(cosine), VLOAD(sine), -VLOAD(second)};
    return f;
}

STATIC intv rotate_run(ARGS, global const uchar *src, global const uchar *cosines,
                       global const uchar *sines, const index_t *at, int count)
{
    index_t from = position_in(args, STREAM_SOURCE, at), d = position_in(args, STREAM_COLUMN, at);
    index_t table = position_in(args, STREAM_TABLE, at);
    intv own = load_run(TYPE, src, from, 1, count);
    if (d >= 2 * PAIRS)
        return own;
    int turning = run_length(d, 2 * PAIRS);
    factors f = HALVES && turning == WIDTH && (d >= PAIRS || d + WIDTH <= PAIRS)
                    ? whole_run(args, src, cosines, sines, from, table, d)
                    : single_lanes(args, src, cosines, sines, from, table, d, turning);
#if WIDTH != 3 /* which has no shuffle */
    if (!HALVES)
        f.partner = shuffle(own, AS(uint, lane_numbers() ^ 1));
#endif
    floatv partner = AS(float, f.partner);
    floatv turned = AS(float, own) * AS(float, f.cosine) +
                    select(-partner, partner, f.second) * AS(float, f.sine);
    return select(own, AS(int, turned), lane_numbers() < turning);
}

kernel void rope_vector(COMMON_BUFFERS, INPUT(src), INPUT(cosines), INPUT(sines))
{
    OPEN_COMMON;
    OPEN(src);
    OPEN(cosines);
    OPEN(sines);
    UNROLL
    for (int turn = 0; turn < REPEAT; turn++) {
        index_t at[AXES];
        place to;
        if (locate_run(args, turn, at, &to))
            write_run(args, dst, operands, rotate_run(args, src, cosines, sines, at, to.count),
                      &to);
    }
}
