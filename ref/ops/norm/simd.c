/* A row at a time: its moments, and then its outputs in blocks. */
#include "ref/ops/norm/norm.h"
#include "ref/simd/row.h"

static opc_moments moments_of(const opc_case *c, const double *x)
{
    int64_t n = c->row.length;
    opc_moments m = {.total = opc_row_total(OPC_FOLD_MAGNITUDES, 0, x, n),
                     .nonzero = opc_row_total(OPC_FOLD_UNLIKE, 0, x, n)};
    if (opc_norm_of(c)->mode != OPC_NORM_RMS)
        m.mean = opc_row_total(OPC_FOLD_SUM, 0, x, n) / (double)n;
    m.squares = opc_row_total(OPC_FOLD_SQUARES, m.mean, x, n);
    return m;
}

static void write_outputs(const opc_row_reader *readers, opc_span span, const double *x,
                          double mean, opc_norm_bound b, opc_epilogue *epilogue)
{
    int affine = opc_norm_of(epilogue->pass->job->c)->affine;
    int place = opc_epilogue_add(epilogue, span.index, span.count);
    _Alignas(VECTOR_BYTES) double given[OPC_NORM_SHIFT + 1][BLOCK];
    for (int input = OPC_NORM_SCALE; input <= affine; input++)
        opc_row_read(&readers[input], span.index, span.count, given[input]);
    for (int i = 0; i < span.count; i += DOUBLES) {
        vd y = (load_doubles(x + i) - mean) * b.reciprocal;
        vd scale = affine >= OPC_NORM_SCALE ? load_doubles(given[OPC_NORM_SCALE] + i) : doubles(1);
        vd shift = affine >= OPC_NORM_SHIFT ? load_doubles(given[OPC_NORM_SHIFT] + i) : doubles(0);
        store_within(epilogue, place + i, y * scale + shift,
                     (b.relative * absolute(y) + b.absolute) * absolute(scale) +
                         b.of_shift * absolute(shift) + b.floor);
        vmask open = ~lt(b.reach * absolute(scale) + absolute(shift), doubles(FLT_MAX));
        if (!any(open))
            continue;
        opc_range_block *ranges = &epilogue->bounded.range;
        store_range(ranges, place + i,
                    b.must_be_nan ? point(doubles(NAN))
                                  : open_where(open, load_range(ranges, place + i)));
    }
}

static void run_row(const void *readers, int64_t row, double *x, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    int64_t n = job->c->row.length;
    opc_row_read(readers, row * n, n, x);
    opc_moments m = moments_of(job->c, x);
    opc_norm_bound bound = opc_norm_bound_of(job, &m);
    for (int64_t i = 0; i < n; i += BLOCK)
        write_outputs(readers, (opc_span){row * n + i, (int)opc_min(BLOCK, n - i)}, x + i, m.mean,
                      bound, epilogue);
}

opc_status TIERED(opc_norm_simd)(opc_pass *pass)
{
    const opc_case *c = pass->job->c;
    const opc_norm_params *p = opc_norm_of(c);
    opc_rows whole = opc_rows_of(&p->src, ~0u);
    opc_row_reader readers[OPC_NORM_SHIFT + 1];
    for (int input = 0; input <= (int)p->affine; input++)
        opc_row_reader_init(&readers[input], pass->job, input, input ? &p->spread : &p->src,
                            &whole);
    return opc_run_rows(pass, whole.length / c->row.length, opc_row_room(c->row.length), run_row,
                        readers);
}
