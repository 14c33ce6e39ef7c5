#include "datasets/golden/format.h"

const char *const opc_profile_names[] = {"portable", "strict", "relaxed", NULL};

int opc_golden_signs(const opc_case *c, opc_tensor *packed)
{
    for (int i = 0; i < c->inputs; i++)
        if (c->input[i].role == OPC_SIGNS) {
            int64_t bytes = opc_ceil_div(opc_elements(&c->input[i].shape), 8);
            *packed = (opc_tensor){.name = "bits", .type = OPC_U8, .shape = {1, {bytes}}};
            return i;
        }
    return -1;
}
