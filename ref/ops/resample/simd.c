#include "ref/ops/resample/simd.h"

#include <stdlib.h>

static opc_status run_nearest(opc_pass *pass)
{
    const opc_resample_params *p = opc_resample_of(pass->job->c);
    int64_t entries = WORDS, step = 1;
    for (int i = 2; i < p->dst.rank; i++)
        entries += p->dst.dim[i];
    int32_t *maps = calloc((size_t)entries, sizeof *maps), *map = maps;
    if (!maps)
        return opc_no_memory();

    opc_view_axis axes[OPC_MAX_RANK];
    for (int i = p->dst.rank - 1; i >= 0; i--) {
        int64_t in = p->src.dim[i], out = p->dst.dim[i];
        axes[i] = (opc_view_axis){out, out, step, i < 2 ? NULL : map};
        for (int64_t o = 0; i >= 2 && o < out; o++)
            *map++ = (int32_t)opc_resample_nearest(p, in, out, o);
        step *= in;
    }
    opc_status status = opc_run_copy(pass, axes, p->dst.rank);
    free(maps);
    return status;
}

opc_status TIERED(opc_resample_simd)(opc_pass *pass)
{
    bool linear = opc_resample_of(pass->job->c)->mode == OPC_LINEAR;
    return linear ? opc_run_blend(pass) : run_nearest(pass);
}
