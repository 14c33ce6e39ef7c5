#ifndef OPC_ATTENTION_H
#define OPC_ATTENTION_H

#include "ref/ops/softmax/weights.h"

enum { OPC_ATTENTION_QUERY, OPC_ATTENTION_KEY, OPC_ATTENTION_VALUE };

typedef struct {
    opc_shape query, key, value, mask; /* the mask is input c->mask, if its rank is not 0 */
    double scale;                      /* NaN for its default */
    int64_t causal;
    /* Derived. */
    double factor;                       /* the scale, as an f32 */
    int64_t batch, heads, key_heads;     /* B, H and G */
    int64_t queries, keys, depth, width; /* T, S, D and E */
} opc_attention_params;

static inline const opc_attention_params *opc_attention_of(const opc_case *c)
{
    return (const opc_attention_params *)c->params;
}

/* Query t sees the keys below this. */
static inline int64_t opc_attention_visible(const opc_attention_params *p, int64_t t)
{
    return p->causal ? t + p->keys - p->queries + 1 : p->keys;
}

/* The job's state. A magnitude is Inf if its elements are not all finite. */
typedef struct {
    opc_grid values;
    /* For each key head of each batch: the largest of its keys, then of each column of values. */
    float largest[];
} opc_attention_inputs;

static inline const float *opc_attention_largest(const opc_job *job, int64_t key_head)
{
    const opc_attention_inputs *inputs = job->state;
    return inputs->largest + key_head * (1 + opc_attention_of(job->c)->width);
}

/* What one query met. A score's size is the sum of the magnitudes of its products, unscaled. */
typedef struct {
    opc_weights weights;
    double size, notable_size; /* the largest of any score, and of a notable one */
    double total, terms;       /* the sum of the query's magnitudes, and how many are not zero */
    double largest_key;
} opc_attention_query;

/* Sets the last three, for the query at this row of all B x H x T. */
void opc_attention_study(const opc_job *job, int64_t row, int64_t key_head, opc_attention_query *q);

/*
 * With `total` the weighted sum of a column's magnitudes, and `largest` as above, an output errs by
 *     of_total * total + of_output * |output| + of_largest * largest + floor.
 * It is open unless `largest` is below `limit`.
 */
typedef struct {
    double of_total, of_output, of_largest, floor, limit;
} opc_attention_bound;

opc_attention_bound opc_attention_bound_of(const opc_job *job, const opc_attention_query *q);

/* From a column's weighted sum and that of its magnitudes. */
static inline opc_element opc_attention_output(const opc_attention_bound *b, double weights,
                                               double sum, double total, double largest)
{
    double value = sum / weights;
    double error =
        b->of_total * total + b->of_output * fabs(value) + b->of_largest * largest + b->floor;
    return (opc_element){value,
                         largest < b->limit ? (opc_range){value - error, value + error} : OPC_OPEN};
}

opc_status opc_attention_prepare(opc_job *job);
void opc_attention_shape_values(const opc_case *c, int input, void *dense);
opc_status opc_attention_row(const opc_job *job, const int64_t *at, opc_element *row);

#endif
