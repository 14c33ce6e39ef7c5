#ifndef OPC_CONCAT_H
#define OPC_CONCAT_H

#include "ref/core/op.h"

typedef struct {
    opc_shapes src;
    int64_t axis;
} opc_concat_params;

static inline const opc_concat_params *opc_concat_of(const opc_case *c)
{
    return (const opc_concat_params *)c->params;
}

/* The size of a source along the axis. */
static inline int64_t opc_concat_length(const opc_concat_params *p, int source)
{
    return p->src.item[source].dim[p->axis];
}

#endif
