/* Ops that fold a row or a window of their source. */
#include "ocl/generator/ops/window.h"
#include "ref/ops/pool/pool.h"

static opc_scalar source_scalar(const opc_case *c)
{
    return opc_is_integer(c->type) ? OPC_C_INT : OPC_C_FLOAT;
}

static opc_ref to_float(opc_builder *b, opc_ref x)
{
    return CAST(FLOAT, x);
}

static opc_ref pool_tap(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    (void)which;
    opc_ref from[OPC_MAX_RANK], inside = opc_window_tap(b, f->at, k, from);
    if (f->operation == OPC_FN_ADD)
        return opc_load_or(b, 0, from, inside, to_float, 0);
    return opc_load_or(b, 0, from, inside, NULL,
                       f->scalar == OPC_C_INT ? (double)INT32_MIN : -INFINITY);
}

static opc_ref pool_count(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    (void)which;
    return opc_window_tap(b, f->at, k, (opc_ref[OPC_MAX_RANK]){0});
}

static void lower_pool(opc_builder *b)
{
    const opc_pool_params *p = opc_pool_of(b->c);
    bool mean = p->mode == OPC_POOL_MEAN, padded = p->conv.geometry.padded;
    opc_ref at[OPC_MAX_RANK];
    opc_begin_jobs(b, &b->c->dst.shape, at);
    opc_fold fold = {mean ? "sum" : "largest",
                     mean ? OPC_FN_ADD : OPC_FN_MAX,
                     mean ? OPC_C_FLOAT : source_scalar(b->c),
                     opc_size(b, b->c->terms, "terms"),
                     1,
                     pool_tap,
                     at,
                     .whole = mean || !padded,
                     .may_halve = mean};
    opc_ref x = opc_fold_terms(b, &fold), count = fold.count;
    if (mean && padded && !p->count_pad)
        count = opc_fold_terms(
            b, &(opc_fold){"inside", OPC_FN_ADD, OPC_C_INT, count, 1, pool_count, .at = at});
    opc_write_output(b, at, mean ? OP(DIV, x, CAST(FLOAT, count)) : x, false);
}

const opc_lowering opc_row_lowerings[] = {
    {&opc_pool_op, OPC_ROW_REDUCTION, lower_pool, 2,
     "{src=1xAxW kernel=3|src=1x1xW kernel=4 stride=2|src=1x1xAxW kernel=3 pad=1|src=1xAxK "
     "kernel=K} mode={max|mean}",
     NULL},
    {0},
};
