/* What the variants of conv and binary_conv share. */
#ifndef OPC_CONV_LAUNCH_H
#define OPC_CONV_LAUNCH_H

#include "ocl/plan.h"
#include "ref/ops/conv/conv.h"

/*
 * Adds the buffer src, the tensor SRC, GROUPS, CHANNELS and FILTERS (of one group), TAPS, and
 * KERNEL_, STRIDE_, DILATION_ and PAD_ for each of Z, Y and X.
 */
void opc_plan_conv_geometry(opc_plan *plan);

#endif
