/* Launches and times plans. */
#include <stdio.h>

#include "ocl/device/device.h"

/* A device may allow a kernel smaller work-groups than its largest. Returns that limit if the
 * launch exceeds it. */
static size_t exceeded_limit(const opc_cl_device *device, const opc_launch *launch,
                             cl_kernel kernel)
{
    size_t group = 1, allowed = 0;
    for (int i = 0; i < launch->dimensions; i++)
        group *= launch->local[i];
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed,
                             &allowed, NULL);
    return group > allowed ? allowed : 0;
}

size_t opc_cl_group_limit(opc_executor *base, const opc_plan *plan)
{
    opc_cl_device *device = (opc_cl_device *)base;
    size_t lowest = 0;
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++) {
        cl_kernel kernel;
        opc_run_error ignored; /* the launch meets it again */
        size_t limit = opc_cl_kernel(device, plan, l, &kernel, &ignored) == OPC_RAN
                           ? exceeded_limit(device, l, kernel)
                           : 0;
        lowest = limit && (!lowest || limit < lowest) ? limit : lowest;
    }
    return lowest;
}

/* `events` takes one for each launch. */
static opc_run_status enqueue(opc_cl_device *device, cl_command_queue queue,
                              const opc_guarded *memory, cl_event *events, opc_run_error *error)
{
    const opc_plan *plan = memory->plan;
    for (int i = 0; i < plan->launch_count; i++) {
        opc_launch launch = plan->launch[i];
        cl_kernel kernel;
        OPC_RUN_TRY(opc_cl_kernel(device, plan, &launch, &kernel, error));
        OPC_RUN_TRY(opc_cl_set_arguments(device, memory, &launch, kernel, error));
        if (queue == device->timed_queue)
            launch.divisible_work = 0; /* one event must time all of it */
        cl_event after = i && queue == device->unordered_queue ? events[i - 1] : NULL;
        opc_run_status status =
            opc_cl_launch(device, queue, kernel, &launch, after, &events[i], error);
        size_t limit = status == OPC_RAN ? 0 : exceeded_limit(device, &launch, kernel);
        if (limit)
            snprintf(error->reason, sizeof error->reason,
                     "the device allows this kernel work-groups of only %zu", limit);
        OPC_RUN_TRY(limit ? OPC_DECLINED : status);
    }
    return OPC_RAN;
}

static opc_run_status enqueue_unordered(opc_cl_device *device, const opc_guarded *memory,
                                        cl_event *events, opc_run_error *error)
{
    cl_int code = CL_SUCCESS;
    if (!device->unordered_queue)
        device->unordered_queue = clCreateCommandQueue(
            device->context, device->id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
    OPC_RUN_TRY(opc_cl_check(code, "clCreateCommandQueue", error));
    OPC_CL_CALL(clFinish, device->queue);
    opc_run_status status = enqueue(device, device->unordered_queue, memory, events, error);
    clFinish(device->unordered_queue);
    return status;
}

/* After an error, nothing may still be reading host memory that the next plan will reuse. */
static opc_run_status settled(opc_cl_device *device, opc_run_status status)
{
    if (status != OPC_RAN) {
        clFinish(device->queue);
        opc_cl_release_memory(device);
    }
    return status;
}

opc_run_status opc_cl_check_event(cl_event event, opc_run_error *error)
{
    cl_int state = CL_COMPLETE;
    OPC_CL_CALL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                NULL);
    return opc_cl_check(state < 0 ? state : CL_SUCCESS, "the launch's event", error);
}

opc_run_status opc_cl_run(opc_executor *base, opc_guarded *memory, opc_run_error *error)
{
    opc_cl_device *device = (opc_cl_device *)base;
    OPC_RUN_TRY(opc_cl_connect(device, error));
    OPC_RUN_TRY(opc_cl_check_loops(device, memory->plan, error));
    OPC_RUN_TRY(settled(device, opc_cl_send(device, memory, error)));
    cl_event events[OPC_MAX_LAUNCHES] = {0};
    opc_run_status status = memory->plan->out_of_order
                                ? enqueue_unordered(device, memory, events, error)
                                : enqueue(device, device->queue, memory, events, error);
    if (status == OPC_RAN)
        status = opc_cl_receive(device, memory, error);
    for (int i = 0; i < OPC_MAX_LAUNCHES && events[i]; i++) {
        if (status == OPC_RAN)
            status = opc_cl_check_event(events[i], error);
        clReleaseEvent(events[i]);
    }
    return settled(device, status);
}

