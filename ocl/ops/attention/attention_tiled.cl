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

/* The work-group shares out `count` runs, and each work-item takes one in a turn. */
#define TURNS_FOR(count) CEIL_DIV(count, GROUP_SIZE)
#define RUN_IN_TURN(turn) ((turn)*GROUP_SIZE + (int)get_local_id(0))
#define QUERY_RUNS (TILE_ROWS * STEP_RUNS)
#define KEY_RUNS (TILE_KEYS * STEP_RUNS)
#define VALUE_RUNS (STEP * TILE_RUNS)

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

/* The work-item's part of one step's operands, on its way from global to local memory. */
typedef struct {
    float4 run[TURNS_FOR(QUERY_RUNS) + TURNS_FOR(KEY_RUNS) + TURNS_FOR(VALUE_RUNS)];
} fetched;

/* Key 4 * lane + n of the tile has the place n * LANES + lane. */
STATIC void fetch_factors(ARGS, global const uchar *query, global const uchar *key, const tile *t,
                          index_t s, index_t d, fetched *f)
{
    UNROLL
    for (int turn = 0; turn < TURNS_FOR(QUERY_RUNS); turn++) {
        int i = RUN_IN_TURN(turn);
        index_t row = t->row + i / STEP_RUNS;
        f->run[turn] = read_four(args, query, BATCH_OFFSET(QUERY, row), row <= t->last_row,
                                 d + i % STEP_RUNS * 4, DEPTH);
    }
    UNROLL
    for (int turn = 0; turn < TURNS_FOR(KEY_RUNS); turn++) {
        int i = RUN_IN_TURN(turn), place = i / STEP_RUNS;
        index_t k = s + place % LANES * 4 + place / LANES;
        f->run[TURNS_FOR(QUERY_RUNS) + turn] =
            read_four(args, key, BATCH_OFFSET(KEY, t->key_row + k), k < t->keys,
                      d + i % STEP_RUNS * 4, DEPTH);
    }
}

STATIC void stage_rows(const float4 *runs, int count, local float4 *staged)
{
    UNROLL
    for (int turn = 0; turn < TURNS_FOR(count); turn++) {
        int i = RUN_IN_TURN(turn);
        if (i < count)
            staged[i / STEP_RUNS * STAGED_PITCH + i % STEP_RUNS] = runs[turn];
    }
}

/* The queries, and after them the keys. */
STATIC void stage_factors(const fetched *f, local float4 *staged)
{
    stage_rows(f->run, QUERY_RUNS, staged);
    stage_rows(f->run + TURNS_FOR(QUERY_RUNS), KEY_RUNS, staged + TILE_ROWS * STAGED_PITCH);
}

STATIC float add_products(float sum, float4 a, float4 b)
{
    return sum + a.s0 * b.s0 + a.s1 * b.s1 + a.s2 * b.s2 + a.s3 * b.s3;
}

