/*
 * An executor is a device as its worker sees it. It describes itself, builds and runs. It neither
 * plans nor judges. Only a worker opens one, since drivers crash and hang.
 */
#ifndef OPC_EXECUTOR_H
#define OPC_EXECUTOR_H

#include <jansson.h>

#include "conformance/plan/guards.h"

typedef enum {
    OPC_RAN,
    OPC_DECLINED, /* the plan does not fit this device */
    OPC_FAILED,   /* a call gave an error, or the program did not build */
    OPC_REJECTED, /* a user's program has found a fault in its own work */
} opc_run_status;

typedef struct {
    char cause[48];    /* if it failed: the error's name, such as "CL_OUT_OF_RESOURCES" */
    char reason[8192]; /* unless it ran: a sentence, then any build log. Any bytes but NUL */
} opc_run_error;

/* Returns from the calling function unless `call` gives OPC_RAN. */
#define OPC_RUN_TRY(call)             \
    do {                              \
        opc_run_status ran_ = (call); \
        if (ran_ != OPC_RAN)          \
            return ran_;              \
    } while (0)

/* For a call of our own, which only a lack of memory can fail. */
static inline opc_run_status opc_run_check(opc_status status, opc_run_error *error)
{
    if (status == OPC_OK)
        return OPC_RAN;
    *error = (opc_run_error){"out of memory", "opcert ran out of host memory"};
    return OPC_FAILED;
}

#define OPC_MAX_TIMINGS 256

/* The times of repeated runs, after a warm-up. A slow device may lower `count`. */
typedef struct {
    int count;
    double seconds[OPC_MAX_TIMINGS];
} opc_timings;

typedef struct opc_executor opc_executor;

struct opc_executor {
    opc_limits limits;
    opc_model model; /* what its declared floating-point behaviour allows */
    /* Its entry in run.json, valid UTF-8 whatever the driver says; NULL if the harness knows it. */
    json_t *description;

    bool takes_packed;
    /* Both are NULL for a device that brings its own code. Its plans hold each input, dense unless
     * it `takes_packed`. */
    bool (*has_built)(opc_executor *device, const opc_program *program);
    opc_run_status (*build)(opc_executor *device, const opc_program *program, opc_run_error *error);
    /* Optional. A built kernel may allow smaller work-groups than its device: the lowest such limit
     * that a launch exceeds, or 0. */
    size_t (*group_limit)(opc_executor *device, const opc_plan *plan);

    /* Runs memory->plan as guards.h describes, and builds what it has not built. */
    opc_run_status (*run)(opc_executor *device, opc_guarded *memory, opc_run_error *error);
    /* This and the next are NULL for a device that cannot be timed. */
    opc_run_status (*time)(opc_executor *device, opc_guarded *memory, opc_timings *timings,
                           opc_run_error *error);
    /* Times copies of a buffer in the device's memory. `bytes` may come back smaller. */
    opc_run_status (*time_copy)(opc_executor *device, size_t *bytes, opc_timings *timings,
                                opc_run_error *error);
    /* Optional. Gives up the last plan's memory, and its output, which other workers may wait for.
     */
    void (*release)(opc_executor *device);
    void (*close)(opc_executor *device);
};

/* The host's own code: a SIMD tier, or the scalar reference for NULL. */
opc_status opc_host_open(const opc_tier *tier, opc_executor **device);

/* Device `index` of all that the OpenCL loader shows; NULL past the last one. ocl/ defines it. */
opc_status opc_opencl_open(int index, opc_executor **device);

#endif
