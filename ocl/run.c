/* Launches and times plans. */
#include "ocl/device.h"

#define MOST_EVENTS (OPC_MAX_STAGES * OPC_MAX_LAUNCHES)

static opc_cl_status set_buffers(const opc_cl_device *device, const opc_stage *stage,
                                 cl_kernel kernel, opc_cl_trouble *trouble)
{
    for (cl_uint i = 0; i < (cl_uint)stage->buffer_count; i++) {
        const opc_place *place = &device->place[stage->buffer[i]];
        cl_uint start = (cl_uint)place->start;
        OPC_CL_CALL(clSetKernelArg, kernel, 2 * i, sizeof(cl_mem), &place->memory);
        OPC_CL_CALL(clSetKernelArg, kernel, 2 * i + 1, sizeof start, &start);
    }
    return OPC_CL_DONE;
}

/* A device may allow a kernel smaller work-groups than its largest, if it says so. */
static bool is_group_too_large(const opc_cl_device *device, const opc_launch *launch,
                               cl_kernel kernel, opc_cl_trouble *trouble)
{
    size_t group = 1, allowed = 0;
    for (int i = 0; i < launch->dimensions; i++)
        group *= launch->local[i];
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed,
                             &allowed, NULL);
    snprintf(trouble->reason, sizeof trouble->reason,
             "it needs work-groups of %zu, and the device allows this kernel %zu", group, allowed);
    return allowed && group > allowed;
}

/* `events` takes one for each launch. */
static opc_cl_status enqueue(const opc_cl_device *device, cl_command_queue queue,
                             const opc_plan *plan, const opc_program *const *programs,
                             cl_event *events, opc_cl_trouble *trouble)
{
    for (int s = 0; s < plan->stage_count; s++)
        for (int i = 0; i < plan->stage[s].launch_count; i++) {
            const opc_launch *launch = &plan->stage[s].launch[i];
            cl_kernel kernel = programs[s]->kernel[i];
            OPC_CL_TRY(set_buffers(device, &plan->stage[s], kernel, trouble));
            cl_int error = clEnqueueNDRangeKernel(queue, kernel, (cl_uint)launch->dimensions, NULL,
                                                  launch->global, launch->local, 0, NULL, events++);
            if ((error == CL_INVALID_WORK_GROUP_SIZE || error == CL_OUT_OF_RESOURCES) &&
                is_group_too_large(device, launch, kernel, trouble))
                return OPC_CL_SKIPPED;
            OPC_CL_TRY(opc_cl_check(error, "clEnqueueNDRangeKernel", trouble));
        }
    return OPC_CL_DONE;
}

/* After trouble, nothing may still be reading host memory that the next task will reuse. */
static opc_cl_status settled(opc_cl_device *device, opc_cl_status status)
{
    if (status != OPC_CL_DONE) {
        clFinish(device->queue);
        opc_cl_release_buffers(device);
    }
    return status;
}

/* A launch can fail while every call succeeds: only its event says so. */
static opc_cl_status check_event(cl_event event, opc_cl_trouble *trouble)
{
    cl_int state = CL_COMPLETE;
    OPC_CL_CALL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                NULL);
    return opc_cl_check(state < 0 ? state : CL_SUCCESS, "the launch's event", trouble);
}

opc_cl_status opc_cl_run(opc_cl_device *device, const opc_cl_task *task, const opc_inputs *inputs,
                         const opc_result *result, opc_cl_output *output, opc_cl_trouble *trouble)
{
    opc_plan plan;
    const opc_program *programs[OPC_MAX_STAGES];
    OPC_CL_TRY(opc_cl_plan(device, task, &plan, trouble));
    output->sub_groups = plan.sub_groups;
    OPC_CL_TRY(opc_cl_programs(device, &plan, programs, trouble));
    OPC_CL_TRY(settled(device, opc_cl_send(device, &plan, inputs, result, trouble)));
    cl_event events[MOST_EVENTS] = {0};
    opc_cl_status status = enqueue(device, device->queue, &plan, programs, events, trouble);
    if (status == OPC_CL_DONE)
        status = opc_cl_receive(device, &plan, inputs, result, output, trouble);
    for (int i = 0; i < MOST_EVENTS && events[i]; i++) {
        if (status == OPC_CL_DONE)
            status = check_event(events[i], trouble);
        clReleaseEvent(events[i]);
    }
    return settled(device, status);
}

static opc_cl_status start_timing(opc_cl_device *device, opc_cl_trouble *trouble)
{
    OPC_CL_TRY(opc_cl_connect(device, trouble));
    OPC_CL_CALL(clFinish, device->queue);
    cl_int error = CL_SUCCESS;
    if (!device->timed_queue)
        device->timed_queue =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &error);
    return opc_cl_check(error, "clCreateCommandQueue", trouble);
}

