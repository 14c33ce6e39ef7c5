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
    int64_t plane, columns;              /* outputs of a filter: for one image, and for the batch */
    int64_t width, task_filters, shares; /* a task's columns and filters; tasks for each window */
    int64_t panel_size, sums_size;       /* in vectors; the second is of one product */
    bool one_chunk;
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
}

/* A window may run over several images, whose outputs lie apart. */
static void put_rows(const schedule *p, const opc_workspace *w, int64_t filter,
                     const opc_microtile *tile, opc_epilogue *epilogue)
{
    int64_t image = w->window.first / p->plane, position = w->window.first % p->plane;
    for (int column = 0; column < w->window.count; image++, position = 0) {
        int count = (int)opc_min(w->window.count - column, p->plane - position);
        for (int row = 0; row < tile->rows; row++) {
            int64_t channel = image * p->g->groups * p->g->filters + filter + row;
            opc_outputs outputs = {
                .filter = filter + row,
                .sums = tile->sums + row * tile->vectors,
                .second = p->sums_size,
                .column = column,
                .count = count,
                .place = opc_epilogue_add(epilogue, channel * p->plane + position, count)};
            p->product->put(w, &outputs, epilogue);
        }
        column += count;
    }
}

static void run_group(const schedule *p, opc_workspace *w, int64_t group, int64_t first,
                      int64_t end, opc_epilogue *epilogue)
{
    const opc_product *product = p->product;
    int per_vector = WORDS / product->halves;
    opc_microtile tile = {.weights = &w->weights,
                          .panel = w->panel,
                          .vectors = (int)opc_ceil_div(w->window.count, per_vector)};
    opc_window_seek(&w->window, group, 0);
    for (w->tap = 0; w->tap < p->g->taps; w->tap += w->taps) {
        w->taps = (int)opc_min(p->g->taps - w->tap, STEPS * product->taps_per_step);
        tile.steps = w->steps = (int)opc_ceil_div(w->taps, product->taps_per_step);
        tile.adds = w->tap > 0;
        product->pack_source(w);
        for (int64_t filter = first; filter < end; filter += ROWS) {
            tile.rows = (int)opc_min(ROWS, end - filter);
            tile.sums =
                w->panel + p->panel_size + (p->one_chunk ? 0 : filter - first) * tile.vectors;
            for (int row = 0; row < tile.rows; row++)
                product->pack_filter(w, filter + row, row);
            product->multiply(w, tile, p->sums_size);
            if (w->tap + w->taps == p->g->taps)
                put_rows(p, w, filter, &tile, epilogue);
        }
    }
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
    p.plane = g->out[0] * g->out[1] * g->out[2];
    p.columns = g->batch * p.plane;
    p.width = opc_round_up(opc_ceil_div(p.columns, opc_ceil_div(p.columns, COLUMNS)), WORDS);
    int64_t windows = opc_ceil_div(p.columns, p.width), filters = g->groups * g->filters;
    double work = opc_case_work(c) / (double)opc_min(g->filters, 16 * product->taps_per_step);

    /* Each share of the filters packs the source again, so they are split only to feed threads. */
    int64_t wanted = work > OPC_THREAD_WORK ? opc_ceil_div(thread_count(), windows) : 1;
    p.task_filters = opc_round_up(
        opc_ceil_div(filters, opc_max(wanted, opc_ceil_div(filters, TASK_FILTERS))), ROWS);
    p.shares = opc_ceil_div(filters, p.task_filters);
    p.one_chunk = g->taps <= STEPS * product->taps_per_step;

    int64_t vectors = p.width / WORDS;
    p.panel_size = vectors * product->panels * PITCH;
    /* `put` may read one vector of words past its columns. */
    p.sums_size = ((p.one_chunk ? ROWS : opc_min(p.task_filters, g->filters)) * vectors + 1) *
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
