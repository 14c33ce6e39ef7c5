/* Failures, grouped by their likely cause. */
#ifndef OPC_FINDINGS_H
#define OPC_FINDINGS_H

#include "conformance/report/escape.h"
#include "conformance/report/evidence.h"

typedef struct {
    char name[96];   /* safe as a file name, and unique in its run: its folder is failures/NAME */
    char title[256]; /* what the failures have in common */
    char conditions[1024]; /* the same as words of a rule; empty if generated kernels share none */
    bool by_input;         /* one kind of argument to one function explains it */
    int rule;              /* the baseline's that excuses all of it, from 1; or 0 */
    int64_t failures;
    int64_t known;   /* of those, the ones that a baseline expects */
    opc_check first; /* the one to reduce and to show */
} opc_finding;

typedef struct opc_findings {
    int count;
    opc_finding
        *item; /* the largest first; then those that a baseline expects; then those of rules */
    json_t *strings; /* what the checks borrow */
} opc_findings;

/* A failure that has its folder under `dir` already is chosen as a first. `dir` may be NULL. */
opc_status opc_findings_of(const opc_evidence *evidence, const char *dir, opc_findings *findings);

/* "12 failures on DEVICE", and what a baseline says of them. */
void opc_put_finding_size(FILE *out, opc_medium medium, const opc_finding *finding);

void opc_findings_release(opc_findings *findings);

#endif
