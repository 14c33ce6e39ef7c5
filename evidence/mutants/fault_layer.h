/* What the fault layer's files share. */
#ifndef OPC_FAULT_LAYER_H
#define OPC_FAULT_LAYER_H

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300 /* the dispatch table is typed only up to this version */
#include <CL/cl_icd.h>
#include <stddef.h>

/* A driver for an older OpenCL has a shorter table. */
#define TABLE_BYTES offsetof(cl_icd_dispatch, clEnqueueBarrierWithWaitList)

/* The text of a program, for free(). It is empty for one that was not made from source. */
char *source_of(const cl_icd_dispatch *driver, cl_program program);

/* Makes the driver behind the table the small GPU that OPCERT_SIMULATE describes. */
void simulate_small_gpu(cl_icd_dispatch *table);

#endif
