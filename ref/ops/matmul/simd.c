#include "ref/ops/matmul/matmul.h"
#include "ref/simd/contraction/contraction.h"

opc_status TIERED(opc_matmul_simd)(opc_pass *pass)
{
    opc_contraction k = opc_matmul_contraction(pass->job->c);
    return opc_run_contraction(pass, &k);
}
