/* What is known to happen already: earlier results, or a list of name,Status lines. */
#ifndef OPC_BASELINE_H
#define OPC_BASELINE_H

#include <stdio.h>

#include "conformance/report/check.h"
#include "conformance/report/map.h"

typedef struct {
    const json_t *run;
    opc_map entries;
    json_t *devices;  /* that it names; see opc_device_names() */
    json_t *partners; /* see opc_pair_devices() */
    bool is_results;
    json_t *aliases; /* for each device of the run: its names in the file, the narrowest first */
} opc_baseline;

/* `run` must outlive the baseline, which is to be released even if this fails. */
opc_status opc_baseline_read(const char *path, const json_t *run, opc_baseline *baseline);
void opc_baseline_release(opc_baseline *baseline);

/* NULL if the check went as the baseline says, or else the status that it gives. */
const char *opc_baseline_objection(const opc_baseline *baseline, const opc_check *check);

/* ID/VARIANT/BUILD@DEVICE, as lists name a check. */
void opc_put_check_name(FILE *out, const opc_check *check);

/* The line that makes a list expect this failure. */
void opc_put_baseline_line(FILE *out, const opc_check *check);

#endif
