/* What the runners of one command have learnt about each device. */
#ifndef OPC_HISTORY_H
#define OPC_HISTORY_H

#include "conformance/run/fleet.h"

typedef struct {
    const opc_device *device;
    /* By key: false while a program is first being built, true once it has been, or the check that
     * it failed in. */
    json_t *programs;
    json_t *hung;  /* a member for each generated kernel that has timed out */
    double memory; /* bytes of the device's that workers hold */

    /* Passing checks that built a generated or corpus kernel, and their total time. */
    int small_kernels;
    double small_seconds;

    int failed_starts;  /* in a row */
    json_t *last_start; /* the check that the last of them failed in */
} opc_device_history;

/* It starts zeroed. */
typedef struct {
    int count;
    opc_device_history of[OPC_MAX_DEVICES];
} opc_history;

/* The devices must all be of one fleet. */
opc_device_history *opc_history_of(opc_history *history, const opc_device *device);

void opc_history_release(opc_history *history);

#endif
