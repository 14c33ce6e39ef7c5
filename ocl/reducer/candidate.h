/* Turns an edited tree into a standalone kernel, if the evaluator accepts it. */
#ifndef OPC_CANDIDATE_H
#define OPC_CANDIDATE_H

#include "conformance/reduce/statements.h"
#include "ocl/generator/evaluate.h"

/* What all candidates of a reduction share. */
typedef struct {
    const opc_statement_reduction *what;
    opc_inputs inputs;
    opc_result *reference; /* only for the output's poison */
    /* Unless one is NULL, it replaces that buffer's contents. */
    void *contents[OPC_MAX_BUFFERS];
    int64_t elements[OPC_MAX_BUFFERS]; /* buffers are cut to these lengths, unless they are 0 */
    bool must_be_exact;
    int64_t most_steps; /* 0 for no limit */
    opc_tree *tidy;     /* room for the candidate in hand */
} opc_workbench;

typedef struct {
    char *text;   /* for free(); NULL if the tree is refused */
    int64_t size; /* mostly its lines, then its characters and work-items */
    int64_t steps;
    bool exact;
} opc_candidate;

/* Refuses without evaluating a tree whose size is not below `smaller_than`. */
opc_candidate opc_candidate_of(opc_workbench *bench, const opc_tree *tree, int64_t smaller_than);

/* The tree's plan, with the bench's data. It must be released either way. */
opc_status opc_candidate_plan(const opc_workbench *bench, const opc_tree *tidy, opc_plan *plan);

#endif
