/*
 * Generated kernels. A kernel's line is "generated" and then its choices, each a word or
 * name=value, as in "generated lanes=12 sum=tree_doubling loop=goto early_exit seed=7". The line
 * "generated" alone is the plainest kernel, and any choice can be dropped from any line. `seed`
 * decides where in the kernel the choices apply.
 */
#ifndef OPC_GENERATOR_H
#define OPC_GENERATOR_H

#include "conformance/plan/kernel.h"
#include "ocl/generator/tree.h"

#define OPC_MAX_CHOICES 96

typedef struct {
    /* For each row of the table in choices.c: 0 if it is not chosen, else 1 + its value's place. */
    uint8_t value[OPC_MAX_CHOICES];
    uint32_t seed;
} opc_choices;

/* Takes the words in any order and letter case. */
opc_status opc_choices_read(const char *line, opc_choices *choices);
void opc_text_add_choices_line(opc_text *text, const opc_choices *choices);

/* Drops the choices whose preconditions this case, or the other choices, do not meet. */
void opc_choices_settle(opc_choices *choices, const opc_case *c);

/*
 * Fills an empty tree with a tidy kernel for a case that opc_generated_variant takes. The choices
 * need not be settled.
 */
opc_status opc_generate(const opc_choices *choices, const opc_case *c, const opc_limits *limits,
                        opc_tree *tree);

/* As opc_kernel_plan(), for any tree that was made for this case. The plan does not borrow it. */
opc_status opc_tree_plan(const opc_tree *tree, const opc_case *c, const opc_plan_options *options,
                         opc_plan *plan);

#endif
