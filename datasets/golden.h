/* Golden datasets, in the format of docs/golden.md. */
#ifndef OPC_GOLDEN_H
#define OPC_GOLDEN_H

#include "datasets/source.h"
#include "ref/core/reference.h"

/* Reads the manifest, checks each file's hash, and passes on each case. */
opc_status opc_golden_cases(const char *dir, opc_case_sink sink, void *context);

/* The inputs that the dataset stores for a case, for opc_inputs_release(). */
opc_status opc_golden_inputs(const char *dir, const opc_case *c, opc_inputs *inputs);

#endif
