/* Takes one check at a time through a worker, and outlives whatever the driver does to it. */
#ifndef OPC_RUNNER_H
#define OPC_RUNNER_H

#include "conformance/report/check.h"
#include "conformance/run/history.h"

typedef enum {
    OPC_IDLE,
    OPC_STARTING,
    OPC_WAITING, /* for another worker, which is the first to build the same program */
    OPC_BUILDING,
    OPC_QUEUED, /* for device memory that other workers hold */
    OPC_RUNNING,
    OPC_FINISHED,
} opc_phase;

typedef struct {
    const opc_setup *setup;
    opc_history *history; /* shared by the runners of a command */

    opc_process process;
    const opc_device *loaded; /* what the process serves */
    int64_t served;
    json_t *specialised; /* its keys are the cases that it has served a specialised check of */
    bool unoptimised;    /* it has built with -cl-opt-disable */
    opc_phase phase;
    double size; /* of the case, in time-outs */
    double deadline, build_start;
    double memory_wanted, memory_held; /* on the device */
    opc_target target;
    opc_device_history *past; /* of the target's device */
    json_t *request, *first_failure;
    json_t *program; /* the key that this check builds */
    json_t *verdict; /* a check that stands in for the worker's reply */
    json_t *reply;   /* once finished: {"check"}, and "seconds" if it was timed */
    opc_check check; /* the same, borrowing from it */
} opc_runner;

/* The runner must be idle or finished. `extra` is NULL or more members for the request, and is
 * released. */
opc_status opc_runner_begin(opc_runner *runner, const opc_case *c, const opc_target *target,
                            json_t *extra);

/* Waits a moment for the runners that are busy, and moves each on as far as it can go. */
opc_status opc_runners_step(opc_runner *runners, int count);

/* Both, until the check has finished. Fails if it is interrupted. */
opc_status opc_runner_check(opc_runner *runner, const opc_case *c, const opc_target *target,
                            json_t *extra);

/* Stops the worker and forgets the check. The runner may be used again. */
void opc_runner_stop(opc_runner *runner);

#endif
