/*
 * What the fills mean for attention. Scores stay moderate. With fill=exact and fill=sparse, element
 * 0 of each query is GATE, and that of a key can push its score out of every sum.
 */
#include "ref/ops/attention/attention.h"

#define GATE 8

/* A query has few terms, but the queries together have one at every place. */
static double sparse_query(const opc_case *c, int64_t row, int64_t d, double x)
{
    const opc_attention_params *p = opc_attention_of(c);
    int64_t needed = 2 + opc_ceil_div(p->depth, p->batch * p->heads * p->queries);
    int64_t kept = opc_min(opc_max(needed, 4), c->accumulate ? 16 : p->depth);
    if (!opc_row_keeps(c, row, d, p->depth, kept))
        return 0;
    return ldexp(x, -ilogb((double)kept) / 2 - ilogb(p->factor));
}

static double query_element(const opc_case *c, int64_t row, int64_t d, double x)
{
    const opc_attention_params *p = opc_attention_of(c);
    switch (c->fill) {
    case OPC_EXACT: return d ? 0 : GATE;
    case OPC_SPARSE: return d ? sparse_query(c, row, d, x) : GATE;
    case OPC_SAME_SIGN: return ldexp(x, -ilogb(x) - ilogb(p->factor * (double)p->depth));
    case OPC_SPECIAL: return row % 4 == 1 ? x : opc_brought_below(x, 2);
    default: return opc_brought_below(x, 2);
    }
}

/* One harsh key would open all its head's outputs, so fill=special leaves none. */
static double key_element(const opc_case *c, int64_t row, int64_t d, double x)
{
    const opc_attention_params *p = opc_attention_of(c);
    if (c->fill == OPC_SAME_SIGN)
        return ldexp(x, -1 - ilogb(x));
    if (d > 0 || (c->fill != OPC_EXACT && c->fill != OPC_SPARSE))
        return opc_brought_below(x, 2);
    int64_t head = row / p->keys, kept = c->fill == OPC_EXACT ? opc_exact_scores(c) : 4;
    if (!opc_row_keeps(c, head, row % p->keys, p->keys, kept))
        return -OPC_NEGLIGIBLE / (GATE * p->factor);
    return c->fill == OPC_EXACT ? 0 : ldexp(x, -1 - ilogb(GATE * p->factor));
}

/* A mean of both signs is small beside its bound, so every fourth column has one sign. */
static double value_element(const opc_case *c, int64_t row, int64_t e, double x)
{
    (void)row;
    /* Equal weights times values of one sign round one way, in a kernel that divides first. */
    return e % 4 == 0 && (c->fill != OPC_EXACT || c->terms <= (c->accumulate ? 16 : 1024)) ? fabs(x)
                                                                                           : x;
}

void opc_attention_shape_values(const opc_case *c, int input, void *dense)
{
    static opc_row_rule *const rules[] = {query_element, key_element, value_element};
    const opc_attention_params *p = opc_attention_of(c);
    if (input == c->mask)
        opc_fill_mask(c, 0, p->causal ? p->queries : 1, dense);
    if (input > OPC_ATTENTION_VALUE || p->factor == 0 || c->fill == OPC_SWEEP ||
        (c->fill == OPC_UNIFORM && input != OPC_ATTENTION_VALUE))
        return;
    opc_rows rows = opc_rows_of(&c->input[input].shape, 1u << 3);
    opc_rows_rewrite(c, input, &rows, rules[input], dense);
}
