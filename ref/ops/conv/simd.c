#include "ref/ops/conv/conv.h"
#include "ref/simd/contraction/contraction.h"

opc_status TIERED(opc_conv_simd)(opc_pass *pass)
{
    opc_contraction k = opc_conv_contraction(pass->job->c);
    return opc_run_contraction(pass, &k);
}
