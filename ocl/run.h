/* Runs a case on an OpenCL device. Only a worker process calls these: drivers crash and hang. */
#ifndef OPC_RUN_H
#define OPC_RUN_H

#include <jansson.h>

#include "ocl/variant.h"
#include "ref/core/judge.h"

typedef struct {
    const char *build_options; /* added to every build, or NULL */
    const char *kernel_dir; /* its files replace the built-in kernels of the same name, or NULL */
} opc_cl_options;

typedef struct opc_cl_device opc_cl_device;

/* Opens device `index` of all that the loader shows. `device` is NULL past the last one. */
opc_status opc_cl_open(int index, const opc_cl_options *options, opc_cl_device **device);
void opc_cl_close(opc_cl_device *device);

/*
 * The device's entry in run.json, valid UTF-8 whatever the driver says: "name", "vendor", "type",
 * "platform", "version", "driver_version", "capabilities", "variants" (the names of those that it
 * can run) and "kernels" (each kernel file's SHA-256). The caller owns it.
 */
json_t *opc_cl_describe(const opc_cl_device *device);

/* What the device's declared floating-point behaviour allows. */
opc_model opc_cl_model(const opc_cl_device *device);

typedef struct {
    const opc_case *c;
    const opc_variant *variant;
    opc_build build;
} opc_cl_task;

typedef enum {
    OPC_CL_DONE,
    OPC_CL_SKIPPED, /* the case does not fit this device */
    OPC_CL_FAILED,  /* a call gave an error, or the program did not build */
} opc_cl_status;

typedef struct {
    char cause[48];    /* if it failed: the error's name, such as "CL_OUT_OF_RESOURCES" */
    char reason[8192]; /* unless it is done: a sentence, then any build log. Any bytes but NUL */
} opc_cl_trouble;

/* Tasks with one key share a program. This builds nothing, and says early if the task is skipped.
 */
opc_cl_status opc_cl_program_key(opc_cl_device *device, const opc_cl_task *task, uint64_t *key,
                                 opc_cl_trouble *trouble);

/* Builds the task's program unless the device has it. Generic ones are kept; others until the next.
 */
opc_cl_status opc_cl_build(opc_cl_device *device, const opc_cl_task *task, opc_cl_trouble *trouble);

typedef struct {
    void *dense;            /* the output, in memory that the device owns until its next run */
    opc_verdict verdict;    /* on the output, its padding, the guards and the inputs */
    const char *sub_groups; /* "intel", "khronos" or "local memory"; NULL if the kernel has none */
} opc_cl_output;

/* Builds if need be, runs the task between guards and judges it. `result` has the device's model.
 */
opc_cl_status opc_cl_run(opc_cl_device *device, const opc_cl_task *task, const opc_inputs *inputs,
                         const opc_result *result, opc_cl_output *output, opc_cl_trouble *trouble);

/* The same, and times `count` launches after a warm-up, by device events. */
opc_cl_status opc_cl_time(opc_cl_device *device, const opc_cl_task *task, const opc_inputs *inputs,
                          const opc_result *result, double *seconds, int count,
                          opc_cl_output *output, opc_cl_trouble *trouble);

/* Times `count` copies of a buffer on the device, after a warm-up. `bytes` may come back smaller.
 */
opc_cl_status opc_cl_time_copy(opc_cl_device *device, size_t *bytes, double *seconds, int count,
                               opc_cl_trouble *trouble);

/*
 * Writes repro.c, the kernel, the data and the expected values into a folder that exists. It builds
 * and launches nothing, so it is safe for a task that crashes the driver.
 */
opc_status opc_cl_write_reproducer(opc_cl_device *device, const opc_cl_task *task,
                                   const opc_inputs *inputs, const opc_result *result,
                                   const char *dir);

#endif
