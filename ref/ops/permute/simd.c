/*
 * A view reads src in dst's order. Where the last axis changes, that would take one element from
 * each cache line, so long axes are transposed a tile at a time instead. Rows that stay whole are
 * taken in src's order, since the processor fetches ahead only along a stream.
 */
#include "ref/ops/permute/permute.h"
#include "ref/simd/element.h"
#include "ref/simd/epilogue.h"

/* A tile of dst has ROWS along src's last axis, and COLUMNS along its own. */
enum { ROWS = 128, COLUMNS = 128, PITCH = COLUMNS + WORDS };

/* dst's axes, merged where they are neighbours in src too, each with its step in src. */
typedef struct {
    int rank, row_axis;
    opc_view_axis axis[OPC_MAX_RANK];
} permutation;

typedef struct {
    int64_t from, to, from_pitch, to_pitch;
    int rows, columns;
} tile;

/* Each round interleaves the first half of the vectors with the second. */
INLINE void transpose(vi x[WORDS])
{
    vi low = (lane_numbers() >> 1) + (lane_numbers() & 1) * WORDS, y[WORDS];
    UNROLL
    for (int round = 1; round < WORDS; round *= 2) {
        UNROLL
        for (int i = 0; i < WORDS / 2; i++) {
            y[2 * i] = lookup(x[i], x[i + WORDS / 2], low);
            y[2 * i + 1] = lookup(x[i], x[i + WORDS / 2], low + WORDS / 2);
        }
#pragma GCC unroll 16
        for (int i = 0; i < WORDS; i++)
            x[i] = y[i];
    }
}

/* Columns past the tile's last repeat it. */
INLINE void read_tile(opc_type type, const void *src, tile t, int32_t *out)
{
    for (int column = 0; column < t.columns; column += WORDS)
        for (int row = 0; row < t.rows; row += WORDS) {
            vi x[WORDS];
#pragma GCC unroll 16
            for (int i = 0; i < WORDS; i++) {
                int64_t from = t.from + opc_min(column + i, t.columns - 1) * t.from_pitch + row;
                prefetch(src, (from + WORDS * t.from_pitch) * size_of(type));
                x[i] = load_some(type, src, from, t.rows - row);
            }
            transpose(x);
#pragma GCC unroll 16
            for (int i = 0; i < WORDS; i++)
                store_words(out + (row + i) * PITCH + column, x[i]);
        }
}

static int64_t side_of(const permutation *p, int axis)
{
    return axis == p->rank - 1 ? COLUMNS : axis == p->row_axis ? ROWS : 1;
}

static tile tile_of(const permutation *p, int64_t number)
{
    tile t = {.from_pitch = p->axis[p->rank - 1].step};
    int64_t pitch = 1;
    for (int i = p->rank - 1; i >= 0; pitch *= p->axis[i--].size) {
        int64_t side = side_of(p, i), tiles = opc_ceil_div(p->axis[i].size, side);
        int64_t at = number % tiles * side;
        int length = (int)opc_min(side, p->axis[i].size - at);
        number /= tiles;
        t.from += at * p->axis[i].step;
        t.to += at * pitch;
        if (i == p->rank - 1)
            t.columns = length;
        if (i == p->row_axis) {
            t.rows = length;
            t.to_pitch = pitch;
        }
    }
    return t;
}

static void run_tile(const void *context, int64_t task, void *scratch, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    tile t = tile_of(context, task);
    FOR_TYPE(job->c->type, read_tile, job->input[0], t, scratch);
    for (int row = 0; row < t.rows; row++) {
        int place = opc_epilogue_add(epilogue, t.to + row * t.to_pitch, t.columns);
        for (int i = 0; i < t.columns; i += WORDS)
            store_words(epilogue->exact.word + place + i,
                        load_words((int32_t *)scratch + row * PITCH + i));
    }
}

static void run_rows(const void *context, int64_t task, void *scratch, opc_epilogue *epilogue)
{
    (void)scratch;
    const permutation *p = context;
    const opc_job *job = epilogue->pass->job;
    int length = (int)p->axis[p->rank - 1].size;
    int64_t end = opc_min((task + 1) * ROWS * length, opc_elements(&job->c->dst.shape));
    for (int64_t from = task * ROWS * length; from < end; from += length) {
        int64_t to = 0;
        for (const opc_view_axis *axis = p->axis; axis < p->axis + p->rank - 1; axis++)
            to = to * axis->size + from / axis->step % axis->size;
        int place = opc_epilogue_add(epilogue, to * length, length);
        opc_read_elements(job->c->type, job->input[0], from, length, epilogue->exact.word + place);
    }
}

static permutation permutation_of(const opc_case *c)
{
    const opc_shape *src = &c->input[0].shape;
    int64_t steps[OPC_MAX_RANK], step = 1;
    for (int i = src->rank - 1; i >= 0; step *= src->dim[i--])
        steps[i] = step;
    permutation p = {0};
    for (int i = 0; i < src->rank; i++) {
        int64_t size = c->dst.shape.dim[i];
        step = steps[opc_permuted_axis(c, i)];
        if (size == 1)
            continue;
        if (p.rank && p.axis[p.rank - 1].step == step * size)
            size *= p.axis[--p.rank].size;
        if (step == 1)
            p.row_axis = p.rank;
        p.axis[p.rank++] = (opc_view_axis){size, size, step, NULL};
    }
    return p;
}

opc_status TIERED(opc_permute_simd)(opc_pass *pass)
{
    permutation p = permutation_of(pass->job->c);
    int64_t length = p.rank ? p.axis[p.rank - 1].size : 1;
    bool whole_rows = p.row_axis == p.rank - 1;
    if (length < WORDS || (whole_rows ? length > BLOCK : p.axis[p.row_axis].size < WORDS))
        return opc_run_copy(pass, p.axis, p.rank);
    opc_tasks tasks = {.count = 1, .work = opc_case_work(pass->job->c), .context = &p};
    if (whole_rows) {
        tasks.count = opc_ceil_div(opc_elements(&pass->job->c->dst.shape), ROWS * length);
        tasks.run = run_rows;
    } else {
        for (int i = 0; i < p.rank; i++)
            tasks.count *= opc_ceil_div(p.axis[i].size, side_of(&p, i));
        tasks.scratch_bytes = sizeof(int32_t[ROWS][PITCH]);
        tasks.run = run_tile;
    }
    return opc_run_tasks(pass, &tasks);
}
