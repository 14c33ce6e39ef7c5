/* What the variants of resample and resample_bwd share. */
#ifndef OPC_RESAMPLE_LAUNCH_H
#define OPC_RESAMPLE_LAUNCH_H

#include "ocl/planner/planner.h"

/* Adds src, SRC and resample_taps.cl. The shapes are those of the forward op. */
void opc_plan_resampling(opc_planner *planner, const opc_shape *input, const opc_shape *output);

#endif
