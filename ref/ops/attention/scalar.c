/*
 * score[s] = scale * (the sum over d of query[b, h, t, d] * key[b, g, s, d]) + mask[b, h, t, s]
 * dst[b, h, t, e] = the sum over s of softmax(score)[s] * value[b, g, s, e]
 * where g = h * G / H, and s runs over the keys that query t sees.
 */
#include <stdlib.h>

#include "ref/ops/attention/attention.h"

static double element(const opc_job *job, int input, int64_t b, int64_t h, int64_t y, int64_t x)
{
    const opc_tensor *tensor = &job->c->input[input];
    return opc_load(tensor->type, job->input[input],
                    opc_broadcast_index(&tensor->shape, 4, (const int64_t[]){b, h, y, x}));
}

opc_status opc_attention_row(const opc_job *job, const int64_t *at, opc_element *row)
{
    const opc_case *c = job->c;
    const opc_attention_params *p = opc_attention_of(c);
    int64_t b = at[0], h = at[1], t = at[2], g = h / (p->heads / p->key_heads);
    int64_t visible = opc_attention_visible(p, t);
    double *score = calloc(3 * (size_t)visible, sizeof *score);
    if (!score)
        return opc_no_memory();
    double *size = score + visible, *weight = size + visible;
    for (int64_t s = 0; s < visible; s++) {
        double dot = 0;
        for (int64_t d = 0; d < p->depth; d++) {
            double product = element(job, OPC_ATTENTION_QUERY, b, h, t, d) *
                             element(job, OPC_ATTENTION_KEY, b, g, s, d);
            dot += product;
            size[s] += fabs(product);
        }
        score[s] = p->factor * dot + (c->mask < 0 ? 0 : element(job, c->mask, b, h, t, s));
    }

    opc_attention_query q = {.weights = opc_weigh(score, visible, weight)};
    for (int64_t s = 0; s < visible; s++) {
        q.size = fmax(q.size, size[s]);
        if (q.weights.max - score[s] < OPC_NOTABLE)
            q.notable_size = fmax(q.notable_size, size[s]);
    }
    opc_attention_study(job, (b * p->heads + h) * p->queries + t, b * p->key_heads + g, &q);
    opc_attention_bound bound = opc_attention_bound_of(job, &q);
    const float *largest = opc_attention_largest(job, b * p->key_heads + g) + 1;

    for (int64_t e = 0; e < p->width; e++) {
        double sum = 0, total = 0;
        for (int64_t s = 0; s < visible; s++) {
            double term = weight[s] ? weight[s] * element(job, OPC_ATTENTION_VALUE, b, g, s, e) : 0;
            sum += term;
            total += fabs(term);
        }
        row[e] = opc_attention_output(&bound, q.weights.sum, sum, total, largest[e]);
    }
    free(score);
    return OPC_OK;
}
