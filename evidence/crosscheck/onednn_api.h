/* The few oneDNN primitives that the cross-check runs, for versions 2 and 3 of its API. */
#ifndef OPC_ONEDNN_API_H
#define OPC_ONEDNN_API_H

#include <dnnl.h>

#include "ref/ops/conv/conv.h"

/* One argument of a primitive, in the caller's memory. */
typedef struct {
    opc_shape shape;
    opc_type type;
    opc_layout layout;
    void *data;
} peer_tensor;

/* Each fails the test if oneDNN refuses. `bias` may be NULL. Weights start with an axis of groups.
 */
void peer_conv(const opc_contraction_shape *g, const peer_tensor *src, const peer_tensor *weights,
               const peer_tensor *bias, const peer_tensor *dst);
void peer_resample(bool linear, bool backward, const peer_tensor *src, const peer_tensor *dst);
void peer_binary(dnnl_alg_kind_t algorithm, const peer_tensor *src0, const peer_tensor *src1,
                 const peer_tensor *dst);

#endif
