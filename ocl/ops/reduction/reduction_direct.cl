/* A work-item an output, and one plain loop over its row. */

/* Whether x takes the place of the best so far. An equal one does not, so the first index stays. */
STATIC bool beats(ARGS, int x, int best)
{
    bool least = MODE == MODE_MIN || MODE == MODE_ARGMIN;
    if (IS_INTEGER(TYPE))
        return least ? x < best : x > best;
    float a = as_float(x), b = as_float(best);
    if (isunordered(a, b))
        return NAN_WINS ? !isnan(b) : !isnan(a);
    return least ? a < b : a > b;
}

kernel void reduction_direct(COMMON_BUFFERS, INPUT(src))
{
    OPEN_COMMON;
    OPEN(src);
    index_t first[AXES], at[AXES];
    if ((index_t)get_global_id(0) >= ROWS)
        return;
    locate_row(args, get_global_id(0), first);
    bool product = MODE == MODE_PROD;
    uint whole = product ? 1 : 0;
    float real = product ? 1.0f : 0.0f;
    int best = 0, place_of_best = 0;
    for (index_t i = 0; i < LENGTH; i++) {
        locate_in_row(args, first, i, at);
        int x = read_run(args, src, at, 1);
        if (MODE < MODE_MIN && INTEGER_RESULT) {
            whole = product ? whole * as_uint(x) : whole + as_uint(x);
        } else if (MODE < MODE_MIN) {
            float term = to_floats(x, IS_INTEGER(TYPE));
            real = product ? real * term : real + term;
        } else if (i == 0 || beats(args, x, best)) {
            best = x;
            place_of_best = (int)i;
        }
    }
    int value = MODE >= MODE_ARGMIN ? place_of_best
                : MODE >= MODE_MIN  ? best
                : INTEGER_RESULT    ? as_int(whole)
                                    : as_int(MODE == MODE_MEAN ? real / (float)LENGTH : real);
    write_output(args, dst, operands, value, first);
    zero_spare_lanes(args, dst, first);
}
