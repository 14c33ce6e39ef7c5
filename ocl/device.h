/* The inside of a device, for the files of this folder that call OpenCL. */
#ifndef OPC_DEVICE_H
#define OPC_DEVICE_H

#include <CL/cl.h>

#include "ocl/run.h"
#include "ocl/source.h"

typedef struct opc_program {
    uint64_t key;
    cl_program program;
    cl_kernel kernel[OPC_MAX_LAUNCHES];
    struct opc_program *next;
} opc_program;

/* Small tasks put all their buffers in one, so that a check is one write, its launches and one
 * read. */
typedef struct {
    cl_mem memory;
    uint8_t *sent, *received;
    uint64_t serial;
} opc_arena;

/* Where a plan's buffer lies: guards from `begin` to `start`, and from its data's end to `end`. */
typedef struct {
    cl_mem memory;
    size_t begin, start, end;
} opc_place;

struct opc_cl_device {
    cl_device_id id;
    opc_limits limits;
    opc_model model;
    bool checks_bounds; /* it reports stray accesses itself, so guards would only hide them */
    json_t *description;
    opc_files files;
    char *build_options;

    cl_context context; /* NULL until it is needed */
    cl_command_queue queue, timed_queue;
    opc_program *generic, *specialised;

    opc_arena arena;
    bool in_arena;
    opc_place place[OPC_MAX_BUFFERS];
    void *mapped_output, *gathered_output;
};

/* Returns from the calling function unless `call` is done. */
#define OPC_CL_TRY(call)               \
    do {                               \
        opc_cl_status tried_ = (call); \
        if (tried_ != OPC_CL_DONE)     \
            return tried_;             \
    } while (0)

/* Calls an OpenCL function that returns its error. It needs `trouble` in scope. */
#define OPC_CL_CALL(function, ...) \
    OPC_CL_TRY(opc_cl_check(function(__VA_ARGS__), #function, trouble))

const char *opc_cl_error_name(cl_int error);
opc_cl_status opc_cl_check(cl_int error, const char *function, opc_cl_trouble *trouble);
opc_cl_status opc_cl_no_memory(opc_cl_trouble *trouble);

/* Makes the context and `queue`, once. */
opc_cl_status opc_cl_connect(opc_cl_device *device, opc_cl_trouble *trouble);

/* program.c */
opc_cl_status opc_cl_plan(const opc_cl_device *device, const opc_cl_task *task, opc_plan *plan,
                          opc_cl_trouble *trouble);

/* The caller frees them. */
char *opc_cl_build_options(const opc_cl_device *device, const opc_stage *stage, opc_build build);

/* Finds or builds the program of each stage. */
opc_cl_status opc_cl_programs(opc_cl_device *device, const opc_plan *plan,
                              const opc_program *programs[OPC_MAX_STAGES], opc_cl_trouble *trouble);
void opc_cl_release_programs(opc_program **list);

/* buffers.c */
int opc_guard_poison(const opc_buffer *buffer);

/* A buffer's data as a launch finds it. */
opc_status opc_buffer_initial(const opc_plan *plan, const opc_buffer *buffer,
                              const opc_inputs *inputs, const opc_result *result, void *data);

/* Ends the last task's hold on memory, then sets device->place and sends the buffers. */
opc_cl_status opc_cl_send(opc_cl_device *device, const opc_plan *plan, const opc_inputs *inputs,
                          const opc_result *result, opc_cl_trouble *trouble);

/* Waits for the launches, and judges all that they left. */
opc_cl_status opc_cl_receive(opc_cl_device *device, const opc_plan *plan, const opc_inputs *inputs,
                             const opc_result *result, opc_cl_output *output,
                             opc_cl_trouble *trouble);
void opc_cl_release_buffers(opc_cl_device *device);

#endif
