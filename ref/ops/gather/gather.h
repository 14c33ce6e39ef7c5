#ifndef OPC_GATHER_H
#define OPC_GATHER_H

#include "ref/core/op.h"

enum { OPC_GATHER_SRC, OPC_GATHER_INDICES };

typedef struct {
    opc_shape src, indices;
    int64_t axis;
} opc_gather_params;

static inline const opc_gather_params *opc_gather_of(const opc_case *c)
{
    return (const opc_gather_params *)c->params;
}

/* The axis of dst that an axis of src becomes, unless it is the gathered one. */
static inline int opc_gather_kept_axis(const opc_gather_params *p, int axis)
{
    return axis < p->axis ? axis : axis - 1 + p->indices.rank;
}

#endif
