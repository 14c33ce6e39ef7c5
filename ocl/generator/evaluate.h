/*
 * The evaluator runs a tree, and refuses whatever OpenCL C leaves undefined. It is the proof that a
 * generated kernel's failure is the driver's.
 */
#ifndef OPC_EVALUATE_H
#define OPC_EVALUATE_H

#include "ocl/generator/tree.h"

typedef enum {
    OPC_ACCEPTED,
    OPC_MALFORMED, /* it would not compile: a variable out of scope, a `break` outside a loop */
    OPC_RACE,
    OPC_STRAY_ACCESS, /* outside its object, or a write to one that is read-only */
    OPC_UNALIGNED,
    OPC_ALIASED, /* read as another type than it was written as */
    OPC_UNSET,
    OPC_OVERFLOW, /* or another operation without a defined result, such as a division by zero */
    OPC_ROUNDED,  /* by an operation that must be exact */
    OPC_DIVERGENT,
    OPC_ENDLESS, /* past the limit of steps */
} opc_refusal;

/* What OpenCL leaves to a device. A zeroed one is a usual device. */
typedef struct {
    int sub_group_size; /* unless the kernel requires one; 0 for 8 */
    bool backwards;     /* work-groups, and the work-items of an atomic, take turns from the last */
    int64_t steps;      /* the limit, in nodes times work-items; 0 for 2^32 */
} opc_machine;

typedef struct {
    opc_refusal refusal;
    char reason[200]; /* unless it is accepted */
    /* Every float operation was exact, so any device must give these very values. */
    bool exact;
    /* It used sub-groups or an atomic's result: another opc_machine might give other values. */
    bool depends_on_machine;
    int64_t steps;
    uint8_t *output; /* the packed output, poisoned where it was not written; the caller frees it */
} opc_evaluation;

/*
 * `plan` is the tree's, and `reference` only decides the output's poison and earlier values. Fails
 * only for lack of memory.
 */
opc_status opc_evaluate(const opc_tree *tree, const opc_plan *plan, const opc_inputs *inputs,
                        const opc_result *reference, opc_machine machine,
                        opc_evaluation *evaluation);

#endif