static opc_run_status start_timing(opc_cl_device *device, opc_run_error *error)
{
    OPC_RUN_TRY(opc_cl_connect(device, error));
    OPC_CL_CALL(clFinish, device->queue);
    cl_int code = CL_SUCCESS;
    if (!device->timed_queue)
        device->timed_queue =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    return opc_cl_check(code, "clCreateCommandQueue", error);
}

static opc_run_status add_duration(cl_event event, double *seconds, opc_run_error *error)
{
    cl_ulong start, end;
    OPC_CL_CALL(clWaitForEvents, 1, &event);
    OPC_CL_CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                NULL);
    OPC_CL_CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    *seconds += 1e-9 * (double)(end - start);
    return OPC_RAN;
}

/* Releases the events, of which the last may be NULL, whatever the status so far. */
static opc_run_status total_time(opc_cl_device *device, opc_run_status status,
                                 const cl_event *events, int count, double *seconds,
                                 opc_run_error *error)
{
    clFinish(device->timed_queue);
    *seconds = 0;
    for (int i = 0; i < count && events[i]; i++) {
        if (status == OPC_RAN)
            status = add_duration(events[i], seconds, error);
        clReleaseEvent(events[i]);
    }
    return status;
}

/* Turn -1 is the warm-up, whose time the first real one overwrites. */
static opc_run_status time_launches(opc_cl_device *device, opc_guarded *memory,
                                    opc_timings *timings, opc_run_error *error)
{
    OPC_RUN_TRY(opc_cl_send(device, memory, error));
    OPC_RUN_TRY(start_timing(device, error));
    for (int turn = -1; turn < timings->count; turn++) {
        cl_event events[OPC_MAX_LAUNCHES] = {0};
        opc_run_status status = enqueue(device, device->timed_queue, memory, events, error);
        OPC_RUN_TRY(total_time(device, status, events, OPC_MAX_LAUNCHES,
                               timings->seconds + opc_max(turn, 0), error));
    }
    return OPC_RAN;
}

opc_run_status opc_cl_time(opc_executor *base, opc_guarded *memory, opc_timings *timings,
                           opc_run_error *error)
{
    opc_cl_device *device = (opc_cl_device *)base;
    OPC_RUN_TRY(opc_cl_connect(device, error));
    OPC_RUN_TRY(opc_cl_check_loops(device, memory->plan, error));
    return settled(device, time_launches(device, memory, timings, error));
}

static opc_run_status time_copies(opc_cl_device *device, cl_mem pair[2], size_t bytes,
                                  double *seconds, int count, opc_run_error *error)
{
    for (int i = 0; i < 2; i++) {
        cl_int code;
        pair[i] = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
        OPC_RUN_TRY(opc_cl_check(code, "clCreateBuffer", error));
        /* Untouched host pages would all be one page of zeros, which stays in the cache. */
        void *memory = clEnqueueMapBuffer(device->timed_queue, pair[i], CL_TRUE, CL_MAP_WRITE, 0,
                                          bytes, 0, NULL, NULL, &code);
        OPC_RUN_TRY(opc_cl_check(code, "clEnqueueMapBuffer", error));
        memset(memory, opc_input_poison(OPC_U8), bytes);
        OPC_CL_CALL(clEnqueueUnmapMemObject, device->timed_queue, pair[i], memory, 0, NULL, NULL);
    }
    for (int turn = -1; turn < count && count > 0; turn++) {
        cl_event event = NULL;
        cl_int code = clEnqueueCopyBuffer(device->timed_queue, pair[0], pair[1], 0, 0, bytes, 0,
                                          NULL, &event);
        opc_run_status status = opc_cl_check(code, "clEnqueueCopyBuffer", error);
        OPC_RUN_TRY(total_time(device, status, &event, 1, seconds + opc_max(turn, 0), error));
    }
    return OPC_RAN;
}

opc_run_status opc_cl_time_copy(opc_executor *base, size_t *bytes, opc_timings *timings,
                                opc_run_error *error)
{
    opc_cl_device *device = (opc_cl_device *)base;
    const opc_limits *limits = &base->limits;
    *bytes = (size_t)opc_min((int64_t)*bytes,
                             opc_min((int64_t)limits->largest_buffer, (int64_t)limits->memory / 4));
    OPC_RUN_TRY(start_timing(device, error));
    opc_cl_release_memory(device);
    cl_mem pair[2] = {0};
    opc_run_status status =
        time_copies(device, pair, *bytes, timings->seconds, timings->count, error);
    for (int i = 0; i < 2 && pair[i]; i++)
        clReleaseMemObject(pair[i]);
    return status;
}
