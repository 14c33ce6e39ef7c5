#ifndef OPC_BROADCAST_H
#define OPC_BROADCAST_H

#include "ref/core/op.h"

typedef struct {
    opc_shape src, dst;
    opc_numbers axes;              /* empty for the leading ones */
    opc_shape expanded;            /* src with those axes inserted, each of size 1 */
    int source_axis[OPC_MAX_RANK]; /* for each axis of dst: that of src, or -1 if it is inserted */
} opc_broadcast_params;

static inline const opc_broadcast_params *opc_broadcast_of(const opc_case *c)
{
    return (const opc_broadcast_params *)c->params;
}

opc_element opc_broadcast_scalar(const opc_job *job, const int64_t *at);

#endif
