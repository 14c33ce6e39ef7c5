/* What the reader and the writer of a golden dataset agree on. */
#ifndef OPC_GOLDEN_FORMAT_H
#define OPC_GOLDEN_FORMAT_H

#include "datasets/golden.h"
#include "datasets/safetensors.h"
#include "ref/core/params.h"

#define OPC_GOLDEN_FORMAT 1
#define OPC_MANIFEST "manifest.json"
#define OPC_UNFINISHED_MANIFEST "manifest.json.part"
#define OPC_MAX_MANIFEST (256 << 20)
#define OPC_CASE_SUFFIX ".safetensors"

/* The input that is also stored as bits, or -1; and the tensor of those bits. */
int opc_golden_signs(const opc_case *c, opc_tensor *packed);

#define OPC_PACKED_SIGNS "weights_packed"

#endif
