/* pool on the simulated device. */
#include "ref/tests/device.h"
#include "ref/ops/pool/pool.h"

/* By fmax, or by a comparison that passes on an operand as it is. */
static number larger(device *d, number x, number y)
{
    if (d->fuses || isnan(x.value) || isnan(y.value))
        return most(d, x, y);
    return compared(d, "gt", y, x).value ? y : x;
}

/* It divides the sum, or multiplies it or each term by the reciprocal. */
static number mean(device *d, const solved *s, number *terms, int count)
{
    number divisor = plain(from_integer(d, opc_pool_of(&s->c)->count_pad ? s->c.terms : count));
    int way = roll(&d->luck, 0, s->c.terms <= (s->c.accumulate ? 8 : 1024) ? 2 : 1);
    if (way == 0)
        return over(d, sum_of(d, terms, count), divisor);
    number reciprocal = over(d, plain(1), divisor);
    if (way == 1)
        return times(d, sum_of(d, terms, count), reciprocal);
    for (int i = 0; i < count; i++)
        terms[i] = times(d, terms[i], reciprocal);
    return sum_of(d, terms, count);
}

static number pool(device *d, const solved *s, const int64_t *at)
{
    static number terms[MAX_TERMS];
    int count = 0;
    for (int64_t tap = 0; tap < s->c.terms; tap++) {
        int64_t index = opc_conv_source_index(&s->c, at, tap);
        if (index >= 0)
            terms[count++] = load(d, s, 0, index);
    }
    if (opc_pool_of(&s->c)->mode == OPC_POOL_MEAN)
        return mean(d, s, terms, count);
    for (int i = 1; i < count; i++)
        terms[0] = larger(d, terms[0], terms[i]);
    return terms[0];
}

SIMULATES(pool, pool)
