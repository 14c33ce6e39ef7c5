/* The host's side of kernels/post.cl. */
#ifndef OPC_OCL_POST_H
#define OPC_OCL_POST_H

#include "ocl/planner/planner.h"

/* Adds the chain, the output's conversion and the buffer of operands. */
void opc_plan_post(opc_planner *planner);

/* Whether a step calls pow, exp, log or their like, which are slow to compile. */
bool opc_chain_is_transcendental(const opc_chain *chain);

/* Whether a step has an operand of this scope. */
bool opc_chain_has_scope(const opc_chain *chain, opc_post_scope scope);

#endif
