/* softmax on the simulated device. */
#include "ref/ops/softmax/tests/device.h"

#include "ref/ops/softmax/softmax.h"

number weight_on(device *d, number score, number largest)
{
    return call(d, "exp", minus(d, score, largest));
}

static weighed weigh_block(device *d, const opc_case *c, const number *scores, const number *values,
                           int count, number largest)
{
    static number terms[MAX_TERMS];
    for (int i = 0; i < count; i++)
        largest = most(d, largest, plain(scores[i].value));
    for (int i = 0; i < count; i++)
        terms[i] = weight_on(d, scores[i], largest);
    weighed w = {largest, sum_of(d, terms, count), plain(0)};
    for (int i = 0; values && i < count; i++)
        terms[i] = times(d, plain(cut_operand(d, c, terms[i].value)), values[i]);
    if (values)
        w.sum = sum_of(d, terms, count);
    return w;
}

weighed weigh_on(device *d, const opc_case *c, const number *scores, const number *values,
                 int count)
{
    weighed w = {plain(-FLT_MAX), plain(0), plain(0)};
    /* A device that loses a term of each sum must have only one. */
    int block = !d->textbook || d->loses > 0 ? count : d->fuses ? 1 : 16;
    for (int i = 0; i < count; i += block) {
        weighed next = weigh_block(d, c, scores + i, values ? values + i : NULL,
                                   (int)opc_min(block, count - i), w.largest);
        number rescale = weight_on(d, w.largest, next.largest);
        if (i > 0) {
            next.weights =
                accumulated(d, plus(d, accumulated(d, times(d, w.weights, rescale)), next.weights));
            next.sum = accumulated(d, plus(d, accumulated(d, times(d, w.sum, rescale)), next.sum));
        }
        w = next;
    }
    return w;
}

static number softmax(device *d, const solved *s, const int64_t *at)
{
    static number scores[MAX_TERMS];
    const opc_softmax_params *p = opc_softmax_of(&s->c);
    int64_t from[OPC_MAX_RANK];
    memcpy(from, at, sizeof from);
    for (int i = 0; i < s->c.terms; i++) {
        from[p->along] = i;
        scores[i] = times(d, load(d, s, 0, opc_dense_index(&p->src, from)), plain((float)p->scale));
        if (s->c.mask >= 0)
            scores[i] =
                plus(d, scores[i],
                     load(d, s, s->c.mask, opc_broadcast_index(&p->mask, p->src.rank, from)));
    }
    weighed w = weigh_on(d, &s->c, scores, NULL, (int)s->c.terms);
    number own = scores[at[p->along]];
    if (p->log && d->skips_pads)
        return minus(d, own, plus(d, w.largest, call(d, "log", w.weights)));
    if (p->log)
        return minus(d, minus(d, own, w.largest), call(d, "log", w.weights));
    if (d->skips_pads)
        return times(d, weight_on(d, own, w.largest), over(d, plain(1), w.weights));
    return over(d, weight_on(d, own, w.largest), w.weights);
}

SIMULATES(softmax, softmax)
