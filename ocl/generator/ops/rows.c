/* Ops that fold a row or a window of their source. */
#include "ocl/generator/ops/window.h"
#include "ref/ops/norm/norm.h"
#include "ref/ops/pool/pool.h"
#include "ref/ops/reduction/reduction.h"
#include "ref/ops/softmax/softmax.h"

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
                       f->scalar == OPC_C_INT ? (double)INT32_MIN : -opc_float_bound(b->c));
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

/* The job's row of the source. */
typedef struct {
    opc_ref first[OPC_MAX_RANK], length;
    opc_shape extent;
    opc_ref centre; /* what an earlier fold found: the row's extreme, or its mean */
} row;

static row begin_rows(opc_builder *b, const opc_shape *extent)
{
    row r = {.extent = *extent};
    opc_shape jobs = b->c->input->shape;
    for (int axis = 0; axis < jobs.rank; axis++)
        jobs.dim[axis] /= extent->dim[axis];
    opc_begin_jobs(b, &jobs, r.first);
    for (int axis = 0; axis < jobs.rank; axis++)
        if (jobs.dim[axis] > 1)
            r.first[axis] = TIMES(r.first[axis], opc_size(b, extent->dim[axis], "j%ds", axis));
    r.length = opc_size(b, opc_elements(extent), "terms");
    return r;
}

static row begin_rows_along(opc_builder *b, unsigned axes)
{
    opc_shape extent = b->c->input->shape;
    for (int axis = 0; axis < extent.rank; axis++)
        extent.dim[axis] = axes >> axis & 1 ? extent.dim[axis] : 1;
    return begin_rows(b, &extent);
}

static void locate(opc_builder *b, const row *r, opc_ref k, opc_ref at[OPC_MAX_RANK])
{
    opc_split_index(b, k, &r->extent, "j", at);
    for (int axis = 0; axis < r->extent.rank; axis++)
        at[axis] = OP(ADD, r->first[axis], at[axis]);
}

static opc_ref element(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    (void)which;
    opc_ref at[OPC_MAX_RANK];
    locate(b, f->context, k, at);
    return opc_load_at(b, 0, at);
}

static opc_ref fold_row(opc_builder *b, const row *r, opc_fold fold)
{
    fold.count = r->length;
    fold.factors = 1;
    fold.context = r;
    fold.whole = fold.factor == element;
    return opc_fold_terms(b, &fold);
}

/* An input of this shape, which broadcasts to the source. */
static opc_ref load_spread(opc_builder *b, int input, const opc_shape *shape, const opc_ref *at)
{
    opc_ref offset = INT(0);
    at += b->c->input->shape.rank - shape->rank;
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dim[axis] > 1)
            offset =
                OP(ADD, TIMES(offset, opc_size(b, shape->dim[axis], "spread%d", axis)), at[axis]);
    return opc_load_offset(b, input, offset);
}

static opc_ref place_of_centre(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    const row *r = f->context;
    return OP(CHOOSE, OP(EQ, element(b, f, which, k), r->centre), k, r->length);
}

static void lower_reduction(opc_builder *b)
{
    const opc_reduction_params *p = opc_reduction_of(b->c);
    row r = begin_rows_along(b, p->rows.axes);
    opc_fold fold = {"sum", OPC_FN_ADD, OPC_C_FLOAT, .factor = element,
                     .may_halve = p->mode <= OPC_REDUCTION_MEAN};
    if (opc_reduction_selects(p->mode)) {
        fold = (opc_fold){"extreme", opc_reduction_takes_least(p->mode) ? OPC_FN_MIN : OPC_FN_MAX,
                          source_scalar(b->c), .factor = element};
    } else if (b->c->integer) {
        fold.scalar =
            p->mode == OPC_REDUCTION_SUM && opc_has_whole_sources(b->c) ? OPC_C_INT : OPC_C_UINT;
    }
    if (p->mode == OPC_REDUCTION_PROD) {
        fold.name = "product";
        fold.operation = OPC_FN_MUL;
    }
    opc_ref x = r.centre = fold_row(b, &r, fold);
    if (opc_reduction_gives_index(p->mode))
        x = fold_row(b, &r, (opc_fold){"place", OPC_FN_MIN, OPC_C_INT, .factor = place_of_centre});
    opc_write_output(b, r.first,
                     p->mode == OPC_REDUCTION_MEAN ? OP(DIV, x, CAST(FLOAT, r.length)) : x, false);
}

