/* What an output buffer and the guards around a buffer hold before a kernel runs. */
#ifndef OPC_POISON_H
#define OPC_POISON_H

#include "ref/core/judge.h"

/*
 * What a `sum` step adds to, or else poison. Where the poison would be a right answer a
 * wrong one stands in, so that an element which is never written cannot pass.
 */
uint32_t opc_initial_bits(const opc_result *result, int64_t index);

/* The whole packed buffer, its halo and spare lanes poisoned too. */
opc_status opc_initial_output(const opc_result *result, void *packed);

/* A buffer after a kernel has run, with guards that were filled with the byte `poison`. */
typedef struct {
    const char *name;
    opc_type type;
    const uint8_t *data;
    size_t bytes, before, after; /* of the data, and of the guards on its two sides */
    int poison;
    const uint8_t *initial; /* the data that it must still hold, or NULL if kernels write it */
} opc_guarded_buffer;

/* Adds a changed input or a written guard to the verdict. */
void opc_judge_guards(const opc_guarded_buffer *buffer, opc_verdict *verdict);

#endif