STATIC void multiply_factors(local const float4 *staged, float4 *score)
{
    UNROLL
    for (int run = 0; run < STEP_RUNS; run++) {
        float4 k[4];
        UNROLL
        for (int n = 0; n < 4; n++)
            k[n] = staged[(TILE_ROWS + n * LANES + LANE) * STAGED_PITCH + run];
        UNROLL
        for (int i = 0; i < ITEM_ROWS; i++) {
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

STATIC void fetch_values(ARGS, global const uchar *value, const tile *t, index_t s, fetched *f)
{
    UNROLL
    for (int turn = 0; turn < TURNS_FOR(VALUE_RUNS); turn++) {
        int i = RUN_IN_TURN(turn);
        index_t k = s + i / TILE_RUNS;
        f->run[turn] = read_four(args, value, BATCH_OFFSET(VALUE, t->key_row + k), k < t->keys,
                                 t->column + i % TILE_RUNS * 4, COLUMNS);
    }
}

STATIC void stage_values(const fetched *f, local float4 *staged)
{
    UNROLL
    for (int turn = 0; turn < TURNS_FOR(VALUE_RUNS); turn++)
        if (RUN_IN_TURN(turn) < VALUE_RUNS)
            staged[RUN_IN_TURN(turn)] = f->run[turn];
}

STATIC void add_values(local const float4 *weights, local const float4 *staged, float4 *sums)
{
    UNROLL
    for (int run = 0; run < STEP_RUNS; run++) {
        float4 v[4 * ITEM_RUNS];
        UNROLL
        for (int j = 0; j < 4 * ITEM_RUNS; j++)
            v[j] = staged[(4 * run + j % 4) * TILE_RUNS + j / 4 * LANES + LANE];
        UNROLL
        for (int i = 0; i < ITEM_ROWS; i++) {
            float4 w = weights[ITEM_ROW(i) * WEIGHT_PITCH + run];
            UNROLL
            for (int r = 0; r < ITEM_RUNS; r++)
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
    UNROLL
    for (int i = 0; i < ITEM_ROWS; i++) {
        float raised = r->largest[i];
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            raised = fmax(raised, maxima[ITEM_ROW(i) * LANES + lane]);
        float rescale = exp2((r->largest[i] - raised) * M_LOG2E_F);
        float4 w = exp2((score[i] - raised) * M_LOG2E_F);
        weights[ITEM_ROW(i) * WEIGHT_PITCH + LANE] = w;
        r->largest[i] = raised;
        r->weights[i] = r->weights[i] * rescale + ((w.s0 + w.s1) + (w.s2 + w.s3));
        UNROLL
        for (int run = 0; run < ITEM_RUNS; run++)
            r->sums[i * ITEM_RUNS + run] *= rescale;
    }
}

/* `totals` has each lane's sum of weights for each query. */
STATIC void write_tile(ARGS, global uchar *dst, global const uchar *operands, const tile *t,
                       const running *r, local const float *totals)
{
    float4 results[ITEM_ROWS * ITEM_RUNS];
    UNROLL
    for (int i = 0; i < ITEM_ROWS; i++) {
        float total = 0.0f;
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            total += totals[ITEM_ROW(i) * LANES + lane];
        UNROLL
        for (int run = 0; run < ITEM_RUNS; run++)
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
    fetched next;
    UNROLL
    for (int i = 0; i < ITEM_ROWS; i++) {
        r.largest[i] = NO_SCORE;
        r.weights[i] = 0.0f;
    }
    UNROLL
    for (int j = 0; j < ITEM_ROWS * ITEM_RUNS; j++)
        r.sums[j] = 0.0f;

    for (index_t s = 0; s < t.keys; s += TILE_KEYS) {
        float4 score[ITEM_ROWS];
        UNROLL
        for (int i = 0; i < ITEM_ROWS; i++)
            score[i] = 0.0f;
#pragma unroll 1
        for (index_t d = 0; d < DEPTH; d += STEP) {
            fetch_factors(args, query, key, &t, s, d, &next);
            stage_factors(&next, staged);
            barrier(CLK_LOCAL_MEM_FENCE);
            multiply_factors(staged, score);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        UNROLL
        for (int i = 0; i < ITEM_ROWS; i++) {
            index_t row = min(t.row + ITEM_ROW(i), t.last_row);
            float4 x = score[i] = finish_scores(args, mask, score[i], row, s + 4 * LANE);
            of_lanes[ITEM_ROW(i) * LANES + LANE] = fmax(fmax(x.s0, x.s1), fmax(x.s2, x.s3));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        weigh_scores(score, of_lanes, &r, weights);
#pragma unroll 1
        for (int k = 0; k < TILE_KEYS; k += STEP) {
            fetch_values(args, value, &t, s + k, &next);
            stage_values(&next, staged);
            barrier(CLK_LOCAL_MEM_FENCE);
            add_values(weights + k / 4, staged, r.sums);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }

    UNROLL
    for (int i = 0; i < ITEM_ROWS; i++)
        of_lanes[ITEM_ROW(i) * LANES + LANE] = r.weights[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    write_tile(args, dst, operands, &t, &r, of_lanes);
}
