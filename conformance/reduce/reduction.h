/* One reduction under way, for the files of this folder. */
#ifndef OPC_REDUCTION_H
#define OPC_REDUCTION_H

#include "conformance/reduce/reduce.h"
#include "conformance/report/evidence.h"
#include "conformance/report/folder.h"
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
    opc_path dir;       /* that its reproducer goes into */
    double deadline;    /* of the present step */
    int tries, answers; /* the second leaves out those that hung */
    double slowest;     /* of the answers, in seconds */
    bool hurries;       /* the time-out follows the slowest answer */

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

static inline bool opc_is_generated(const opc_reduction *r)
{
    return !strcmp(opc_target_variant(&r->failure->target), "generated");
}

/* Whether the kernel is one of an op's own variants. */
static inline bool opc_is_fixed(const opc_reduction *r)
{
    return r->failure->target.variant && !r->least.standalone && !opc_is_generated(r);
}

/* Both return false if the time ran out. The second drops choices, and then statements. */
bool opc_shrink_case(opc_reduction *r);
bool opc_reduce_generated(opc_reduction *r, double seconds);

/*
 * A fixed kernel has hundreds of lines. If the plainest generated kernel fails on its least case in
 * the same way, this fills the folder with that kernel's reproducer, and returns true.
 */
bool opc_reduce_plain_kernel(opc_reduction *r, double seconds);

/* compare.c. The second tries other devices, builds and variants until the deadline. */
opc_status opc_try_unoptimised(opc_reduction *r);
opc_status opc_find_what_matters(opc_reduction *r);

/* bug_report.c: writes bug.md beside the reproducer. */
opc_status opc_write_bug_report(const opc_reduction *r);

#endif
