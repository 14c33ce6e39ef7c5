/* A row is folded a piece at a time. One with an Inf, a NaN or a tiny extreme goes to scalar.c. */
#include "ref/ops/reduction/reduction.h"
#include "ref/simd/row.h"

#define PIECE 2048

typedef struct {
    opc_lanes result, size, terms;
    uint32_t wrapped; /* the result, of integers */
    double extreme;
    int64_t first;
} folding;

static void select_from(opc_reduction_mode mode, const double *x, int64_t start, int count,
                        folding *f)
{
    bool least = opc_reduction_takes_least(mode);
    double extreme = opc_row_extreme(least ? OPC_FOLD_MIN : OPC_FOLD_MAX, x, count);
    opc_row_fold(OPC_FOLD_MAGNITUDES, 0, x, count, &f->size);
    if (start > 0 && !(least ? extreme < f->extreme : extreme > f->extreme))
        return;
    f->extreme = extreme;
    int i = 0;
    if (opc_reduction_gives_index(mode)) {
        while (i + DOUBLES < count && !any(eq(load_doubles(x + i), doubles(extreme))))
            i += DOUBLES;
        while (i < count && x[i] != extreme)
            i++;
    }
    f->first = start + i;
}

static void fold_piece(const opc_case *c, const double *x, int64_t start, int count, folding *f)
{
    opc_reduction_mode mode = opc_reduction_of(c)->mode;
    bool product = mode == OPC_REDUCTION_PROD;
    if (opc_reduction_selects(mode)) {
        select_from(mode, x, start, count, f);
    } else if (!c->integer) {
        opc_row_fold(product ? OPC_FOLD_PRODUCT : OPC_FOLD_SUM, 0, x, count, &f->result);
        opc_row_fold(product ? OPC_FOLD_GROWTH : OPC_FOLD_MAGNITUDES, 0, x, count, &f->size);
        opc_row_fold(OPC_FOLD_UNLIKE, product, x, count, &f->terms);
    } else if (product) {
        for (int i = 0; i < count; i++)
            f->wrapped *= (uint32_t)(int32_t)x[i];
    } else {
        f->wrapped += (uint32_t)(int64_t)opc_row_total(OPC_FOLD_SUM, 0, x, count);
    }
}

static opc_element output(const opc_job *job, int64_t row, const folding *f)
{
    opc_reduction_mode mode = opc_reduction_of(job->c)->mode;
    if (job->c->integer && !opc_reduction_selects(mode))
        return opc_exactly((int32_t)f->wrapped);
    double terms = opc_lanes_sum(&f->terms), size = opc_lanes_sum(&f->size);
    if (mode == OPC_REDUCTION_PROD)
        return opc_reduction_product(job, &(opc_row_terms){opc_lanes_product(&f->result),
                                                           opc_lanes_product(&f->size), terms});
    if (!isfinite(size))
        return opc_reduction_row(job, row);
    if (!opc_reduction_selects(mode))
        return opc_reduction_sum(job, &(opc_row_terms){opc_lanes_sum(&f->result), size, terms});
    if (fabs(f->extreme) < opc_load_error(job, job->c->type))
        return opc_reduction_row(job, row);
    return opc_exactly(opc_reduction_gives_index(mode) ? (double)f->first : f->extreme);
}

static void run_row(const void *reader, int64_t row, double *x, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    int64_t n = job->c->terms;
    bool product = opc_reduction_of(job->c)->mode == OPC_REDUCTION_PROD;
    folding f = {opc_lanes_of(product), opc_lanes_of(product), .wrapped = product};
    for (int64_t start = 0; start < n; start += PIECE) {
        int count = (int)opc_min(PIECE, n - start);
        opc_row_read(reader, row * n + start, count, x);
        fold_piece(job->c, x, start, count, &f);
    }
    opc_row_put(epilogue, row, output(job, row, &f));
}

opc_status TIERED(opc_reduction_simd)(opc_pass *pass)
{
    const opc_reduction_params *p = opc_reduction_of(pass->job->c);
    opc_row_reader reader;
    opc_row_reader_init(&reader, pass->job, 0, &p->src, &p->rows);
    return opc_run_rows(pass, p->rows.count, PIECE, run_row, &reader);
}
