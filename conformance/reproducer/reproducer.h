/* Writes a plan as a folder that needs nothing of ours. */
#ifndef OPC_REPRODUCER_H
#define OPC_REPRODUCER_H

#include "conformance/plan/kernel.h"

typedef struct {
    const opc_plan *plan;
    const opc_kernel *kernel;
    const char *device;
    const opc_inputs *inputs;
    const opc_result *result;
} opc_reproducer;

/* Writes repro.c, the kernel, the data and the expected values into a folder that exists. */
opc_status opc_write_reproducer(const opc_reproducer *what, const char *dir);

#endif
