/* attention on the simulated device. */
#include "ref/ops/softmax/tests/device.h"

#include "ref/ops/attention/attention.h"

static number element(device *d, const solved *s, int input, const int64_t *at)
{
    return load(d, s, input, opc_broadcast_index(&s->c.input[input].shape, 4, at));
}

/* It scales the dot product, or each element of the query before that is cut. */
static number score_of(device *d, const solved *s, const int64_t *at, int64_t g, int64_t key)
{
    static number terms[MAX_TERMS];
    const opc_attention_params *p = opc_attention_of(&s->c);
    number scale = plain((float)p->factor);
    for (int i = 0; i < p->depth; i++) {
        const int64_t place[] = {at[0], at[1], at[2], i};
        number q = element(d, s, OPC_ATTENTION_QUERY, place);
        if (d->skips_pads && !d->tf32 && !d->model.embedded) {
            q = plain((float)input_at(s, OPC_ATTENTION_QUERY, opc_dense_index(&p->query, place)));
            q = plain(cut_operand(d, &s->c, times(d, q, scale).value));
        }
        terms[i] = times(d, q, element(d, s, OPC_ATTENTION_KEY, (int64_t[]){at[0], g, key, i}));
    }
    number score = sum_of(d, terms, (int)p->depth);
    if (!d->skips_pads || d->tf32 || d->model.embedded)
        score = times(d, score, scale);
    if (s->c.mask < 0)
        return score;
    return plus(d, score, element(d, s, s->c.mask, (int64_t[]){at[0], at[1], at[2], key}));
}

static number attention(device *d, const solved *s, const int64_t *at)
{
    static number scores[MAX_TERMS], values[MAX_TERMS];
    const opc_attention_params *p = opc_attention_of(&s->c);
    int64_t g = at[1] * p->key_heads / p->heads;
    int count = (int)opc_attention_visible(p, at[2]);
    for (int i = 0; i < count; i++) {
        scores[i] = score_of(d, s, at, g, i);
        values[i] = element(d, s, OPC_ATTENTION_VALUE, (int64_t[]){at[0], g, i, at[3]});
    }
    weighed w = weigh_on(d, &s->c, scores, values, count);
    if (d->order != BACKWARD || count > (s->c.accumulate ? 8 : 1000))
        return over(d, w.sum, w.weights);
    /* A whole softmax first, and then a matrix product. */
    for (int i = 0; i < count; i++) {
        number probability = over(d, weight_on(d, scores[i], w.largest), w.weights);
        values[i] = times(d, plain(cut_operand(d, &s->c, probability.value)), values[i]);
    }
    return sum_of(d, values, count);
}

SIMULATES(attention, attention)
