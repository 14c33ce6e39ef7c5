#include "ref/simd/epilogue.h"

opc_status TIERED(opc_convert_simd)(opc_pass *pass)
{
    int64_t count = opc_elements(&pass->job->c->dst.shape);
    return opc_run_copy(pass, &(opc_view_axis){count, count, 1, NULL}, 1);
}
