/* A run that has ended: its verdict, and the forms in which it is reported. */
#ifndef OPC_SUMMARY_H
#define OPC_SUMMARY_H

#include <stdio.h>

#include "conformance/report/findings.h"
#include "conformance/report/tally.h"

typedef enum {
    OPC_RUN_CERTIFIED,
    OPC_RUN_PASSED,
    OPC_RUN_FAILED,
    OPC_RUN_INCOMPLETE,
    OPC_RUN_UNTESTED,
} opc_conclusion;

/* As in run.json: "certified", "passed", "failed", "incomplete" and "untested". */
extern const char *const opc_conclusion_names[];

typedef struct {
    const opc_tally *tally;
    json_t *run;
    const int *order; /* see opc_tally_order() */
    const char *dir;  /* or NULL */
    opc_findings findings;
    opc_conclusion conclusion;
    char sentence[480]; /* the reason for the conclusion */
    char problem[320];  /* what is amiss that no check shows, or "" */
    char obstacle[480]; /* to a certificate, or "" */
} opc_summary;

/* Sets `conclusion` and all after it, and the run's "weak" and "certificate". */
void opc_conclude(opc_summary *summary);

int opc_exit_status(opc_conclusion conclusion);

/* "3 of 1,200 checks failed" and the like. */
void opc_text_add_counts(opc_text *text, const opc_counts *counts, bool baseline);

static inline bool opc_has_baseline(const opc_summary *summary)
{
    return json_is_string(json_object_get(summary->run, "baseline"));
}

/* Whether the run was all of level full, and so could have earned a certificate. */
bool opc_is_whole_level(const json_t *run);

/* One sentence each: on the weak cases, and on what became of an entry of the run's "rules". */
void opc_put_weakness(FILE *out, const opc_summary *summary);
void opc_put_rule_outcome(FILE *out, opc_medium medium, const json_t *run, const json_t *rule);

void opc_write_text(FILE *out, const opc_summary *summary);
void opc_write_tap(FILE *out, const opc_summary *summary);
void opc_write_junit(FILE *out, const opc_summary *summary);
void opc_write_html(FILE *out, const opc_summary *summary);

#endif
