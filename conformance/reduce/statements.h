/* Deletes and simplifies the statements of a generated kernel. ocl/reducer/ defines it. */
#ifndef OPC_STATEMENTS_H
#define OPC_STATEMENTS_H

#include "conformance/plan/limits.h"
#include "ref/search/shrink.h"

typedef struct {
    const char *kernel; /* its line */
    const opc_case *c;
    const opc_limits *limits;
    /* The failure is in the output's values, so a candidate needs one right answer. */
    bool needs_answer;
    /*
     * Hears of each candidate as a standalone kernel that the evaluator accepts, and takes it if it
     * still fails. Unless it is `exact`, a right device may round its answer in another way.
     */
    opc_choice (*test)(void *context, const char *standalone, bool exact);
    void *context;
} opc_statement_reduction;

/* Sets `finished` unless the test gave up. Fails if no form of the kernel itself is taken. */
opc_status opc_reduce_statements(const opc_statement_reduction *what, bool *finished);

#endif
