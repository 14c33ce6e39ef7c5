/* reduction on the simulated device. */
#include "ref/tests/device.h"

#include "ref/ops/reduction/reduction.h"

static number product_of(device *d, const number *x, int count)
{
    if (count == 1)
        return x[0];
    if (d->order == PAIRWISE)
        return times(d, product_of(d, x, count / 2),
                     product_of(d, x + count / 2, count - count / 2));
    number product = plain(1);
    for (int i = 0; i < count; i++)
        product = times(d, product, x[d->order == BACKWARD ? count - 1 - i : i]);
    return product;
}

/* It divides the sum, or multiplies it or each term by the reciprocal. */
static number mean_of(device *d, number *x, int count)
{
    number reciprocal = over(d, plain(1), plain((float)count));
    if (!d->skips_pads)
        return over(d, sum_of(d, x, count), plain((float)count));
    if (count > (d->halves ? 1 : 1000))
        return times(d, sum_of(d, x, count), reciprocal);
    for (int i = 0; i < count; i++)
        x[i] = times(d, x[i], reciprocal);
    return sum_of(d, x, count);
}

static number reduction(device *d, const solved *s, const int64_t *at)
{
    static number x[MAX_TERMS];
    const opc_reduction_params *p = opc_reduction_of(&s->c);
    int count = (int)s->c.terms;
    for (int i = 0; i < count; i++)
        x[i] = load(d, s, 0, opc_row_index(&p->rows, opc_dense_index(&s->c.dst.shape, at), i));
    if (p->mode == OPC_REDUCTION_PROD)
        return product_of(d, x, count);
    if (s->c.sums)
        return p->mode == OPC_REDUCTION_MEAN ? mean_of(d, x, count) : sum_of(d, x, count);
    for (int i = 1; i < count; i++)
        x[0] = (opc_reduction_takes_least(p->mode) ? least : most)(d, x[0], x[i]);
    return x[0];
}

SIMULATES(reduction, reduction)
