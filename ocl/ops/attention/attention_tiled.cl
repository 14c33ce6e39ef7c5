/*
 * Fused attention. A work-group takes TILE_ROWS queries of one key head through its keys, a tile at
 * a time, with an online softmax: scores never leave registers and local memory.
 *
 * LANES work-items share ITEM_ROWS queries. Each holds the scores of 4 keys of the tile, and
 * ITEM_RUNS runs of 4 outputs. Operands pass through local memory, STEP terms of each sum at a
 * time.
 */

#define BANDS (GROUP_SIZE / LANES)
#define TILE_ROWS (BANDS * ITEM_ROWS)
#define TILE_KEYS (4 * LANES)
#define TILE_RUNS (LANES * ITEM_RUNS)
#define STEP_RUNS (STEP / 4)

/* Rows in local memory have a spare run, so that neighbours lie in different banks. */
#define STAGED_PITCH (STEP_RUNS + 1)
#define WEIGHT_PITCH (LANES + 1)

/* Neighbours share their keys, and next neighbours their queries: a GPU reads such pairs as one. */
#define PAIR (BANDS > 1 ? 2 : 1)
#define LANE ((int)get_local_id(0) / PAIR % LANES)
#define BAND ((int)get_local_id(0) % PAIR + (int)get_local_id(0) / (PAIR * LANES) * PAIR)
#define ITEM_ROW(i) (BAND + BANDS * (i))

/* A hidden key's score is so far below any running maximum that its weight is 0. */
#define HIDDEN (-FLT_MAX)
#define NO_SCORE (-FLT_MAX / 2)

#define FOR_EACH(i, count) \
    UNROLL                 \
    for (int i = 0; i < (count); i++)

