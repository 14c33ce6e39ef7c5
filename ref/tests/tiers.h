/* The SIMD references against the scalar code. */
#ifndef OPC_TEST_TIERS_H
#define OPC_TEST_TIERS_H

#include "ref/core/reference.h"

/* Every tier must give the scalar code's bits: with one thread, and each odd number up to
 * `threads`. */
void check_tiers(const opc_case *c, opc_model model, int threads);

/* A case and a device's model, both fixed by the number. */
void opc_random_simd_case(const opc_op *op, uint64_t number, opc_case *c, opc_model *model);

#endif
