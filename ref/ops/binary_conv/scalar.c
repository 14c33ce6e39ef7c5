/* conv's sum of s * w, where s is +1 if src > 0, -1 otherwise, and pad_value in the padding. */
#include "ref/ops/binary_conv/binary_conv.h"

opc_element opc_binary_conv_scalar(const opc_job *job, const int64_t *at)
{
    const opc_conv_params *p = opc_conv_of(job->c);
    const int8_t *weights = job->input[OPC_CONV_WEIGHTS];
    int64_t sum = 0;
    for (int64_t tap = 0; tap < p->geometry.taps; tap++) {
        int64_t index = opc_conv_source_index(job->c, at, tap);
        int64_t sign = p->pad_value;
        if (index >= 0)
            sign = opc_load(job->c->type, job->input[OPC_CONV_SRC], index) > 0 ? 1 : -1;
        sum += sign * weights[at[1] * p->geometry.taps + tap];
    }
    return opc_exactly((int32_t)(uint32_t)sum);
}
