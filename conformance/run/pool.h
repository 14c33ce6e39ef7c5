/* Runs a selection on a fleet, with several workers at once. */
#ifndef OPC_POOL_H
#define OPC_POOL_H

#include "conformance/report/recorder.h"
#include "conformance/run/runner.h"
#include "conformance/run/targets.h"

#define OPC_MAX_JOBS 256

typedef struct {
    const opc_fleet_options *options;
    const opc_fleet *fleet;
    opc_recorder *recorder;
    int jobs;
    double max_memory; /* for all the cases that run at once */
    double deadline;   /* by opc_now(): no case starts after it */
    bool fail_fast;

    bool cut_short; /* by fail_fast */
    opc_history history;
    opc_runner *runners; /* they last from one selection to the next */
} opc_pool;

/* Fails on an interruption, and if a result cannot be stored. */
opc_status opc_pool_run(opc_pool *pool, const opc_selection *selection);

/* Stops the workers. */
void opc_pool_release(opc_pool *pool);

#endif
