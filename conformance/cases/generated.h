/* Random generated kernels, which ocl/generator/ defines. A seed and a number name one. */
#ifndef OPC_GENERATED_H
#define OPC_GENERATED_H

#include "conformance/cases/level.h"

/*
 * Draws a kernel for one of these ops, or of all if `ops` is 0, and visits a few small cases that
 * one build of it serves.
 */
opc_status opc_random_kernel(uint64_t seed, int64_t number, unsigned ops, opc_level_visitor visit,
                             void *context);

/* The index of the op that such a kernel has, if it is drawn for all ops. */
int opc_random_kernel_op(uint64_t seed, int64_t number);

/* A few small cases, of which each suits as many of this kernel's choices as any does. */
opc_status opc_random_cases_for(const char *line, uint64_t seed, unsigned ops,
                                opc_level_visitor visit, void *context);

/* A kernel for a case that opc_generated_variant takes. */
opc_sample opc_random_kernel_for(uint64_t seed, int64_t number, const opc_case *c);

#endif
