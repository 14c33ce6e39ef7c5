/* Buffers that end at a guard page, so that touching one byte too many stops the test. */
#ifndef OPC_TEST_GUARDED_H
#define OPC_TEST_GUARDED_H

#include "ref/core/reference.h"

/* Zeroed. Its alignment is only that of `bytes`. */
void *opc_guarded_alloc(size_t bytes);
void opc_guarded_free(const void *buffer);

/* The case's own values. */
void opc_guarded_inputs(const opc_case *c, opc_inputs *inputs);
void opc_guarded_inputs_release(opc_inputs *inputs);

#endif
