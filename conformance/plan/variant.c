#include "conformance/plan/variant.h"

#include <stdio.h>
#include <stdlib.h>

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

static bool relaxes(const char *options)
{
    static const char *const names[] = {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations",
                                        "-cl-finite-math-only", "-cl-no-signed-zeros"};
    for (int i = 0; i < OPC_COUNT(names); i++)
        if (strstr(options, names[i]))
            return true;
    return false;
}

/*
 * The limits of relaxed maths came with OpenCL C 2.0, and a program without -cl-std is of 1.2. For
 * such a program, Intel's runtime takes an exp with 12 good bits.
 */
static const char *standard_for(const char *options, const opc_limits *limits)
{
    if (!relaxes(options) || strstr(options, "-cl-std="))
        return "";
    return limits->capabilities & OPC_HAS_C_3_0   ? "-cl-std=CL3.0 "
           : limits->capabilities & OPC_HAS_C_2_0 ? "-cl-std=CL2.0 "
                                                  : "";
}

opc_status opc_program_set_build(opc_plan *plan, opc_program *program, opc_build build,
                                 const char *first, const char *last)
{
    program->form = build == OPC_BINARY  ? OPC_FROM_BINARY
                    : build == OPC_SPIRV ? OPC_FROM_SPIRV
                                         : OPC_FROM_SOURCE;
    const char *own = build == OPC_UNOPTIMISED ? " -cl-opt-disable "
                      : build == OPC_FAST_MATH ? " -cl-fast-relaxed-math "
                                               : " ";
    char *given;
    if (asprintf(&given, "%s%s%s", first ? first : "", own, last ? last : "") < 0)
        return opc_no_memory();
    int length = asprintf(&program->options, "%s%s", standard_for(given, plan->limits), given);
    free(given);
    if (length < 0) {
        program->options = NULL;
        return opc_no_memory();
    }
    if (build == OPC_FAST_MATH &&
        (!strstr(program->options, "-cl-std=") || strstr(program->options, "-cl-std=CL1.")))
        opc_plan_skip(plan, "relaxed maths has no limits before OpenCL C 2.0");
    return OPC_OK;
}

opc_model opc_plan_model(const opc_plan *plan, opc_model device)
{
    const char *options = plan->program_count ? plan->program->options : "";
    if (relaxes(options))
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
