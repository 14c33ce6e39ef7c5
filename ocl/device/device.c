/* Finds, opens and closes OpenCL devices. */
#include "ocl/device/device.h"

#include <stdlib.h>

/* A loader without platforms, and a platform without devices, both answer with an error. */
static cl_device_id find_device(int index)
{
    cl_platform_id platforms[64];
    cl_uint platform_count = 0;
    clGetPlatformIDs(OPC_COUNT(platforms), platforms, &platform_count);
    for (int i = 0; i < opc_min(platform_count, OPC_COUNT(platforms)) && index >= 0; i++) {
        cl_device_id ids[256];
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, OPC_COUNT(ids), ids, &found) !=
            CL_SUCCESS)
            continue;
        int count = (int)opc_min(found, OPC_COUNT(ids));
        if (index < count)
            return ids[index];
        index -= count;
    }
    return NULL;
}

static void release_memory(opc_executor *device)
{
    opc_cl_release_memory((opc_cl_device *)device);
}

static void close_device(opc_executor *base)
{
    opc_cl_device *device = (opc_cl_device *)base;
    opc_cl_release_memory(device);
    opc_cl_release_programs(device, true);
    if (device->shared)
        clReleaseMemObject(device->shared);
    if (device->timed_queue)
        clReleaseCommandQueue(device->timed_queue);
    if (device->unordered_queue)
        clReleaseCommandQueue(device->unordered_queue);
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    json_decref(base->description);
    free(device->staging);
    free(device);
}

opc_status opc_opencl_open(int index, opc_executor **out)
{
    *out = NULL;
    cl_device_id id = find_device(index);
    if (!id)
        return OPC_OK;
    opc_cl_device *device = malloc(sizeof *device);
    if (!device)
        return opc_no_memory();
    *device = (opc_cl_device){.base = {.has_built = opc_cl_has_built,
                                       .build = opc_cl_build,
                                       .group_limit = opc_cl_group_limit,
                                       .run = opc_cl_run,
                                       .release = release_memory,
                                       .time = opc_cl_time,
                                       .time_copy = opc_cl_time_copy,
                                       .close = close_device},
                              .id = id};
    opc_status status = opc_cl_describe(device);
    if (status == OPC_OK)
        *out = &device->base;
    else
        close_device(&device->base);
    return status;
}

opc_run_status opc_cl_connect(opc_cl_device *device, opc_run_error *error)
{
    cl_int code = CL_SUCCESS;
    if (!device->context)
        device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    OPC_RUN_TRY(opc_cl_check(code, "clCreateContext", error));
    if (!device->queue)
        device->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    return opc_cl_check(code, "clCreateCommandQueue", error);
}