/* Less the row's maximum, once that is known. */
static opc_ref score(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    const opc_softmax_params *p = opc_softmax_of(b->c);
    const row *r = f->context;
    opc_ref at[OPC_MAX_RANK], x = element(b, f, which, k);
    locate(b, r, k, at);
    if (p->scale != 1)
        x = OP(MUL, LIKE(x, p->scale), x);
    if (b->c->mask >= 0)
        x = OP(ADD, x, load_spread(b, b->c->mask, &p->mask, at));
    return r->centre ? OP(SUB, x, r->centre) : x;
}

static opc_ref weight(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    return opc_math(b, OPC_EXP, score(b, f, which, k), 0);
}

static void lower_softmax(opc_builder *b)
{
    const opc_softmax_params *p = opc_softmax_of(b->c);
    row r = begin_rows_along(b, 1u << p->along);
    r.centre = fold_row(b, &r, (opc_fold){"largest", OPC_FN_MAX, OPC_C_FLOAT, .factor = score});
    opc_ref sum = fold_row(b, &r, (opc_fold){"sum", OPC_FN_ADD, OPC_C_FLOAT, .factor = weight});
    opc_ref at[OPC_MAX_RANK], k = opc_begin_share(b, "k", r.length);
    opc_ref x = (p->log ? score : weight)(b, &(opc_fold){.context = &r}, 0, k);
    locate(b, &r, k, at);
    opc_write_output(b, at, p->log ? OP(SUB, x, opc_math(b, OPC_LOG, sum, 0)) : OP(DIV, x, sum),
                     true);
    opc_end_share(b);
}

static opc_ref centred(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    const row *r = f->context;
    opc_ref x = element(b, f, which, k);
    return r->centre ? OP(SUB, x, r->centre) : x;
}

static opc_ref square(opc_builder *b, const opc_fold *f, int which, opc_ref k)
{
    opc_ref x = centred(b, f, which, k);
    x = b->inlines ? x : opc_declare(b, "centred", x);
    return OP(MUL, x, x);
}

static void lower_norm(opc_builder *b)
{
    const opc_norm_params *p = opc_norm_of(b->c);
    row r = begin_rows(b, &p->row);
    opc_ref count = CAST(FLOAT, r.length);
    if (p->mode != OPC_NORM_RMS)
        r.centre = opc_declare(
            b, "mean",
            OP(DIV, fold_row(b, &r, (opc_fold){"sum", OPC_FN_ADD, OPC_C_FLOAT, .factor = element}),
               count));
    opc_ref squares =
        fold_row(b, &r, (opc_fold){"squares", OPC_FN_ADD, OPC_C_FLOAT, .factor = square});
    opc_ref deviation = opc_declare(
        b, "deviation",
        opc_math(b, OPC_SQRT, OP(ADD, OP(DIV, squares, count), LIKE(count, p->eps)), 0));
    opc_ref at[OPC_MAX_RANK], k = opc_begin_share(b, "k", r.length);
    opc_ref y = OP(DIV, centred(b, &(opc_fold){.context = &r}, 0, k), deviation);
    locate(b, &r, k, at);
    if (p->affine >= OPC_AFFINE_SCALE)
        y = OP(MUL, y, load_spread(b, OPC_NORM_SCALE, &p->spread, at));
    if (p->affine == OPC_AFFINE_BOTH)
        y = OP(ADD, y, load_spread(b, OPC_NORM_SHIFT, &p->spread, at));
    opc_write_output(b, at, y, true);
    opc_end_share(b);
}

const opc_lowering opc_row_lowerings[] = {
    {&opc_reduction_op, OPC_ROW_REDUCTION, 12, lower_reduction,
     "{src=AxK axes=1|src=AxK axes=1|src=WxK axes=1|src=KxW axes=0|src=K axes=0|src=AxBxW "
     "axes=0,2} "
     "mode={sum|sum|sum|sum|sum|max|min|mean|prod|argmax|argmin}",
     NULL},
    {&opc_softmax_op, OPC_ROW_REDUCTION, 2, lower_softmax,
     "{src=AxK|src=AxK mask=K|src=KxA axis=0} {||scale=0.125} {|||log=1}", NULL},
    {&opc_norm_op, OPC_ROW_REDUCTION, 2, lower_norm,
     "{src=AxK mode=layer|src=AxK mode=rms|src=Ax4xW mode=group groups=2} "
     "{||affine=scale|affine=both}",
     NULL},
    {&opc_pool_op, OPC_ROW_REDUCTION, 2, lower_pool,
     "{src=1xAxW kernel=3|src=1x1xW kernel=4 stride=2|src=1x1xAxW kernel=3 pad=1|src=1xAxK "
     "kernel=K} mode={max|mean}",
     NULL},
    {0},
};
