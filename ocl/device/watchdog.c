/*
 * Many GPUs are reset if one launch runs for long. So a large launch goes in pieces, each sized by
 * the time of the one before, and a sum too long for one work-item is not started.
 */
#include <stdio.h>

#include "ocl/device/device.h"

/* Element operations that the slowest device does well within its limit: the first piece's. */
#define SAFE_WORK 0x1p22
#define SAFE_TERMS (1 << 17)

/* A piece aims at this share of the limit, and grows at most so much: work-groups differ. */
#define AIM 0.2
#define GROWTH 64

typedef struct {
    size_t offset[3], global[3];
} piece;

static opc_run_status enqueue(cl_command_queue queue, cl_kernel kernel, const opc_launch *launch,
                              const piece *part, cl_event after, cl_event *event,
                              opc_run_error *error)
{
    bool offset = part->offset[0] || part->offset[1] || part->offset[2];
    OPC_CL_CALL(clEnqueueNDRangeKernel, queue, kernel, (cl_uint)launch->dimensions,
                offset ? part->offset : NULL, part->global, launch->local[0] ? launch->local : NULL,
                after != NULL, after ? &after : NULL, event);
    return OPC_RAN;
}

/* The largest box of at most `wanted` work-groups that starts at group `first`. Returns their
 * number. */
static int64_t cut(const opc_launch *launch, int64_t first, int64_t wanted, piece *part)
{
    int64_t taken = 1;
    bool whole = true; /* along every dimension so far */
    *part = (piece){0};
    for (int i = 0; i < launch->dimensions; i++) {
        int64_t groups = (int64_t)(launch->global[i] / launch->local[i]), at = first % groups;
        int64_t count = whole ? opc_max(1, opc_min(groups - at, wanted / taken)) : 1;
        part->offset[i] = launch->offset[i] + (size_t)at * launch->local[i];
        part->global[i] = (size_t)count * launch->local[i];
        whole &= count == groups;
        first /= groups;
        taken *= count;
    }
    return taken;
}

static opc_run_status finish(cl_command_queue queue, cl_event *event, opc_run_error *error)
{
    opc_run_status status = opc_cl_check(clFinish(queue), "clFinish", error);
    if (status == OPC_RAN)
        status = opc_cl_check_event(*event, error);
    clReleaseEvent(*event);
    *event = NULL;
    return status;
}

opc_run_status opc_cl_launch(const opc_cl_device *device, cl_command_queue queue, cl_kernel kernel,
                             const opc_launch *launch, cl_event after, cl_event *last,
                             opc_run_error *error)
{
    double limit = device->base.limits.launch_seconds;
    piece part;
    if (limit == 0 || launch->divisible_work <= SAFE_WORK) {
        memcpy(part.offset, launch->offset, sizeof part.offset);
        memcpy(part.global, launch->global, sizeof part.global);
        return enqueue(queue, kernel, launch, &part, after, last, error);
    }
    int64_t groups = 1;
    for (int i = 0; i < launch->dimensions; i++)
        groups *= (int64_t)(launch->global[i] / launch->local[i]);
    /* Fewer groups than compute units would take no less time. */
    double least = fmax(device->base.limits.compute_units,
                        (double)groups * SAFE_WORK / launch->divisible_work);
    double wanted = least;
    OPC_CL_CALL(clFinish, queue);
    for (int64_t done = 0;;) {
        int64_t taken = cut(launch, done, (int64_t)fmin(wanted, (double)groups), &part);
        double start = opc_now();
        OPC_RUN_TRY(enqueue(queue, kernel, launch, &part, after, last, error));
        if ((done += taken) == groups)
            return OPC_RAN;
        OPC_RUN_TRY(finish(queue, last, error));
        wanted =
            fmax(least, fmin(GROWTH * wanted, (double)taken * AIM * limit / (opc_now() - start)));
    }
}

/* A term of a plain kernel: two loads that wait for an index, and a division that makes the next.
 */
static char loop_source[] = "kernel void loop(global uint *data, uint terms)\n"
                            "{\n"
                            "    volatile global uint *zeros = data;\n"
                            "    uint at = 0;\n"
                            "    for (uint i = 0; i < terms; i++)\n"
                            "        at = zeros[zeros[at] + i / terms] + i / (terms + at);\n"
                            "    data[0] = at;\n"
                            "}\n";

/* The first launch compiles and warms up, so the second is timed. */
static opc_run_status time_loop(opc_cl_device *device, cl_mem data, opc_run_error *error)
{
    const cl_uint terms = SAFE_TERMS / 4;
    opc_plan plan = {
        .program = {{loop_source, (char[]){""}, .length = sizeof loop_source - 1, .reused = true}}};
    opc_launch launch = {.kernel = "loop", .dimensions = 1, .global = {1}, .local = {1}};
    cl_kernel kernel;
    OPC_RUN_TRY(opc_cl_kernel(device, &plan, &launch, &kernel, error));
    OPC_CL_CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &data);
    OPC_CL_CALL(clSetKernelArg, kernel, 1, sizeof terms, &terms);
    for (int turn = 0; turn < 2; turn++) {
        cl_event event;
        double start = opc_now();
        OPC_RUN_TRY(opc_cl_launch(device, device->queue, kernel, &launch, NULL, &event, error));
        OPC_RUN_TRY(finish(device->queue, &event, error));
        device->term_seconds = (opc_now() - start) / terms;
    }
    return OPC_RAN;
}

opc_run_status opc_cl_check_loops(opc_cl_device *device, const opc_plan *plan, opc_run_error *error)
{
    const opc_limits *limits = &device->base.limits;
    if (!limits->gpu || limits->launch_seconds == 0 || plan->c->terms <= SAFE_TERMS)
        return OPC_RAN;
    if (device->term_seconds == 0) {
        cl_int code;
        cl_mem data = clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, sizeof(cl_uint),
                                     &(cl_uint){0}, &code);
        OPC_RUN_TRY(opc_cl_check(code, "clCreateBuffer", error));
        opc_run_status status = time_loop(device, data, error);
        clReleaseMemObject(data);
        OPC_RUN_TRY(status);
    }
    /* The loop is an estimate, so half of the limit is kept in hand. */
    if (2 * device->term_seconds * (double)plan->c->terms <= limits->launch_seconds)
        return OPC_RAN;
    snprintf(error->reason, sizeof error->reason,
             "a sum of %lld terms may keep one work-item busy for more than %g s, and a watchdog "
             "would reset the device; --launch-seconds 0 forces it",
             (long long)plan->c->terms, limits->launch_seconds);
    return OPC_DECLINED;
}
