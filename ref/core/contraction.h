/*
 * A contraction: each output is a sum of products of a source's elements, seen through a sliding
 * window, and one filter's weights. A window of size 1 makes it a matrix product. Here is its error
 * bound, which the scalar and the SIMD references share.
 */
#ifndef OPC_CONTRACTION_H
#define OPC_CONTRACTION_H

#include "ref/core/op.h"
#include "ref/core/sum.h"

/* Arrays hold depth, height and width. An axis that the case lacks has size 1 and no padding. */
typedef struct {
    int64_t batch, groups;
    int64_t channels, filters; /* of one group */
    int64_t in[3], out[3], kernel[3], stride[3], dilation[3], pad[3], pad_end[3];
    int64_t taps; /* the weights of one filter */
    bool padded;
} opc_contraction_shape;

typedef struct {
    opc_contraction_shape shape;
    int src, weights, bias; /* inputs of the case; `bias` is -1 if there is none */
    int64_t src_zero;       /* is subtracted from an integer source */
} opc_contraction;

/* An op's `prepare`: finds whether the sums are exact, and if not, bounds each filter's. */
opc_status opc_contraction_prepare(opc_job *job, const opc_contraction *k);

/* A float contraction that is not exact has one of these for each filter, as its job's state. */
typedef struct {
    double gamma, underflow;
    /* Skipping a padded tap, or flushing a factor, can turn Inf or NaN into something else. */
    bool fragile;
} opc_filter_bound;

/*
 * What a factor counts for in the sum of magnitudes. A subnormal that may be flushed counts for so
 * much that gamma times its term exceeds the term itself.
 */
static inline double opc_factor_magnitude(double x, const opc_model *model)
{
    x = fabs(x);
    return !(x <= FLT_MAX) ? 0 : model->flushes && x < FLT_MIN ? x * 0x1p25 : x;
}

static inline opc_range opc_contraction_range(double sum, double total,
                                              const opc_filter_bound *bound)
{
    if (bound->fragile && !isfinite(sum))
        return OPC_OPEN;
    return opc_sum_range(sum, total, total > 0 ? total * bound->gamma + bound->underflow : 0);
}

#endif
