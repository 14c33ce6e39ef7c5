#ifndef OPC_SOFTMAX_H
#define OPC_SOFTMAX_H

#include "ref/ops/softmax/weights.h"

typedef struct {
    opc_shape src, mask; /* the mask is input c->mask, if its rank is not 0 */
    int64_t axis, log;
    double scale;
    int along; /* derived: `axis`, with "auto" worked out */
} opc_softmax_params;

static inline const opc_softmax_params *opc_softmax_of(const opc_case *c)
{
    return (const opc_softmax_params *)c->params;
}

/*
 * A row's outputs. One whose score lies `depth` below the maximum errs by at most
 *     floor + (relative + slope * depth) * output,
 * or, if it is a logarithm, by floor + (relative + slope) * depth.
 */
typedef struct {
    double normaliser; /* the logarithm of the weights' sum, or else its reciprocal */
    double floor, relative, slope;
    double deepest;  /* the depth counts up to this */
    bool bounded;    /* or else each output has the range */
    opc_range range; /* here */
} opc_softmax_bound;

/*
 * `overlap` is the largest min(|scale * src|, |mask|). A score of -Inf does not count, unless its
 * product may overflow and so make it a NaN.
 */
opc_softmax_bound opc_softmax_bound_of(const opc_job *job, const opc_weights *weights,
                                       const double *score, double overlap);

opc_status opc_softmax_row(const opc_job *job, const int64_t *first, opc_element *row);

#endif
