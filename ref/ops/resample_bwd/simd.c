#include "ref/ops/resample/simd.h"

opc_status TIERED(opc_resample_bwd_simd)(opc_pass *pass)
{
    return opc_run_blend(pass);
}