/* The work-item's part of `count` things that the work-group shares. */
#define FOR_SHARE(i, count)                         \
    FOR_EACH(i##_turn, CEIL_DIV(count, GROUP_SIZE)) \
    for (int i = i##_turn * GROUP_SIZE + (int)get_local_id(0); i < (count); i = (count))

typedef struct {
    index_t row, last_row; /* its first query, and the last that exists */
    index_t key_row;       /* its head's first */
    index_t keys;          /* the most that one of its queries sees */
    index_t column;
} tile;

STATIC tile tile_of(ARGS)
{
    index_t head = get_group_id(0), tiles = CEIL_DIV(HEAD_ROWS, TILE_ROWS);
    tile t;
    t.column = 4 * TILE_RUNS * take_digit(&head, CEIL_DIV(COLUMNS, 4 * TILE_RUNS));
    /* Late queries see the most keys, so they start first. */
    t.row = TILE_ROWS * (tiles - 1 - take_digit(&head, tiles));
    t.row += head * HEAD_ROWS;
    t.last_row = min(t.row + TILE_ROWS, (head + 1) * HEAD_ROWS) - 1;
    t.key_row = head * KEYS;
    t.keys = t.row / QUERIES == t.last_row / QUERIES ? visible_keys(args, t.last_row) : KEYS;
    return t;
}

/* Four elements from `column` on, of a row of `size`. What does not exist is zero. */
STATIC float4 read_four(ARGS, global const uchar *p, index_t row_offset, bool exists,
                        index_t column, index_t size)
{
    if (!exists || column >= size)
        return 0.0f;
    int count = run_length(column, size);
    float4 x = as_float4(load_run(TYPE, p, row_offset + column, 1, count));
    return (int4)(0, 1, 2, 3) < count ? x : 0.0f;
}

/* The queries, and after them the keys. Key 4 * lane + n has the place n * LANES + lane. */
STATIC void stage_factors(ARGS, global const uchar *query, global const uchar *key, const tile *t,
                          index_t s, index_t d, local float4 *staged)
{
    FOR_SHARE(i, TILE_ROWS * STEP_RUNS)
    {
        index_t row = t->row + i / STEP_RUNS;
        staged[i / STEP_RUNS * STAGED_PITCH + i % STEP_RUNS] =
            read_four(args, query, BATCH_OFFSET(QUERY, row), row <= t->last_row,
                      d + i % STEP_RUNS * 4, DEPTH);
    }
    FOR_SHARE(i, TILE_KEYS * STEP_RUNS)
    {
        int place = i / STEP_RUNS;
        index_t k = s + place % LANES * 4 + place / LANES;
        staged[(TILE_ROWS + place) * STAGED_PITCH + i % STEP_RUNS] =
            read_four(args, key, BATCH_OFFSET(KEY, t->key_row + k), k < t->keys,
                      d + i % STEP_RUNS * 4, DEPTH);
    }
}

STATIC float add_products(float sum, float4 a, float4 b)
{
    return sum + a.s0 * b.s0 + a.s1 * b.s1 + a.s2 * b.s2 + a.s3 * b.s3;
}

STATIC void multiply_factors(local const float4 *staged, float4 *score)
{
    FOR_EACH(run, STEP_RUNS)
    {
        float4 k[4];
        FOR_EACH(n, 4)
        k[n] = staged[(TILE_ROWS + n * LANES + LANE) * STAGED_PITCH + run];
        FOR_EACH(i, ITEM_ROWS)
        {
            float4 q = staged[ITEM_ROW(i) * STAGED_PITCH + run], x = score[i];
            score[i] = (float4)(add_products(x.s0, q, k[0]), add_products(x.s1, q, k[1]),
                                add_products(x.s2, q, k[2]), add_products(x.s3, q, k[3]));
        }
    }
}

/* From the dot products of one query with the four keys from `k` on. */
STATIC float4 finish_scores(ARGS, global const uchar *mask, float4 dots, index_t row, index_t k)
{
    float4 score = FACTOR * dots;
    if (MASKED && k < KEYS)
        score += as_float4(load_run(F32, mask, mask_start(args, row) + k * BROADCAST(AXIS_X),
                                    BROADCAST(AXIS_X), run_length(k, KEYS)));
    if (!CAUSAL && KEYS % TILE_KEYS == 0)
        return score;
    int visible = (int)clamp(visible_keys(args, row) - k, (index_t)0, (index_t)4);
    return (int4)(0, 1, 2, 3) < visible ? score : HIDDEN;
}

STATIC void stage_values(ARGS, global const uchar *value, const tile *t, index_t s,
                         local float4 *staged)
{
    FOR_SHARE(i, STEP * TILE_RUNS)
    {
        index_t k = s + i / TILE_RUNS;
        staged[i] = read_four(args, value, BATCH_OFFSET(VALUE, t->key_row + k), k < t->keys,
                              t->column + i % TILE_RUNS * 4, COLUMNS);
    }
}

STATIC void add_values(local const float4 *weights, local const float4 *staged, float4 *sums)
{
    FOR_EACH(run, STEP_RUNS)
    {
        float4 v[4 * ITEM_RUNS];
        FOR_EACH(j, 4 * ITEM_RUNS)
        v[j] = staged[(4 * run + j % 4) * TILE_RUNS + j / 4 * LANES + LANE];
        FOR_EACH(i, ITEM_ROWS)
        {
            float4 w = weights[ITEM_ROW(i) * WEIGHT_PITCH + run];
            FOR_EACH(r, ITEM_RUNS)
            sums[i * ITEM_RUNS + r] = sums[i * ITEM_RUNS + r] + w.s0 * v[4 * r] +
                                      w.s1 * v[4 * r + 1] + w.s2 * v[4 * r + 2] +
                                      w.s3 * v[4 * r + 3];
        }
    }
}

/* The online softmax of the work-item's queries. Its sums of weights cover only its own keys. */
typedef struct {
    float largest[ITEM_ROWS], weights[ITEM_ROWS];
    float4 sums[ITEM_ROWS * ITEM_RUNS];
} running;

/* `maxima` has each lane's largest score of each query. */
STATIC void weigh_scores(const float4 *score, local const float *maxima, running *r,
                         local float4 *weights)
{
    FOR_EACH(i, ITEM_ROWS)
    {
        float raised = r->largest[i];
        FOR_EACH(lane, LANES)
        raised = fmax(raised, maxima[ITEM_ROW(i) * LANES + lane]);
        float rescale = exp2((r->largest[i] - raised) * M_LOG2E_F);
        float4 w = exp2((score[i] - raised) * M_LOG2E_F);
        weights[ITEM_ROW(i) * WEIGHT_PITCH + LANE] = w;
        r->largest[i] = raised;
        r->weights[i] = r->weights[i] * rescale + ((w.s0 + w.s1) + (w.s2 + w.s3));
        FOR_EACH(run, ITEM_RUNS)
        r->sums[i * ITEM_RUNS + run] *= rescale;
    }
}

/* `totals` has each lane's sum of weights for each query. */
STATIC void write_tile(ARGS, global uchar *dst, global const uchar *operands, const tile *t,
                       const running *r, local const float *totals)
{
    float4 results[ITEM_ROWS * ITEM_RUNS];
    FOR_EACH(i, ITEM_ROWS)
    {
        float total = 0.0f;
        FOR_EACH(lane, LANES)
        total += totals[ITEM_ROW(i) * LANES + lane];
        FOR_EACH(run, ITEM_RUNS)
        results[i * ITEM_RUNS + run] = r->sums[i * ITEM_RUNS + run] * (1.0f / total);
    }
#pragma unroll 1
    for (int j = 0; j < ITEM_ROWS * ITEM_RUNS; j++) {
        index_t row = t->row + ITEM_ROW(j / ITEM_RUNS);
        index_t column = t->column + 4 * (j % ITEM_RUNS * LANES + LANE);
        if (row <= t->last_row && column < COLUMNS)
            write_columns(args, dst, operands, results[j], row, column);
    }
}

__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void
attention_tiled(COMMON_BUFFERS, INPUT(query), INPUT(key), INPUT(value), INPUT(mask))
{
    OPEN_COMMON;
    OPEN(query);
    OPEN(key);
    OPEN(value);
    OPEN(mask);
    local float4 staged[STAGED_RUNS], weights[TILE_ROWS * WEIGHT_PITCH];
    local float of_lanes[TILE_ROWS * LANES] __attribute__((aligned(16)));
    tile t = tile_of(args);
    running r;
    FOR_EACH(i, ITEM_ROWS)
    {
        r.largest[i] = NO_SCORE;
        r.weights[i] = 0.0f;
    }
    FOR_EACH(j, ITEM_ROWS * ITEM_RUNS)
    r.sums[j] = 0.0f;

    for (index_t s = 0; s < t.keys; s += TILE_KEYS) {
        float4 score[ITEM_ROWS];
        FOR_EACH(i, ITEM_ROWS)
        score[i] = 0.0f;
#pragma unroll 1
        for (index_t d = 0; d < DEPTH; d += STEP) {
            stage_factors(args, query, key, &t, s, d, staged);
            barrier(CLK_LOCAL_MEM_FENCE);
            multiply_factors(staged, score);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        FOR_EACH(i, ITEM_ROWS)
        {
            index_t row = min(t.row + ITEM_ROW(i), t.last_row);
            float4 x = score[i] = finish_scores(args, mask, score[i], row, s + 4 * LANE);
            of_lanes[ITEM_ROW(i) * LANES + LANE] = fmax(fmax(x.s0, x.s1), fmax(x.s2, x.s3));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        weigh_scores(score, of_lanes, &r, weights);
#pragma unroll 1
        for (int k = 0; k < TILE_KEYS; k += STEP) {
            stage_values(args, value, &t, s + k, staged);
            barrier(CLK_LOCAL_MEM_FENCE);
            add_values(weights + k / 4, staged, r.sums);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }

    FOR_EACH(i, ITEM_ROWS)
    of_lanes[ITEM_ROW(i) * LANES + LANE] = r.weights[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    write_tile(args, dst, operands, &t, &r, of_lanes);
}
