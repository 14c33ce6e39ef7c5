#include "ref/core/op.h"

const opc_op *const opc_ops[OPC_OPS] = {
#define OPC_OP(name) &opc_##name##_op,
#include "ref/core/op_list.h"
#undef OPC_OP
};

opc_status opc_op_find(const char *name, const opc_op **op)
{
    for (int i = 0; i < OPC_OPS; i++)
        if (!strcasecmp(opc_ops[i]->name, name)) {
            *op = opc_ops[i];
            return OPC_OK;
        }
    char buffer[256];
    opc_text names = opc_text_over(buffer, sizeof buffer);
    for (int i = 0; i < OPC_OPS; i++)
        opc_text_add(&names, i ? ", %s" : "%s", opc_ops[i]->name);
    return opc_fail("unknown op '%s'; the ops are %s", name, buffer);
}

/* OpenCL need not support signalling NaNs, so fmax(sNaN, 0) may be 0 or NaN. */
opc_element opc_input_element(const opc_job *job, int input, int64_t index)
{
    opc_type type = job->c->input[input].type;
    uint32_t bits = opc_load_bits(type, job->input[input], index);
    opc_element element = opc_exactly(opc_decode(type, bits));
    element.range = opc_flushed_below(element.range, opc_storage_flush(job, type));
    if (isnan(element.value)) {
        element.value = NAN;
        if (job->c->drops_nan && opc_is_signalling(type, bits))
            element.range = OPC_OPEN;
    }
    return element;
}
