#ifndef OPC_PERMUTE_H
#define OPC_PERMUTE_H

#include "ref/core/op.h"

typedef struct {
    opc_shape src;
    opc_numbers order;
} opc_permute_params;

/* The axis of src that becomes this axis of dst. */
static inline int opc_permuted_axis(const opc_case *c, int axis)
{
    return (int)((const opc_permute_params *)c->params)->order.item[axis];
}

#endif
