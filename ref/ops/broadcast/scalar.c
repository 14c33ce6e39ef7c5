/* dst[i] = src[i modulo the input's size], on each axis, after the missing axes are inserted. */
#include "ref/ops/broadcast/broadcast.h"

opc_element opc_broadcast_scalar(const opc_job *job, const int64_t *at)
{
    const opc_shape *src = &opc_broadcast_of(job->c)->expanded;
    int64_t from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < src->rank; axis++)
        from[axis] = at[axis] % src->dim[axis];
    return opc_input_element(job, 0, opc_dense_index(src, from));
}
