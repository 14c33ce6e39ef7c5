/* What the variants of conv and binary_conv share. */
#ifndef OPC_CONV_LAUNCH_H
#define OPC_CONV_LAUNCH_H

#include "ocl/planner/planner.h"
#include "ref/ops/conv/conv.h"

/*
 * Adds the tensor SRC, GROUPS, CHANNELS and FILTERS (of one group), TAPS, and
 * KERNEL_, STRIDE_, DILATION_ and PAD_ for each of Z, Y and X.
 */
void opc_plan_conv_window(opc_planner *planner);

/* The same, and the buffer src. */
void opc_plan_conv_geometry(opc_planner *planner);

/* Adds the buffer bias, HAS_BIAS and SRC_ZERO. */
void opc_plan_conv_bias(opc_planner *planner);

/* The outputs of one filter, over the whole batch. */
static inline int64_t opc_conv_pixels(const opc_contraction_shape *g)
{
    return g->batch * g->out[0] * g->out[1] * g->out[2];
}

/* Where a variant wants a weight. `detail` is its buffer's, and `filter` counts through all groups.
 */
typedef int64_t opc_weight_order(const opc_contraction_shape *g, int64_t detail, int64_t filter,
                                 int64_t tap);

/* Fills a buffer of the weights' own type, or of f32, leaving zeros in any gaps. */
void opc_reorder_weights(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                         opc_weight_order *order, void *data);

extern const opc_variant opc_conv_tiled, opc_conv_1x1_subgroup, opc_conv_depthwise,
    opc_conv_depthwise_half, opc_conv_image, opc_conv_image_half;

#endif
