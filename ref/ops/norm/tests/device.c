/* norm on the simulated device: by two passes, by Welford's updates, or by the mean of squares. */
#include "ref/tests/device.h"

#include "ref/ops/norm/norm.h"

typedef struct {
    number mean, squares;
} moments;

/* Chan's merge of two parts: of halves, or of all but the last element and that one. */
static moments merged(device *d, moments a, int of_a, moments b, int of_b)
{
    number gap = minus(d, b.mean, a.mean);
    number share = over(d, plain((float)of_b), plain((float)(of_a + of_b)));
    number between = times(d, times(d, times(d, gap, gap), plain((float)of_a)), share);
    return (moments){plus(d, a.mean, times(d, gap, share)),
                     plus(d, a.squares, plus(d, b.squares, between))};
}

static moments by_updates(device *d, const number *x, int count)
{
    int half = count / 2;
    if (d->order == PAIRWISE && half)
        return merged(d, by_updates(d, x, count - half), count - half,
                      by_updates(d, x + count - half, half), half);
    moments m = {x[0], plain(0)};
    for (int i = 1; i < count; i++) {
        number gap = minus(d, x[i], m.mean);
        m.mean = plus(d, m.mean, over(d, gap, plain((float)i + 1)));
        m.squares = plus(d, m.squares, times(d, gap, minus(d, x[i], m.mean)));
    }
    return m;
}

/* Returns the variance. */
static number statistics(device *d, const opc_norm_params *p, number *x, int count, number *mean)
{
    number n = plain((float)count);
    bool honest = !d->halves && d->loses == 0; /* those faults are of plain sums */
    if (p->mode != OPC_NORM_RMS && d->textbook && honest) {
        moments m = by_updates(d, x, count);
        *mean = m.mean;
        return over(d, m.squares, n);
    }
    *mean = p->mode == OPC_NORM_RMS ? plain(0) : over(d, sum_of(d, x, count), n);
    for (int i = 0; i < count; i++) {
        number centred = p->variance ? x[i] : minus(d, x[i], *mean);
        x[i] = times(d, centred, centred);
    }
    number variance = over(d, sum_of(d, x, count), n);
    return p->variance ? minus(d, variance, times(d, *mean, *mean)) : variance;
}

static number norm(device *d, const solved *s, const int64_t *at)
{
    static number x[MAX_TERMS];
    const opc_norm_params *p = opc_norm_of(&s->c);
    int64_t index = opc_dense_index(&p->src, at), first = index - index % s->c.terms;
    for (int i = 0; i < s->c.terms; i++)
        x[i] = load(d, s, OPC_NORM_SRC, first + i);
    number own = x[index - first], mean, variance = statistics(d, p, x, (int)s->c.terms, &mean);
    number deviation = call(d, "sqrt", plus(d, variance, plain((float)p->eps)));
    int64_t place = opc_broadcast_index(&p->spread, p->src.rank, at);
    number scale = p->affine ? load(d, s, OPC_NORM_SCALE, place) : plain(1);
    number shift = p->affine == OPC_AFFINE_BOTH ? load(d, s, OPC_NORM_SHIFT, place) : plain(0);
    if (!d->skips_pads)
        return plus(d, times(d, over(d, minus(d, own, mean), deviation), scale), shift);
    /* One factor and one offset for each channel. */
    number factor = times(d, over(d, plain(1), deviation), scale);
    return plus(d, times(d, own, factor), minus(d, shift, times(d, mean, factor)));
}

SIMULATES(norm, norm)
