#ifndef OPC_RESAMPLE_SIMD_H
#define OPC_RESAMPLE_SIMD_H

#include "ref/ops/resample/resample.h"
#include "ref/simd/epilogue.h"

#define opc_run_blend TIERED(opc_run_blend)

/* The SIMD reference of a job that has taps. */
opc_status opc_run_blend(opc_pass *pass);

#endif
