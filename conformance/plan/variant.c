#include "conformance/plan/variant.h"

#include <stdio.h>

#include "conformance/plan/kernel.h"
#include "conformance/plan/standalone.h"

const char *const opc_build_names[OPC_BUILDS] = {
    "generic", "specialised", "specialised-opt-disable", "binary", "spirv", "relaxed"};

const opc_variant *const opc_shared_variants[] = {&opc_generated_variant, &opc_corpus_variant,
                                                  NULL};

const opc_tile opc_no_tiles[] = {{0}};

bool opc_build_find(const char *name, opc_build *build)
{
    for (*build = OPC_GENERIC; *build < OPC_BUILDS; ++*build)
        if (!strcasecmp(opc_build_names[*build], name))
            return true;
    return false;
}

opc_status opc_program_set_build(opc_program *program, opc_build build, const char *first,
                                 const char *last)
{
    program->form = build == OPC_BINARY  ? OPC_FROM_BINARY
                    : build == OPC_SPIRV ? OPC_FROM_SPIRV
                                         : OPC_FROM_SOURCE;
    const char *own = build == OPC_UNOPTIMISED ? " -cl-opt-disable "
                      : build == OPC_FAST_MATH ? " -cl-fast-relaxed-math "
                                               : " ";
    if (asprintf(&program->options, "%s%s%s", first ? first : "", own, last ? last : "") >= 0)
        return OPC_OK;
    program->options = NULL;
    return opc_no_memory();
}

opc_model opc_plan_model(const opc_plan *plan, opc_model device)
{
    static const char *const relaxing[] = {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations",
                                           "-cl-finite-math-only", "-cl-no-signed-zeros"};
    const char *options = plan->program_count ? plan->program->options : "";
    for (int i = 0; i < OPC_COUNT(relaxing); i++)
        if (strstr(options, relaxing[i]))
            return opc_relaxed_model(device);
    device.flushes |= strstr(options, "-cl-denorms-are-zero") != NULL;
    return device;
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
    for (const opc_variant *const *variant = opc_shared_variants; *variant; variant++)
        if (!strcasecmp((*variant)->name, name))
            return *variant;
    return NULL;
}
