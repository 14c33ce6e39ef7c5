/* The functions of opc_tier that spare the comparison and the poisoning most elements. */
#ifndef OPC_SKIP_H
#define OPC_SKIP_H

#include "ref/core/reference.h"
#include "ref/simd/vec.h"

#define opc_skip_right TIERED(opc_skip_right)
#define opc_skip_refusing TIERED(opc_skip_refusing)

int64_t opc_skip_right(const opc_result *result, const void *actual, int64_t begin, int64_t end,
                       opc_errors seen);
int64_t opc_skip_refusing(const opc_result *result, uint32_t bits, int64_t begin, int64_t end);

#endif
