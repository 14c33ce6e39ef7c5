/* A row at a time: its scores, its weights, and then its outputs in blocks. */
#include "ref/ops/softmax/simd.h"

#include "ref/ops/softmax/softmax.h"

opc_weights opc_weigh_vectors(const double *score, int64_t count, double *weight)
{
    opc_weights w = {.min = opc_row_extreme(OPC_FOLD_MIN, score, count),
                     .max = opc_row_extreme(OPC_FOLD_MAX, score, count)};
    for (int64_t i = 0; i < count; i += DOUBLES)
        store_doubles(weight + i, opc_vector_function(OPC_EXP, load_doubles(score + i) - w.max));
    w.sum = opc_row_total(OPC_FOLD_SUM, 0, weight, count);
    if (w.max - w.min < OPC_NOTABLE && !isnan(w.sum)) {
        w.notable = (double)count;
        w.spread = w.max - w.min;
        return w;
    }
    vd notable = doubles(0), spread = doubles(0);
    for (int64_t i = 0; i < count; i += DOUBLES) {
        vmask counts = are_notable(score, i, count, w.max);
        notable = choose(counts, notable + 1, notable);
        spread = choose(counts, higher(spread, w.max - load_doubles(score + i)), spread);
    }
    for (int i = 0; i < DOUBLES; i++)
        w.notable += notable[i];
    w.spread = largest_of(spread);
    return w;
}

typedef struct {
    opc_rows rows;
    opc_row_reader src, mask;
} readers;

/* Returns the overlap of opc_softmax_bound_of(). */
static double read_scores(const opc_case *c, const readers *r, int64_t row, double *score,
                          double *mask)
{
    int64_t n = r->rows.length;
    double scale = opc_softmax_of(c)->scale;
    opc_row_read(&r->src, row * n, n, score);
    if (c->mask < 0) {
        for (int64_t i = 0; i < n; i += DOUBLES)
            store_doubles(score + i, scale * load_doubles(score + i) + 0.0);
        return 0;
    }
    opc_row_read(&r->mask, row * n, n, mask);
    vd overlap = doubles(0);
    for (int64_t i = 0; i < n; i += DOUBLES) { /* past the row, both are zero */
        vd scaled = scale * load_doubles(score + i), added = load_doubles(mask + i);
        store_doubles(score + i, scaled + added);
        overlap = choose(lt(doubles(-INFINITY), scaled + added) | lt(doubles(FLT_MAX / 2), scaled),
                         higher(overlap, lower(absolute(scaled), absolute(added))), overlap);
    }
    return largest_of(overlap);
}

static void write_outputs(opc_epilogue *epilogue, int place, int count, opc_softmax_bound b,
                          double max, const double *score, const double *weight)
{
    bool log = opc_softmax_of(epilogue->pass->job->c)->log;
    for (int i = 0; i < count; i += DOUBLES) {
        vd shifted = load_doubles(score + i) - max, depth = lower(-shifted, doubles(b.deepest));
        vd value = log ? shifted - b.normaliser : load_doubles(weight + i) * b.normaliser;
        vd error = log ? (b.relative + b.slope) * depth : (b.relative + b.slope * depth) * value;
        store_within(epilogue, place + i, value, error + b.floor);
        if (!b.bounded)
            store_range(&epilogue->bounded.range, place + i,
                        (vrange){doubles(b.range.lo), doubles(b.range.hi)});
    }
}

static void run_row(const void *context, int64_t row, double *room, opc_epilogue *epilogue)
{
    const readers *r = context;
    const opc_job *job = epilogue->pass->job;
    int64_t n = r->rows.length, step = job->c->row.step, first = opc_row_index(&r->rows, row, 0);
    double *score = room, *weight = room + opc_row_room(n);
    double overlap = read_scores(job->c, r, row, score, weight);
    opc_weights weights = opc_weigh_vectors(score, n, weight);
    opc_softmax_bound bound = opc_softmax_bound_of(job, &weights, score, overlap);
    for (int64_t i = 0; i < n; i += BLOCK) {
        int count = (int)opc_min(BLOCK, n - i);
        write_outputs(epilogue, opc_row_place(epilogue, first + i * step, step, count), count,
                      bound, weights.max, score + i, weight + i);
    }
}

opc_status TIERED(opc_softmax_simd)(opc_pass *pass)
{
    const opc_job *job = pass->job;
    const opc_softmax_params *p = opc_softmax_of(job->c);
    readers r;
    r.rows = opc_rows_of(&p->src, 1u << p->along);
    opc_row_reader_init(&r.src, job, 0, &p->src, &r.rows);
    if (job->c->mask >= 0)
        opc_row_reader_init(&r.mask, job, job->c->mask, &p->mask, &r.rows);
    return opc_run_rows(pass, r.rows.count, 2 * opc_row_room(r.rows.length), run_row, &r);
}
