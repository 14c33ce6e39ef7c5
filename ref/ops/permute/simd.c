#include "ref/ops/permute/permute.h"
#include "ref/simd/epilogue.h"

opc_status TIERED(opc_permute_simd)(opc_pass *pass)
{
    const opc_case *c = pass->job->c;
    const opc_shape *src = &c->input[0].shape;
    opc_view_axis of_src[OPC_MAX_RANK], axes[OPC_MAX_RANK];
    int64_t step = 1;
    for (int i = src->rank - 1; i >= 0; step *= src->dim[i--])
        of_src[i] = (opc_view_axis){src->dim[i], src->dim[i], step, NULL};
    for (int i = 0; i < src->rank; i++)
        axes[i] = of_src[opc_permuted_axis(c, i)];
    return opc_run_copy(pass, axes, src->rank);
}
