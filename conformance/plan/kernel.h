/*
 * A kernel has a line of its own, as a case does: a variant's name and its parameters, such as
 * "vector width=8 repeat=1". So a failing case can shrink while its kernel stays the same.
 */
#ifndef OPC_KERNEL_H
#define OPC_KERNEL_H

#include "conformance/plan/files.h"
#include "conformance/plan/plan.h"
#include "conformance/plan/variant.h"

#define OPC_MAX_KERNEL_LINE 1023

typedef struct opc_kernel {
    const opc_variant *variant;
    opc_build build;
    int parameter[OPC_MAX_PARAMETERS];  /* in the order of the variant's table */
    char line[OPC_MAX_KERNEL_LINE + 1]; /* canonical, with every parameter */
} opc_kernel;

/* The variant that a line names, or NULL if the op has none of that name. */
const opc_variant *opc_kernel_variant(const opc_op *op, const char *line);

/* The variant chooses the parameters that the line leaves out, to suit the case and the build. */
opc_status opc_kernel_read(const char *line, const opc_case *c, opc_build build,
                           opc_kernel *kernel);

/* What a plan depends on, besides its case and kernel. */
typedef struct opc_plan_options {
    const opc_limits *limits;
    const opc_files *files;
    const char *build_options; /* added to every program's; may be NULL */
} opc_plan_options;

/* A usual GPU that has every capability, for plans that no device will run. */
extern const opc_limits opc_usual_limits;

/* The plan must be released either way. One that the device cannot run says why in `skip`. */
opc_status opc_kernel_plan(const opc_kernel *kernel, const opc_case *c,
                           const opc_plan_options *options, opc_plan *plan);

/*
 * Generated kernels, which ocl/generator/ defines. Their variant is in no op's table. Its lines are
 * "generated" and then choices, each a word or name=value: "generated lanes=12 early_exit seed=7".
 */
extern const opc_variant opc_generated_variant;

#endif
