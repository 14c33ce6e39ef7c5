/* The OpenCL executor, for the files of this folder. */
#ifndef OPC_DEVICE_H
#define OPC_DEVICE_H

#include <CL/cl.h>

#include "conformance/devices/executor.h"

typedef struct opc_cl_program {
    opc_program text; /* a copy */
    cl_program program;
    int kernels;
    cl_kernel kernel[OPC_MAX_LAUNCHES];
    char name[OPC_MAX_LAUNCHES][sizeof((opc_launch *)0)->kernel];
    struct opc_cl_program *next;
} opc_cl_program;

typedef struct {
    opc_executor base;
    cl_device_id id;
    cl_context context; /* NULL until it is needed */
    cl_command_queue queue, timed_queue, unordered_queue;
    double term_seconds; /* what one work-item takes for a term of a sum; 0 until it is measured */
    opc_cl_program *programs;

    cl_mem shared; /* serves every plan whose buffers share a region */
    void *staging; /* the host's side of it */
    cl_mem region[OPC_MAX_BUFFERS];
    void *host[OPC_MAX_BUFFERS]; /* for OPC_HOST_MEMORY */
    void *mapped_output;
    cl_mem sub_buffer[OPC_MAX_BUFFERS], image[OPC_MAX_BUFFERS],
        image_buffer[OPC_MAX_BUFFERS]; /* made when an argument asks */
} opc_cl_device;

/* Calls an OpenCL function that returns its error. It needs `error` in scope. */
#define OPC_CL_CALL(function, ...) \
    OPC_RUN_TRY(opc_cl_check(function(__VA_ARGS__), #function, error))

opc_run_status opc_cl_check(cl_int code, const char *function, opc_run_error *error);

/* For a launch that has ended. One can fail while every call succeeds: only its event says so. */
opc_run_status opc_cl_check_event(cl_event event, opc_run_error *error);

/* describe.c: sets the limits, the model and the description. */
opc_status opc_cl_describe(opc_cl_device *device);

/* device.c: makes the context and `queue`, once. */
opc_run_status opc_cl_connect(opc_cl_device *device, opc_run_error *error);

/* program.c */
bool opc_cl_has_built(opc_executor *device, const opc_program *program);
opc_run_status opc_cl_build(opc_executor *device, const opc_program *program, opc_run_error *error);
opc_run_status opc_cl_kernel(opc_cl_device *device, const opc_plan *plan, const opc_launch *launch,
                             cl_kernel *kernel, opc_run_error *error);
void opc_cl_release_programs(opc_cl_device *device, bool reused_too);

/* memory.c. Sending ends the last plan's hold on memory; receiving waits for the launches. */
opc_run_status opc_cl_send(opc_cl_device *device, opc_guarded *memory, opc_run_error *error);
opc_run_status opc_cl_set_arguments(opc_cl_device *device, const opc_guarded *memory,
                                    const opc_launch *launch, cl_kernel kernel,
                                    opc_run_error *error);
opc_run_status opc_cl_receive(opc_cl_device *device, opc_guarded *memory, opc_run_error *error);
void opc_cl_release_memory(opc_cl_device *device);

/* watchdog.c: keeps launches within limits.launch_seconds. */

/* Declines a plan in which one work-item alone would take longer. */
opc_run_status opc_cl_check_loops(opc_cl_device *device, const opc_plan *plan,
                                  opc_run_error *error);

/* Enqueues a launch after an event that may be NULL, in as many pieces as it needs. */
opc_run_status opc_cl_launch(const opc_cl_device *device, cl_command_queue queue, cl_kernel kernel,
                             const opc_launch *launch, cl_event after, cl_event *last,
                             opc_run_error *error);

/* run.c */
size_t opc_cl_group_limit(opc_executor *device, const opc_plan *plan);
opc_run_status opc_cl_run(opc_executor *device, opc_guarded *memory, opc_run_error *error);
opc_run_status opc_cl_time(opc_executor *device, opc_guarded *memory, opc_timings *timings,
                           opc_run_error *error);
opc_run_status opc_cl_time_copy(opc_executor *device, size_t *bytes, opc_timings *timings,
                                opc_run_error *error);

#endif
