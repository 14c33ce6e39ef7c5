/* What is known to happen already: earlier results, or a file of rules and name,Status lines. */
#ifndef OPC_BASELINE_H
#define OPC_BASELINE_H

#include "conformance/report/map.h"
#include "conformance/report/rules.h"

/* A zeroed one, with `run` set, expects no failure. */
typedef struct {
    const json_t *run;
    const char *path;
    opc_map entries;
    opc_rules rules;
    bool is_results;
    json_t *earlier;  /* the run.json of a folder, or NULL */
    json_t *devices;  /* that it names; see opc_device_names() */
    json_t *lines;    /* of a list: for each of those, the first line that names it */
    bool whole_names; /* a list's are all as failures.csv has them */
    json_t *partners; /* see opc_pair_devices() */
    json_t *aliases;  /* for each device of the run: its names in the file, the narrowest first */
    json_t *vanished; /* the names of its devices that the run should have had */
    json_t *notes;    /* sentences about entries that are left out */
} opc_baseline;

/* `run` must outlive the baseline, which is to be released even if this fails. */
opc_status opc_baseline_read(const char *path, const json_t *run, opc_baseline *baseline);
void opc_baseline_release(opc_baseline *baseline);

/*
 * NULL if the check went as the baseline says, or else what it should have done. Sets the check's
 * `rule`, and the rules count it.
 */
const char *opc_baseline_judge(opc_baseline *baseline, const opc_case *c, opc_check *check);

/* Adds to the run what came of the baseline: "rules", "vanished_devices" and "baseline_notes". */
void opc_baseline_report(const opc_baseline *baseline, json_t *run);

#endif
