/*
 * The limits of mobile and embedded GPUs, on top of a real driver. Each is both declared and
 * enforced, as the hardware would: by an error from the call that passes it.
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "evidence/mutants/fault_layer.h"

enum { GROUP, KERNEL_GROUP, LOCAL, MEMORY, CONSTANTS, WATCHDOG, FLUSH, NO_COMPILER, LIMITS };

static char *const names[] = {"group",    "kernel_group", "local",       "memory", "constants",
                              "watchdog", "flush",        "no_compiler", NULL};

#define CONSTANT_BYTES 1024 /* with `constants` */

static double limit[LIMITS]; /* 0 where the real driver's stands */
static cl_icd_dispatch real;

static void lower(size_t *value, double most)
{
    if (most > 0 && (double)*value > most)
        *value = (size_t)most;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *needed)
{
    cl_int status = real.clGetDeviceInfo(device, name, size, value, needed);
    if (status != CL_SUCCESS || !value)
        return status;
    switch (name) {
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        for (int i = 0; i < 3; i++)
            lower((size_t *)value + i, limit[GROUP]);
        break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: lower(value, limit[GROUP]); break;
    case CL_DEVICE_LOCAL_MEM_SIZE: lower(value, limit[LOCAL]); break;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: lower(value, limit[MEMORY]); break;
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        lower(value, limit[CONSTANTS] > 0 ? CONSTANT_BYTES : 0);
        break;
    case CL_DEVICE_MAX_CONSTANT_ARGS:
        if (limit[CONSTANTS] > 0)
            *(cl_uint *)value = (cl_uint)limit[CONSTANTS];
        break;
    case CL_DEVICE_TYPE:
        if (limit[WATCHDOG] > 0)
            *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
        break;
    case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV: *(cl_bool *)value |= limit[WATCHDOG] > 0; break;
    case CL_DEVICE_SINGLE_FP_CONFIG:
        if (limit[FLUSH] > 0)
            *(cl_device_fp_config *)value &= ~(cl_device_fp_config)CL_FP_DENORM;
        break;
    case CL_DEVICE_COMPILER_AVAILABLE: *(cl_bool *)value &= limit[NO_COMPILER] == 0; break;
    default: break;
    }
    return status;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                              size_t size, void *value, size_t *needed)
{
    cl_int status = real.clGetKernelWorkGroupInfo(kernel, device, name, size, value, needed);
    if (status == CL_SUCCESS && value && name == CL_KERNEL_WORK_GROUP_SIZE) {
        lower(value, limit[GROUP]);
        lower(value, limit[KERNEL_GROUP]);
    }
    return status;
}

/* Counts the tables that start a line, at 4 bytes an element. */
static bool has_too_many_constants(cl_program program)
{
    char *source = source_of(&real, program);
    long tables = 0, bytes = 0;
    for (const char *at = source; (at = strstr(at, "\nconstant ")); at++) {
        const char *size = strpbrk(at, "[;");
        if (size && *size == '[') {
            tables++;
            bytes += 4 * strtol(size + 1, NULL, 10);
        }
    }
    free(source);
    return (double)tables > limit[CONSTANTS] || bytes > CONSTANT_BYTES;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                            void *data)
{
    if (limit[NO_COMPILER] > 0)
        return CL_COMPILER_NOT_AVAILABLE;
    if (limit[CONSTANTS] > 0 && has_too_many_constants(program))
        return CL_OUT_OF_RESOURCES;
    char all[16384];
    snprintf(all, sizeof all, "%s%s", options ? options : "",
             limit[FLUSH] > 0 ? " -cl-denorms-are-zero" : "");
    return real.clBuildProgram(program, count, devices, all, notify, data);
}

/* The bytes that other processes have locked from `start`, up to `end`. */
static off_t locked_between(int file, off_t start, off_t end) /* NOLINT(misc-no-recursion) */
{
    struct flock found = {F_WRLCK, SEEK_SET, start, end - start, 0};
    if (start >= end || fcntl(file, F_GETLK, &found) || found.l_type == F_UNLCK)
        return 0;
    return found.l_len + locked_between(file, start, found.l_start) +
           locked_between(file, found.l_start + found.l_len, end);
}

