#include <stdlib.h>

#include "ref/ops/gather/gather.h"
#include "ref/simd/epilogue.h"

opc_status TIERED(opc_gather_simd)(opc_pass *pass)
{
    const opc_gather_params *p = opc_gather_of(pass->job->c);
    int64_t count = opc_elements(&p->indices), outer = 1, inner = 1;
    for (int axis = 0; axis < p->src.rank; axis++)
        if (axis != p->axis)
            *(axis < p->axis ? &outer : &inner) *= p->src.dim[axis];
    /* A view's map needs entries to spare. */
    int32_t *map = calloc((size_t)count + WORDS, sizeof *map);
    if (!map)
        return opc_no_memory();
    memcpy(map, pass->job->input[OPC_GATHER_INDICES], (size_t)count * sizeof *map);
    const opc_view_axis axes[] = {{outer, outer, p->src.dim[p->axis] * inner, NULL},
                                  {count, count, inner, map},
                                  {inner, inner, 1, NULL}};
    opc_status status = opc_run_copy(pass, axes, OPC_COUNT(axes));
    free(map);
    return status;
}
