/* A line that is accepted must read back from its canonical form, and give a right kernel. */
#include <stdlib.h>

#include "datasets/fuzz/target.h"
#include "ocl/generator/generator.h"

/* The fixed kernels and the SIMD tiers are not linked in. */
#define OPC_OP(name) const opc_variant *const opc_##name##_variants[] = {NULL};
#include "ref/core/op_list.h"
#undef OPC_OP
const opc_variant opc_corpus_variant = {.name = "no corpus"};

const opc_tier *opc_best_tier(void)
{
    return NULL;
}

static const char *const cases[] = {
    "matmul src=2x9 weights=9x2 type=s8 dst_type=s32",
    "conv src=1x2x3 weights=1x2x3 pad=1 fill=exact",
    "softmax src=2x5 type=f16",
    "eltwise src=2x3,3 mode=max post=narrow,relu dst_type=f16 fill=exact",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static opc_case c;
    static opc_plan plan;
    opc_kernel kernel, again;
    opc_limits limits = opc_usual_limits;
    limits.largest_group = 16;
    char *line = strndup((const char *)data, size);
    if (!line || opc_case_read(cases[size % OPC_COUNT(cases)], &c) != OPC_OK)
        abort();
    opc_status status = opc_kernel_read(line, &c, OPC_GENERIC, &kernel);
    free(line);
    if (status != OPC_OK || kernel.variant != &opc_generated_variant)
        return 0;
    opc_plan_begin(&plan, &c, &limits);
    if (opc_kernel_read(kernel.line, &c, OPC_GENERIC, &again) != OPC_OK ||
        strcmp(kernel.line, again.line) != 0 ||
        kernel.variant->provide(&kernel, &c, &(opc_plan_options){.limits = &limits}, &plan) !=
            OPC_OK)
        abort();
    if (strstr(plan.skip, "evaluator")) {
        fprintf(stderr, "'%s' --kernel-line '%s': %s\n", c.line, kernel.line, plan.skip);
        abort();
    }
    opc_plan_release(&plan);
    return 0;
}
