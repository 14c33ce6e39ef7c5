/* What an output buffer holds before a kernel runs. */
#ifndef OPC_POISON_H
#define OPC_POISON_H

#include "ref/core/reference.h"

/*
 * What a `sum` step adds to, or else poison. Where the poison would be a right answer a
 * wrong one stands in, so that an element which is never written cannot pass.
 */
uint32_t opc_initial_bits(const opc_result *result, int64_t index);

/* The whole packed buffer, its halo and spare lanes poisoned too. */
opc_status opc_initial_output(const opc_result *result, void *packed);

#endif
