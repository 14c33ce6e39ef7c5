/* What the fills mean for a norm. */
#include "ref/ops/norm/norm.h"

/* How many elements of a row fill=exact leaves non-zero, so that each one shows in the variance. */
static int64_t exact_terms(const opc_case *c)
{
    int64_t exactly = c->accumulate ? 2040 : 1 << 21;
    if (opc_norm_of(c)->mode == OPC_NORM_RMS)
        return exactly;
    return opc_min(exactly, opc_max((1 << 21) / c->terms, 6));
}

/* Small whole numbers in opposite pairs, so that the mean is 0 and the squares are whole too. */
static void fill_exact(const opc_case *c, int64_t row, void *dense)
{
    int64_t n = c->terms, first = row * n, last = first + n - 1;
    double open = 0; /* of a pair whose second has not come yet */
    for (int64_t i = n - 1; i >= 0; i--) {
        double drawn = opc_load(c->type, dense, first + i);
        double x = copysign(c->accumulate || n > 8192 || fmod(drawn, 2) != 0 ? 1 : 2, drawn);
        if (!opc_row_keeps(c, row, i, n, exact_terms(c)))
            x = 0;
        else if (open != 0)
            x = -open;
        else if (i == 0 && n > 1)
            x = -opc_load(c->type, dense, last);
        opc_store(c->type, dense, first + i, x);
        open += x;
    }
    if (n > 1)
        opc_store(c->type, dense, last, opc_load(c->type, dense, last) - open);
}

/*
 * The variance is about eps, so that an error which all elements share does not cancel. In a long
 * row it is far less, so that its own error hides nothing.
 */
static double sparse(const opc_case *c, int64_t row, int64_t i, double x)
{
    double eps = opc_norm_of(c)->eps;
    if (!opc_row_keeps(c, row, i, c->terms, 4))
        return 0;
    int exponent = eps > 0 && !c->accumulate ? ilogb(eps * (double)c->terms) / 2 : 0;
    exponent -= c->terms > 1024 && opc_norm_of(c)->mode != OPC_NORM_RMS ? 3 : 0;
    int limit = c->type == OPC_F16 ? 10 : 40;
    return ldexp(opc_hard_to_cut(x, i == 0), (int)opc_min(opc_max(exponent, -limit), limit));
}

/* Every fourth row lies so far from zero that the mean of squares cannot give its variance. */
static double wide(const opc_case *c, int64_t row, int64_t i, double x)
{
    double offset = c->type == OPC_F32 ? 4096 : c->type == OPC_F16 ? 512 : 64;
    return row % 4 == 1 ? offset * 1.375 + (i % 2 ? 1 : -1) + opc_brought_below(x, 0.25) : x;
}

static double moderate(const opc_case *c, int64_t row, int64_t i, double x)
{
    (void)row, (void)i;
    return c->fill == OPC_SPARSE ? opc_hard_to_cut(x, true) : opc_brought_below(x, 2);
}

void opc_norm_shape_values(const opc_case *c, int input, void *dense)
{
    const opc_norm_params *p = opc_norm_of(c);
    if (input > (int)p->affine || c->fill == OPC_UNIFORM || c->fill == OPC_SPECIAL)
        return;
    int64_t count = opc_elements(&c->input[input].shape), length = input ? count : c->terms;
    opc_rows rows = opc_rows_of(&(opc_shape){2, {count / length, length}}, 1u << 1);
    if (input != OPC_NORM_SRC)
        opc_rows_rewrite(c, input, &rows, moderate, dense);
    else if (c->fill == OPC_SPARSE)
        opc_rows_rewrite(c, input, &rows, sparse, dense);
    else if (c->fill == OPC_WIDE && p->mode != OPC_NORM_RMS && !p->variance &&
             length <= OPC_NORM_OFFSET_TERMS)
        opc_rows_rewrite(c, input, &rows, wide, dense);
    else if (c->fill == OPC_EXACT)
        for (int64_t row = 0; row < rows.count; row++)
            fill_exact(c, row, dense);
}
