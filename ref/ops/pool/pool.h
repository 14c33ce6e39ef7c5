/* A pooling window slides as the filter of a depthwise convolution does, and has its geometry. */
#ifndef OPC_POOL_H
#define OPC_POOL_H

#include "ref/ops/conv/conv.h"

typedef enum { OPC_POOL_MAX, OPC_POOL_MEAN } opc_pool_mode;

typedef struct {
    opc_conv_params conv; /* first, so that opc_conv_of() serves a pool too */
    opc_pool_mode mode;
    opc_shape kernel;
    int64_t count_pad;
} opc_pool_params;

static inline const opc_pool_params *opc_pool_of(const opc_case *c)
{
    return (const opc_pool_params *)c->params;
}

/* The job's state. */
typedef struct {
    /*
     * Of a mean. Its additions lose gamma times the largest partial sum. Scaling loses `scaling`
     * times the sum of the magnitudes, or with `exact_sum` times the sum itself.
     */
    opc_sum_bound mean;
    double scaling;
    bool exact_sum;
    bool flushes; /* of a maximum: src has subnormals, which the device may take for zeros */
} opc_pool_bound;

/* What a window holds, its padding aside. */
typedef struct {
    double largest; /* of its numbers; -Inf if it has none */
    bool has_number, has_nan, has_signalling_nan, has_infinity;
} opc_pool_window;

opc_element opc_pool_maximum(const opc_job *job, const opc_pool_window *window);

opc_element opc_pool_scalar(const opc_job *job, const int64_t *at);

#endif
