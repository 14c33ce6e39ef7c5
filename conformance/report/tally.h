/* Counts a run's checks, in memory that does not grow with their number. */
#ifndef OPC_TALLY_H
#define OPC_TALLY_H

#include "conformance/cases/level.h"
#include "conformance/report/evidence.h"

/* No error; ten tenths of the budget; over it. */
#define OPC_BUDGET_BINS 12
#define OPC_EXAMPLES 3

typedef struct {
    int64_t checks, outcome[OPC_OUTCOMES];
    int64_t failures;
    int64_t unexpected; /* what fails the run: changes from the baseline, or else all failures */
    int64_t budget[OPC_BUDGET_BINS];
    double worst_budget; /* of a pass */
} opc_counts;

/* Cases that ran. */
typedef struct {
    int64_t cases, weak, open, in_class[OPC_MAX_CLASSES];
} opc_coverage;

/* What became of some checks, for a certificate. */
typedef struct {
    int64_t passed, failed, skipped;
    char *reason; /* of the first that was skipped, or NULL */
} opc_score;

/* The counts of one of the evidence's sites. */
typedef struct {
    opc_counts counts;
    opc_coverage coverage[OPC_BUILDS];
    opc_score score[OPC_BUILDS];
    char *example[OPC_EXAMPLES]; /* its first unexpected checks, as they are shown */
} opc_cell;

/* Starts zeroed but for `run`, which it takes over. */
typedef struct {
    json_t *run;
    opc_counts total;
    opc_evidence evidence;
    opc_cell *cell;
    json_t *skips;          /* each value is {"device", "reason", "count"} */
    char *own_skip;         /* the reason of a skip that is the host's doing, or NULL */
    json_t *weak;           /* its keys are the lines of the first weak cases */
    const char *last_shown; /* the last check's example, if it became one */
    opc_case recalled;
} opc_tally;

/* Reads a stored check's case into `recalled`. */
opc_status opc_tally_recall(opc_tally *tally, const opc_check *check);

/* `expected` is NULL, or names the status that the check should have had. */
opc_status opc_tally_add(opc_tally *tally, const opc_case *c, const opc_check *check,
                         const char *expected);
void opc_tally_release(opc_tally *tally);

/* The sum over sites. A device of -1, and an op or variant of NULL, stand for all. */
opc_counts opc_tally_counts(const opc_tally *tally, int device, const opc_op *op,
                            const char *variant);

/* An op's cases that ran on a driver, or on the host if the run has no driver. */
opc_coverage opc_tally_coverage(const opc_tally *tally, const opc_op *op);

/* The indices of the sites, by device, op and variant. To be freed; NULL without memory. */
int *opc_tally_order(const opc_tally *tally);

/* Lines that say what went wrong in a check and how to repeat it, safe on a terminal. */
void opc_put_failure(FILE *out, const json_t *run, const opc_check *check);

#endif
