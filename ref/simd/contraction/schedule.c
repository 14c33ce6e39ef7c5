/* Cuts a contraction into tasks, and each task into chunks and tiles. */
#include "ref/simd/contraction/contraction.h"

#ifdef _OPENMP
#include <omp.h>
#endif

typedef struct {
    const opc_job *job;
    const opc_contraction *k;
    const opc_contraction_shape *g;
    const opc_product *product;
    int64_t columns;                     /* the outputs of a filter, over the batch */
    int64_t width, task_filters, shares; /* a task's columns and filters; tasks for each window */
    int64_t panel_size, sums_size;       /* in vectors; the second is of one product */
    int64_t biases;
    bool
        along_filters; /* neighbours in the output differ in their filter, as in a matrix product */
    bool keeps_sums;   /* of all a task's filters, and not only of the rows in hand */
} schedule;

static void start(const void *context, void *scratch)
{
    const schedule *p = context;
    opc_workspace *w = scratch;
    w->window.job = p->job;
    w->window.k = p->k;
    w->window.elements = opc_elements(&p->job->c->input[p->k->src].shape);
    w->window.first = -1;
    w->panel = (vi *)(w + 1);
    memset(&w->bound, 0, sizeof w->bound); /* a vector may reach past the last filter */
}

static int64_t channel_offset(const schedule *p, int64_t filter)
{
    return filter / p->g->filters * p->k->dst_at.group +
           filter % p->g->filters * p->k->dst_at.channel;
}

/* A window's outputs lie apart where it runs over several images, or has a step in the output. */
static void put_rows(const schedule *p, const opc_workspace *w, int64_t filter,
                     const opc_microtile *tile, opc_epilogue *epilogue)
{
    const int64_t *output = w->window.output;
    opc_outputs o = {.filter = filter, .bias = filter % p->biases};
    int64_t channel = channel_offset(p, filter);
    o.second = p->sums_size;
    o.count = w->window.count;
    for (int row = 0; row < tile->rows; row++, o.filter++, o.bias++) {
        if (epilogue->count + o.count > BLOCK)
            opc_epilogue_flush(epilogue);
        o.place = epilogue->count;
        o.sums = tile->sums + row * tile->vectors;
        for (int column = 0, run; column < o.count; column += run) {
            run = w->window.run[column];
            opc_epilogue_add(epilogue, channel + row * p->k->dst_at.channel + output[column], run);
        }
        p->product->put(w, &o, epilogue);
    }
}

/* A column's sums of each product, for all the filters in hand. */
#define COLUMN_VECTORS (TASK_FILTERS / DOUBLES + 1)

INLINE void transpose_as(int lane_bytes, const vi *sums, int pitch, int filters, vi *columns)
{
    int lanes = VECTOR_BYTES / lane_bytes;
    for (int filter = 0; filter < filters; filter++) {
        const char *row = (const char *)(sums + filter * pitch);
#pragma GCC unroll 16
        for (int lane = 0; lane < lanes; lane++)
            memcpy((char *)(columns + lane * 2 * COLUMN_VECTORS) + filter * lane_bytes,
                   row + lane * lane_bytes, (size_t)lane_bytes);
    }
}

static void put_columns(const schedule *p, const opc_workspace *w, int filters, int vectors,
                        opc_epilogue *epilogue)
{
    vi columns[WORDS][2][COLUMN_VECTORS];
    int lanes = WORDS / p->product->halves, products = p->job->exact ? 1 : p->product->products;
    opc_outputs o = {.filter = w->first_filter, .bias = w->first_filter % p->biases};
    int64_t channel = channel_offset(p, w->first_filter);
    o.along_filters = true;
    o.second = COLUMN_VECTORS;
    o.count = filters;
    for (int column = 0; column < w->window.count; column++) {
        for (int i = 0; i < products && column % lanes == 0; i++) {
            const vi *sums = w->panel + p->panel_size + i * p->sums_size + column / lanes;
            if (lanes == WORDS)
                transpose_as(4, sums, vectors, filters, columns[0][i]);
            else
                transpose_as(8, sums, vectors, filters, columns[0][i]);
        }
        o.sums = columns[column % lanes][0];
        o.place = opc_epilogue_add(epilogue, channel + w->window.output[column], filters);
        p->product->put(w, &o, epilogue);
    }
}

