/* What the fills mean for a reduction. */
#include "ref/ops/reduction/reduction.h"

/* Factors near 1 or -1 keep a product in range. A few in each row stay what the fill made them. */
static double factor(const opc_case *c, int64_t row, int64_t i, double x)
{
    bool kept = opc_row_keeps(c, row, i, c->terms, 4);
    if (opc_is_integer(c->type) && c->fill == OPC_WIDE)
        return (int32_t)x | 1; /* the product wraps, but never to zero */
    if (opc_is_integer(c->type) || c->fill == OPC_EXACT)
        return copysign(kept ? 1 + fmod(fabs(x), 3) : 1, x);
    if (kept && (c->fill == OPC_SPECIAL ? row % 2 : c->fill == OPC_WIDE))
        return c->fill == OPC_WIDE ? opc_brought_below(x, 4) : x;
    int exponent;
    double fraction = isfinite(x) && x != 0 ? fabs(frexp(x, &exponent)) : 0.625;
    return copysign(1 + (fraction - 0.75) * fmin(2, 32 / (double)c->terms), x);
}

/* Rounding these to TF32 lowers every one, so that the errors add up. */
static double hard_term(const opc_case *c, int64_t row, int64_t i, double x)
{
    (void)c, (void)row, (void)i;
    return x == 0 ? x : opc_hard_to_cut(x, x > 0);
}

/* A long sum of both signs is small beside its bound, so the first row has one sign. */
static void drop_first_signs(const opc_case *c, void *dense)
{
    for (int64_t i = 0; i < c->terms; i++) {
        int64_t index = opc_row_index(&opc_reduction_of(c)->rows, 0, i);
        opc_store(c->type, dense, index, fabs(opc_load(c->type, dense, index)));
    }
}

void opc_reduction_shape_values(const opc_case *c, int input, void *dense)
{
    const opc_reduction_params *p = opc_reduction_of(c);
    if (input == 0 && p->mode == OPC_REDUCTION_PROD && c->fill != OPC_SWEEP)
        opc_rows_rewrite(c, 0, &p->rows, factor, dense);
    if (input != 0 || !c->sums || c->integer)
        return;
    if ((c->type == OPC_F32 && c->fill == OPC_SPARSE) ||
        (c->type == OPC_S32 && c->fill == OPC_SAME_SIGN))
        opc_rows_rewrite(c, 0, &p->rows, hard_term, dense);
    if (c->fill == OPC_UNIFORM && !opc_is_integer(c->type) && c->terms > 64)
        drop_first_signs(c, dense);
}
