#ifndef OPC_SIMD_TIES_H
#define OPC_SIMD_TIES_H

#include "ref/core/tier.h"
#include "ref/simd/vec.h"

#define opc_carry_ties TIERED(opc_carry_ties)

/* See opc_tier. */
void opc_carry_ties(const opc_aim *aim, opc_type type, bool integer_source, opc_batch *batch);

#endif