/* A filter may have no taps, and still has its outputs. */
static void run_group(const schedule *p, opc_workspace *w, int64_t group, int64_t first,
                      int64_t end, opc_epilogue *epilogue)
{
    const opc_product *product = p->product;
    int per_vector = WORDS / product->halves;
    opc_microtile tile = {.weights = &w->weights,
                          .panel = w->panel,
                          .vectors = (int)opc_ceil_div(w->window.count, per_vector)};
    opc_window_seek(&w->window, group);
    w->first_filter = first;
    w->first_bound =
        first + (opc_group_of(p->job->c, p->k, p->k->weights, group) - group) * p->g->filters;
    w->tap = 0;
    do {
        w->taps = (int)opc_min(p->g->taps - w->tap, STEPS * product->taps_per_step);
        tile.steps = w->steps = (int)opc_ceil_div(w->taps, product->taps_per_step);
        tile.adds = w->tap > 0;
        product->pack_source(w);
        for (int64_t filter = first; filter < end; filter += ROWS) {
            tile.rows = (int)opc_min(ROWS, end - filter);
            tile.sums =
                w->panel + p->panel_size + (p->keeps_sums ? filter - first : 0) * tile.vectors;
            opc_find_filters(w, filter, tile.rows);
            for (int row = 0; row < tile.rows; row++)
                product->pack_filter(w, filter + row, row);
            product->multiply(w, tile, p->sums_size);
            if (w->tap + w->taps == p->g->taps && !p->along_filters)
                put_rows(p, w, filter, &tile, epilogue);
        }
        w->tap += w->taps;
    } while (w->tap < p->g->taps);
    if (p->along_filters)
        put_columns(p, w, (int)(end - first), tile.vectors, epilogue);
}

static void run(const void *context, int64_t task, void *scratch, opc_epilogue *epilogue)
{
    const schedule *p = context;
    opc_workspace *w = scratch;
    int64_t column = task / p->shares * p->width, filter = task % p->shares * p->task_filters;
    if (w->window.first != column)
        opc_window_move(&w->window, column, (int)opc_min(p->width, p->columns - column));
    int64_t end = opc_min(filter + p->task_filters, p->g->groups * p->g->filters);
    for (int64_t group = filter / p->g->filters; filter < end; group++) {
        int64_t next = opc_min((group + 1) * p->g->filters, end);
        run_group(p, w, group, filter, next, epilogue);
        filter = next;
    }
}

static int thread_count(void)
{
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

opc_status opc_run_product(opc_pass *pass, const opc_contraction *k, const opc_product *product)
{
    const opc_case *c = pass->job->c;
    const opc_contraction_shape *g = &k->shape;
    schedule p = {.job = pass->job, .k = k, .g = g, .product = product};
    p.columns = g->batch * g->out[0] * g->out[1] * g->out[2];
    p.width = opc_round_up(opc_ceil_div(p.columns, opc_ceil_div(p.columns, COLUMNS)), WORDS);
    int64_t windows = opc_ceil_div(p.columns, p.width), filters = g->groups * g->filters;
    double work = (double)(p.columns * filters) * (double)(g->taps + c->post.count) /
                  (double)opc_min(opc_min(g->filters, p.columns), 16 * product->taps_per_step);

    /* Each share of the filters packs the source again, so they are split only to feed threads. */
    int64_t wanted = work > OPC_THREAD_WORK ? opc_ceil_div(thread_count(), windows) : 1;
    p.task_filters = opc_round_up(
        opc_ceil_div(filters, opc_max(wanted, opc_ceil_div(filters, TASK_FILTERS))), ROWS);
    p.shares = opc_ceil_div(filters, p.task_filters);
    p.biases = k->bias < 0 ? 1 : c->input[k->bias].shape.dim[0];
    p.along_filters = c->dst.matrices && g->filters > 2;
    p.keeps_sums = p.along_filters || g->taps > STEPS * product->taps_per_step;

    int64_t vectors = p.width / WORDS;
    p.panel_size = vectors * product->panels * PITCH;
    /* `put` may read one vector of words past its columns. */
    p.sums_size = ((p.keeps_sums ? opc_min(p.task_filters, g->filters) : ROWS) * vectors + 1) *
                  product->halves;
    size_t bytes = (size_t)(p.panel_size + product->products * p.sums_size) * sizeof(vi);
    return opc_run_tasks(pass, &(opc_tasks){.count = windows * p.shares,
                                            .work = work,
                                            .ranges = !pass->job->exact,
                                            .scratch_bytes = sizeof(opc_workspace) + bytes,
                                            .context = &p,
                                            .start = start,
                                            .run = run});
}
