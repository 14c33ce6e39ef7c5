/* From a kernel's choices and a case to a tree, and from a tree to a plan. */
#ifndef OPC_GENERATOR_H
#define OPC_GENERATOR_H

#include "conformance/plan/kernel.h"
#include "ocl/generator/choices.h"
#include "ocl/generator/evaluate.h"

/*
 * Fills an empty tree with a tidy kernel for a case that opc_generated_variant takes. The choices
 * need not be settled.
 */
opc_status opc_generate(const opc_choices *choices, const opc_case *c, const opc_limits *limits,
                        opc_tree *tree);

/* As opc_kernel_plan(), for any tree that was made for this case. The plan does not borrow it. */
opc_status opc_tree_plan(const opc_tree *tree, const opc_case *c, const opc_plan_options *options,
                         opc_plan *plan);

/*
 * Runs a tree on the case's own inputs, and skips its plan unless the evaluator accepts it and the
 * reference accepts its output.
 */
opc_status opc_prove_plan(const opc_tree *tree, opc_plan *plan, opc_machine machine);

#endif