/*
 * Adds to this process's share of the device's memory, and says whether all shares still fit. A
 * share is a lock of that length on a file of the parent's, so it ends with its process.
 */
static bool take_memory(off_t bytes)
{
    static int file = -1;
    static off_t mine;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/comm", getppid());
    if (file < 0 && (file = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        err(1, "fault layer: %s", path);
    off_t start = (off_t)getpid() << 40;
    mine += bytes;
    fcntl(file, F_SETLK, &(struct flock){F_RDLCK, SEEK_SET, start, mine + 1, 0});
    fcntl(file, F_SETLK, &(struct flock){F_UNLCK, SEEK_SET, start + mine + 1, 0, 0});
    return (double)(mine + locked_between(file, 0, INT64_MAX)) <= limit[MEMORY];
}

/* Sub-buffers and 1D-buffer images take none of their own. */
static off_t own_bytes(cl_mem memory)
{
    size_t bytes = 0;
    cl_mem parent = NULL;
    real.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    real.clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    return parent ? 0 : (off_t)bytes;
}

static cl_int release_memory(cl_mem memory)
{
    take_memory(-own_bytes(memory));
    return real.clReleaseMemObject(memory);
}

static cl_mem counted(cl_mem memory, cl_int *error)
{
    if (!memory || take_memory(own_bytes(memory)))
        return memory;
    release_memory(memory);
    if (error)
        *error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *error)
{
    return counted(real.clCreateBuffer(context, flags, bytes, host, error), error);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *error)
{
    return counted(real.clCreateImage(context, flags, format, shape, host, error), error);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *error)
{
    return real.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE,
                                     error);
}

/* A busy host stretches the launch's own time, and compiling adds to the processor's: the less
 * counts. */
static bool took_too_long(cl_event event, clock_t before)
{
    cl_ulong start = 0, end = 0;
    real.clWaitForEvents(1, &event);
    real.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    real.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return 1e-9 * (double)(end - start) > limit[WATCHDOG] &&
           (double)(clock() - before) / CLOCKS_PER_SEC > limit[WATCHDOG];
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *wait, cl_event *event)
{
    size_t group = 1, allowed = SIZE_MAX;
    cl_ulong local_bytes = 0;
    for (cl_uint i = 0; local && i < dimensions; i++)
        group *= local[i];
    get_kernel_info(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, NULL);
    get_kernel_info(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
    if (group > allowed)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (limit[LOCAL] > 0 && (double)local_bytes > limit[LOCAL])
        return CL_OUT_OF_RESOURCES;
    clock_t before = clock();
    cl_int status = real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                waits, wait, event);
    if (status == CL_SUCCESS && limit[WATCHDOG] > 0 && event && took_too_long(*event, before))
        errx(1, "fault layer: the watchdog has reset the device");
    return status;
}

void simulate_small_gpu(cl_icd_dispatch *table)
{
    const char *wanted = getenv("OPCERT_SIMULATE");
    if (!wanted || !*wanted)
        return;
    for (char *rest = strdupa(wanted), *value; *rest;) {
        int which = getsubopt(&rest, names, &value);
        if (which < 0)
            errx(1, "fault layer: there is no limit '%s'", value);
        limit[which] = value ? strtod(value, NULL) : 1;
    }
    memcpy(&real, table, TABLE_BYTES);
    table->clGetDeviceInfo = get_device_info;
    table->clGetKernelWorkGroupInfo = get_kernel_info;
    table->clBuildProgram = build_program;
    table->clEnqueueNDRangeKernel = launch;
    if (limit[WATCHDOG] > 0)
        table->clCreateCommandQueue = create_queue;
    if (limit[MEMORY] > 0) {
        table->clCreateBuffer = create_buffer;
        table->clCreateImage = create_image;
        table->clReleaseMemObject = release_memory;
    }
}
