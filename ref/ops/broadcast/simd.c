#include "ref/ops/broadcast/broadcast.h"
#include "ref/simd/epilogue.h"

opc_status TIERED(opc_broadcast_simd)(opc_pass *pass)
{
    const opc_broadcast_params *p = opc_broadcast_of(pass->job->c);
    opc_view_axis axes[OPC_MAX_RANK];
    int64_t step = 1;
    for (int i = p->dst.rank - 1; i >= 0; i--) {
        axes[i] = (opc_view_axis){p->dst.dim[i], p->expanded.dim[i], step, NULL};
        step *= p->expanded.dim[i];
    }
    return opc_run_copy(pass, axes, p->dst.rank);
}