static opc_cl_status add_duration(cl_event event, double *seconds, opc_cl_trouble *trouble)
{
    cl_ulong start, end;
    OPC_CL_CALL(clWaitForEvents, 1, &event);
    OPC_CL_CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                NULL);
    OPC_CL_CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    *seconds += 1e-9 * (double)(end - start);
    return OPC_CL_DONE;
}

/* Releases the events, of which the last may be NULL, whatever the status so far. */
static opc_cl_status total_time(opc_cl_device *device, opc_cl_status status, const cl_event *events,
                                int count, double *seconds, opc_cl_trouble *trouble)
{
    clFinish(device->timed_queue);
    *seconds = 0;
    for (int i = 0; i < count && events[i]; i++) {
        if (status == OPC_CL_DONE)
            status = add_duration(events[i], seconds, trouble);
        clReleaseEvent(events[i]);
    }
    return status;
}

/* Turn -1 is the warm-up, whose time the first real one overwrites. */
static opc_cl_status time_launches(opc_cl_device *device, const opc_plan *plan,
                                   const opc_program *const *programs, double *seconds, int count,
                                   opc_cl_trouble *trouble)
{
    OPC_CL_TRY(start_timing(device, trouble));
    for (int turn = -1; turn < count && count > 0; turn++) {
        cl_event events[MOST_EVENTS] = {0};
        opc_cl_status status =
            enqueue(device, device->timed_queue, plan, programs, events, trouble);
        OPC_CL_TRY(
            total_time(device, status, events, MOST_EVENTS, seconds + opc_max(turn, 0), trouble));
    }
    return OPC_CL_DONE;
}

opc_cl_status opc_cl_time(opc_cl_device *device, const opc_cl_task *task, const opc_inputs *inputs,
                          const opc_result *result, double *seconds, int count,
                          opc_cl_output *output, opc_cl_trouble *trouble)
{
    opc_plan plan;
    const opc_program *programs[OPC_MAX_STAGES];
    OPC_CL_TRY(opc_cl_plan(device, task, &plan, trouble));
    OPC_CL_TRY(opc_cl_programs(device, &plan, programs, trouble));
    OPC_CL_TRY(settled(device, opc_cl_send(device, &plan, inputs, result, trouble)));
    OPC_CL_TRY(settled(device, time_launches(device, &plan, programs, seconds, count, trouble)));
    /* A `sum` step has added to the output at each launch, so the judged run starts afresh. */
    return opc_cl_run(device, task, inputs, result, output, trouble);
}

static opc_cl_status time_copies(opc_cl_device *device, cl_mem pair[2], size_t bytes,
                                 double *seconds, int count, opc_cl_trouble *trouble)
{
    for (int i = 0; i < 2; i++) {
        cl_int error;
        pair[i] = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
        OPC_CL_TRY(opc_cl_check(error, "clCreateBuffer", trouble));
        /* Untouched host pages would all be one page of zeros, which stays in the cache. */
        void *memory = clEnqueueMapBuffer(device->timed_queue, pair[i], CL_TRUE, CL_MAP_WRITE, 0,
                                          bytes, 0, NULL, NULL, &error);
        OPC_CL_TRY(opc_cl_check(error, "clEnqueueMapBuffer", trouble));
        memset(memory, opc_input_poison(OPC_U8), bytes);
        OPC_CL_CALL(clEnqueueUnmapMemObject, device->timed_queue, pair[i], memory, 0, NULL, NULL);
    }
    for (int turn = -1; turn < count && count > 0; turn++) {
        cl_event event = NULL;
        cl_int error = clEnqueueCopyBuffer(device->timed_queue, pair[0], pair[1], 0, 0, bytes, 0,
                                           NULL, &event);
        opc_cl_status status = opc_cl_check(error, "clEnqueueCopyBuffer", trouble);
        OPC_CL_TRY(total_time(device, status, &event, 1, seconds + opc_max(turn, 0), trouble));
    }
    return OPC_CL_DONE;
}

opc_cl_status opc_cl_time_copy(opc_cl_device *device, size_t *bytes, double *seconds, int count,
                               opc_cl_trouble *trouble)
{
    const opc_limits *limits = &device->limits;
    *bytes = (size_t)opc_min((int64_t)*bytes,
                             opc_min((int64_t)limits->largest_buffer, (int64_t)limits->memory / 4));
    OPC_CL_TRY(start_timing(device, trouble));
    opc_cl_release_buffers(device);
    cl_mem pair[2] = {0};
    opc_cl_status status = time_copies(device, pair, *bytes, seconds, count, trouble);
    for (int i = 0; i < 2 && pair[i]; i++)
        clReleaseMemObject(pair[i]);
    return status;
}
