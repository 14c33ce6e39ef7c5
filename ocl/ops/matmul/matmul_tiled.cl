/*
 * A tiled matrix product. Work-items fetch runs of four factors along whichever axis of an operand
 * is contiguous, and a run along the terms is transposed on its way into local memory. Past the
 * last term both factors are zero, so that no Inf meets a filler. A ragged tile repeats its last
 * lines.
 */

/* An operand's part in a tile. */
typedef struct {
    int type;
    bool in_blocks, along_terms;
    index_t start, line_pitch, term_pitch, first_line, lines;
    int zero;
} operand;

/* A work-item's runs in each step, for a tile of so many lines; and where one of them starts. */
#define OWN_RUNS(size) CEIL_DIV(TILE_TERMS / 4 * (size), ITEMS)
#define RUN(i, size) (((uint)get_local_id(0) + (i)*ITEMS) % (TILE_TERMS / 4 * (size)))
#define LINE_OF(run, size) (o->along_terms ? (run) / (TILE_TERMS / 4) : (run) % ((size) / 4) * 4)
#define TERM_OF(run, size) (o->along_terms ? (run) % (TILE_TERMS / 4) * 4 : (run) / ((size) / 4))

STATIC int4 fetch_run(ARGS, global const uchar *data, const operand *o, index_t line, index_t term)
{
    index_t at = o->start + line * o->line_pitch;
    if (o->in_blocks) {
        float w[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            w[i] = block_weight(args, data + at, term + i);
        return as_int4(vload4(0, w));
    }
    int count = o->along_terms ? run_length(term, TERMS) : run_length(line, o->lines);
    int4 x = load_run(o->type, data, at + term * o->term_pitch, 1, count) - o->zero;
    return o->along_terms ? x & ((int4)(0, 1, 2, 3) < count) : x;
}

STATIC void fetch(ARGS, global const uchar *data, const operand *o, uint size, index_t first_term,
                  int4 *fetched)
{
    UNROLL
    for (int i = 0; i < OWN_RUNS(size); i++) {
        index_t line = o->first_line + LINE_OF(RUN(i, size), size);
        index_t term = first_term + TERM_OF(RUN(i, size), size);
        if (o->lines % size)
            line = min(line, (o->lines - 1) & (o->along_terms ? ~0 : ~3));
        fetched[i] = 0;
        if (IS_BELOW(term, TERMS, TILE_TERMS))
            fetched[i] = fetch_run(args, data, o, line, term);
    }
}

STATIC void stage_runs(local four *stage, const operand *o, uint size, const int4 *fetched)
{
    uint pitch = size + 4 * LINE_GAP;
    UNROLL
    for (int i = 0; i < OWN_RUNS(size); i++) {
        if (!IS_BELOW((uint)get_local_id(0) + i * ITEMS, TILE_TERMS / 4 * size, ITEMS))
            continue;
        four x = TO_FOUR(fetched[i]);
        uint at = TERM_OF(RUN(i, size), size) * pitch + LINE_OF(RUN(i, size), size);
        local one *to = (local one *)stage + at;
        if (o->along_terms) {
            to[0] = x.x;
            to[pitch] = x.y;
            to[2 * pitch] = x.z;
            to[3 * pitch] = x.w;
        } else {
            stage[at / 4] = x;
        }
    }
}

TILE_KERNEL void matmul_tiled(COMMON_BUFFERS, INPUT(src), INPUT(weights), INPUT(bias))
{
    local four shared[LOCAL_FOURS];
    OPEN_COMMON;
    OPEN(src);
    OPEN(weights);
    OPEN(bias);
    index_t matrix = get_group_id(0);
    index_t first_row = take_digit(&matrix, CEIL_DIV(ROWS, TILE_ROWS)) * TILE_ROWS;
    index_t first_column = take_digit(&matrix, CEIL_DIV(COLUMNS, TILE_COLUMNS)) * TILE_COLUMNS;
    operands_at at = locate_matrix(args, matrix);
    const operand x = {
        TYPE, false,   TERM_PITCH(SRC) == 1, at.src, LINE_PITCH(SRC), TERM_PITCH(SRC), first_row,
        ROWS, SRC_ZERO};
    const operand w = {WEIGHTS_TYPE,
                       FORMAT != FORMAT_NONE,
                       TERM_PITCH(WEIGHTS) == 1,
                       at.weights,
                       LINE_PITCH(WEIGHTS),
                       TERM_PITCH(WEIGHTS),
                       first_column,
                       COLUMNS,
                       0};

    four sums[SUMS];
    int4 next_x[OWN_RUNS(TILE_ROWS)], next_w[OWN_RUNS(TILE_COLUMNS)];
    clear_sums(sums);

    /* Steps alternate between two stages, so one barrier serves, and fetch ahead of their sums. */
    fetch(args, src, &x, TILE_ROWS, 0, next_x);
    fetch(args, weights, &w, TILE_COLUMNS, 0, next_w);
    index_t step = 0;
#pragma unroll 1
    do {
        local four *stage = shared + (step & 1) * STAGE_FOURS;
        stage_runs(stage, &x, TILE_ROWS, next_x);
        stage_runs(stage + COLUMNS_START, &w, TILE_COLUMNS, next_w);
        barrier(CLK_LOCAL_MEM_FENCE);
        index_t next = (step + 1) * TILE_TERMS;
        if (next < TERMS) {
            fetch(args, src, &x, TILE_ROWS, next, next_x);
            fetch(args, weights, &w, TILE_COLUMNS, next, next_w);
        }
        multiply_stage(args, stage, sums);
    } while (++step < CEIL_DIV(TERMS, TILE_TERMS));
    join_slices(args, shared, sums);

    /* Unrolling keeps the sums in registers, but copies the post-ops. */
#if SPECIALISED && !TRANSCENDENTAL
#pragma unroll
#else
#pragma unroll 1
#endif
    for (int i = 0; i < SUMS; i++) {
        index_t row = first_row + ROW_OF(i), column = first_column + COLUMN_OF(i);
        if (SLICE == 0 && IS_BELOW(row, ROWS, TILE_ROWS) && IS_BELOW(column, COLUMNS, TILE_COLUMNS))
            write_sums(args, dst, operands, bias, FROM_FOUR(sums[i]), matrix * ROWS + row, column);
    }
}
