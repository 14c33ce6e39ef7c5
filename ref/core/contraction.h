/*
 * A contraction: each output is a sum of products of a source's elements, seen through a sliding
 * window, and one filter's weights. A window of size 1 makes it a matrix product. Here is its error
 * bound, which the scalar and the SIMD references share, and docs/ops/matmul.md derives.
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

/*
 * Where a dense tensor's elements lie. An item is an image of the batch, or a filter of the
 * weights. The output's channels are the filters. Block weights count values here, not bytes.
 */
typedef struct {
    int64_t origin, item, group, channel, axis[3];
} opc_pitches;

typedef struct {
    opc_contraction_shape shape;
    int src, weights, bias; /* inputs of the case; `bias` is -1 if there is none, and may repeat */
    int64_t src_zero;       /* is subtracted from an integer source */
    opc_pitches src_at, weights_at, dst_at;
    /* Which of its own groups an input gives to a group of the output; NULL for the same one. */
    int64_t (*group_of)(const opc_case *c, int input, int64_t group);
    /* Sums count as exact only if all are, as in the golden data of release 1.0. */
    bool all_or_none_exact;
} opc_contraction;

/* A convolution's: inputs 0, 1 and 2, as N x C x sizes, K x C/groups x kernel, and K. */
opc_contraction opc_convolution(const opc_contraction_shape *shape, bool bias);

static inline int64_t opc_group_of(const opc_case *c, const opc_contraction *k, int input,
                                   int64_t group)
{
    return k->group_of ? k->group_of(c, input, group) : group;
}

/* For an op's check: the rules of `src_zero`; and the inputs `bias`, with `terms` to match. */
opc_status opc_check_src_zero(const opc_case *c, int64_t src_zero);
void opc_add_bias(opc_case *c, int64_t filters);

/*
 * What a factor counts for in the sum of magnitudes. One below `normal`, which may lose all its
 * bits, counts for so much that gamma times its term covers the loss: `boost` times its size, up to
 * `ceiling`. One above `max` may overflow, and counts as Inf.
 */
typedef struct {
    double normal, boost, ceiling, max;
} opc_factor_rule;

static inline double opc_factor_magnitude(double x, const opc_factor_rule *rule)
{
    x = fabs(x);
    if (!(x <= FLT_MAX))
        return 0;
    return x > rule->max ? INFINITY : x < rule->normal ? fmin(x * rule->boost, rule->ceiling) : x;
}

/* How the job's state starts, in a float contraction. */
typedef struct {
    opc_factor_rule src, weights, bias;
    bool quantises;     /* each source counts as the largest of its OPC_Q8_VALUES neighbours */
    double exact_up_to; /* no sum rounds whose magnitudes add up to this or less */
    double max;         /* of a partial sum */
} opc_contraction_bounds;

/* An op's `prepare`: finds whether the sums are exact, and if not, bounds each filter's. */
opc_status opc_contraction_prepare(opc_job *job, const opc_contraction *k);

typedef struct {
    double gamma, underflow;
    bool fragile; /* skipping a padded tap or changing a factor can change an Inf or a NaN */
} opc_filter_bound;

/* For a job that is not exact. `filter` counts through the weights. */
opc_filter_bound opc_filter_bound_of(const opc_job *job, int64_t filter);

/* For the scalar references: one output's sum so far. It starts with the job, and zeros. */
typedef struct {
    const opc_job *job;
    uint32_t integer; /* wraps, as a device's s32 does */
    double sum, total, lost;
} opc_products;

/* A factor as it is loaded, and the size that its error is relative to. */
typedef struct {
    double value, size;
    opc_type type;
} opc_factor;

opc_factor opc_factor_at(const opc_job *job, int input, int64_t index);
void opc_add_product(opc_products *products, opc_factor x, opc_factor w);

/* Adds element `index` of input `bias`, unless that is -1. `filter` counts through the weights. */
opc_element opc_products_result(opc_products products, int bias, int64_t index, int64_t filter);

#endif
