/* A work-item for STRIP outputs of a query, and two plain passes: the maximum, and the sums. */

STATIC float score_of(ARGS, global const uchar *query, global const uchar *key,
                      global const uchar *mask, index_t row, index_t s)
{
    index_t key_row = row / HEAD_ROWS * KEYS + s;
    float sum = 0.0f;
    for (index_t d = 0; d < DEPTH; d++)
        sum += as_float(load_value(TYPE, query, BATCH_OFFSET(QUERY, row) + d)) *
               as_float(load_value(TYPE, key, BATCH_OFFSET(KEY, key_row) + d));
    if (!MASKED)
        return FACTOR * sum;
    return FACTOR * sum +
           as_float(load_value(F32, mask, mask_start(args, row) + s * BROADCAST(AXIS_X)));
}

kernel void attention_direct(COMMON_BUFFERS, INPUT(query), INPUT(key), INPUT(value), INPUT(mask))
{
    OPEN_COMMON;
    OPEN(query);
    OPEN(key);
    OPEN(value);
    OPEN(mask);
    index_t row = get_global_id(0), first = STRIP * take_digit(&row, CEIL_DIV(COLUMNS, STRIP));
    if (row >= SIZE(QUERY, AXIS_N))
        return;
    index_t visible = visible_keys(args, row);
    int count = (int)min(COLUMNS - first, (index_t)STRIP);
    float largest = -FLT_MAX, weights = 0.0f, sums[STRIP] = {0.0f};
    for (index_t s = 0; s < visible; s++)
        largest = fmax(largest, score_of(args, query, key, mask, row, s));
    for (index_t s = 0; s < visible; s++) {
        float weight = exp(score_of(args, query, key, mask, row, s) - largest);
        index_t from = BATCH_OFFSET(VALUE, row / HEAD_ROWS * KEYS + s) + first;
        weights += weight;
        for (int e = 0; e < count; e++)
            sums[e] += weight * as_float(load_value(TYPE, value, from + e));
    }
#pragma unroll 1
    for (int e = 0; e < count; e++)
        write_columns(args, dst, operands, sums[e] / weights, row, first + e);
}
