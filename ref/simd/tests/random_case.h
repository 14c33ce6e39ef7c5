/* Random cases that are meant to strain the vector code, and not a driver. */
#ifndef OPC_SIMD_RANDOM_CASE_H
#define OPC_SIMD_RANDOM_CASE_H

#include "ref/core/op.h"

/* The same arguments give the same case and model. */
void opc_random_simd_case(const opc_op *op, uint64_t number, opc_case *c, opc_model *model);

#endif
