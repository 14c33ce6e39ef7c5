/* Turns a failing check into a small case, what else matters to it, and a standalone reproducer. */
#ifndef OPC_REDUCE_H
#define OPC_REDUCE_H

#include "conformance/report/recorder.h"
#include "conformance/run/runner.h"

typedef struct {
    const opc_fleet *fleet;
    const opc_setup *setup;
    opc_case c;
    opc_target target;
    opc_outcome status;
    const char *cause, *reason;
    double seconds; /* shrinking stops after so long */
} opc_failure;

/* Makes and fills a folder. `summary` is what it wrote to reduction.json, for json_decref(). */
opc_status opc_reduce(const opc_failure *failure, const char *dir, json_t **summary);

/* Reduces the first failure of each of a run's findings into failures/NAME, within `seconds` in
 * all. */
opc_status opc_reduce_findings(const opc_fleet *fleet, const opc_setup *setup, const char *out,
                               double seconds, opc_recorder *recorder);

#endif
