/*
 * Input values. A case line must give the same bits in every release, so nothing behind this
 * header may change what it produces: a better fill gets a new name.
 */
#ifndef OPC_FILL_H
#define OPC_FILL_H

#include "ref/core/case.h"
#include "ref/core/range.h"

void opc_fill_input(const opc_case *c, int input, void *dense);

/* The same for a model: a relaxed one is promised finite values, so a mask's -Inf become -65504. */
void opc_fill_for(const opc_case *c, int input, const opc_model *model, void *dense);

/* The same without the op's `shape_values`. */
void opc_fill_plainly(const opc_case *c, int input, void *dense);

#endif
