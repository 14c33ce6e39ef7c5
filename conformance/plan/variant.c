#include "conformance/plan/variant.h"

const char *const opc_build_names[OPC_BUILDS] = {"generic", "specialised",
                                                 "specialised-opt-disable"};

const opc_tile opc_no_tiles[] = {{0}};

bool opc_build_find(const char *name, opc_build *build)
{
    for (*build = OPC_GENERIC; *build < OPC_BUILDS; ++*build)
        if (!strcasecmp(opc_build_names[*build], name))
            return true;
    return false;
}

bool opc_takes_all(const opc_case *c)
{
    (void)c;
    return true;
}

const opc_variant *const *opc_variants_of(const opc_op *op)
{
    static const opc_variant *const *const tables[OPC_OPS] = {
#define OPC_OP(name) opc_##name##_variants,
#include "ref/core/op_list.h"
#undef OPC_OP
    };
    return tables[op->index];
}

const opc_variant *opc_variant_find(const opc_op *op, const char *name)
{
    for (const opc_variant *const *variant = opc_variants_of(op); *variant; variant++)
        if (!strcasecmp((*variant)->name, name))
            return *variant;
    return NULL;
}
