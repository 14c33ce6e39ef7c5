/* One reduction under way, for the files of this folder. */
#ifndef OPC_REDUCTION_H
#define OPC_REDUCTION_H

#include "conformance/reduce/reduce.h"
#include "conformance/report/evidence.h"
#include "ref/search/shrink.h"

/* What fails. Each step of a reduction makes one member smaller. */
typedef struct {
    opc_case c;
    char kernel[OPC_MAX_KERNEL_LINE + 1];
    bool trimmed;           /* its programs go through opc_trim_programs() */
    const char *standalone; /* unless it is NULL, this text runs in place of the case and kernel */
} opc_failing;

typedef struct {
    const opc_failure *failure;
    opc_failure_kind kind; /* which every step keeps */
    opc_setup setup;
    opc_runner runner;
    double deadline; /* of the present step */
    int tries;

    opc_failing least;
    char *standalone; /* what `least` borrows */
    bool exact;       /* any right device gives the standalone kernel's very answer */
    json_t *reason;   /* that the last failing try gave */
    json_t *notes;
    const char *unoptimised; /* what -cl-opt-disable does to it, in a sentence; or NULL */
} opc_reduction;

/* Runs `what` on a target, whose `kernel` it sets. The runner then holds the check. */
opc_status opc_reduction_run(opc_reduction *r, const opc_failing *what, opc_target target,
                             json_t *extra);

/* Whether the runner's check is a failure of the reduction's kind. */
bool opc_fails_alike(const opc_reduction *r);

/* Makes the candidate the least, if there is time and it fails alike on the failure's target. */
opc_choice opc_reduction_try(opc_reduction *r, const opc_failing *candidate);

void opc_reduction_note(opc_reduction *r, const char *format, ...) OPC_PRINTF(2, 3);

/* generated.c: both return false if the time ran out. */
bool opc_drop_choices(opc_reduction *r);
bool opc_drop_statements(opc_reduction *r);

/* bug_report.c: writes bug.md beside the reproducer. */
opc_status opc_write_bug_report(const opc_reduction *r, const char *dir);

#endif
