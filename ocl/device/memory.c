/*
 * A plan's regions on the device, and the arguments that point into them. A shared region is
 * written and read. Others are mapped, so that a device in host memory holds the only packed copy.
 */
#include <stdlib.h>

#include "ocl/device/device.h"

static opc_run_status make_buffer(const opc_cl_device *device, size_t bytes, void *host,
                                  cl_mem *memory, opc_run_error *error)
{
    cl_int code = CL_SUCCESS;
    if (!*memory)
        *memory =
            clCreateBuffer(device->context, CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0),
                           bytes, host, &code);
    return opc_cl_check(code, "clCreateBuffer", error);
}

static opc_run_status map(const opc_cl_device *device, const opc_guarded *m, int region,
                          cl_map_flags flags, void **data, opc_run_error *error)
{
    cl_int code;
    *data = clEnqueueMapBuffer(device->queue, device->region[region], CL_TRUE, flags, 0,
                               m->bytes[region], 0, NULL, NULL, &code);
    return opc_cl_check(code, "clEnqueueMapBuffer", error);
}

/* Fills or inspects a region that is not shared. */
static opc_run_status visit(const opc_cl_device *device, opc_guarded *m, int region, bool filling,
                            opc_run_error *error)
{
    void *data;
    OPC_RUN_TRY(map(device, m, region, filling ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ,
                    &data, error));
    opc_status status = (filling ? opc_guarded_fill : opc_guarded_inspect)(m, region, data);
    OPC_CL_CALL(clEnqueueUnmapMemObject, device->queue, device->region[region], data, 0, NULL,
                NULL);
    return opc_run_check(status, error);
}

opc_run_status opc_cl_send(opc_cl_device *device, opc_guarded *m, opc_run_error *error)
{
    opc_cl_release_memory(device);
    for (int i = 0; i < m->regions && !m->shared; i++) {
        if (m->plan->transfer == OPC_HOST_MEMORY &&
            posix_memalign(&device->host[i], 4096, m->bytes[i]))
            return opc_run_check(OPC_NO_MEMORY, error);
        OPC_RUN_TRY(make_buffer(device, m->bytes[i], device->host[i], &device->region[i], error));
        OPC_RUN_TRY(visit(device, m, i, true, error));
    }
    if (!m->shared)
        return OPC_RAN;
    if (!device->staging && !(device->staging = opc_alloc(OPC_SHARED_BYTES)))
        return opc_run_check(OPC_NO_MEMORY, error);
    OPC_RUN_TRY(
        make_buffer(device, opc_shared_bytes(&device->base.limits), NULL, &device->shared, error));
    OPC_RUN_TRY(opc_run_check(opc_guarded_fill(m, 0, device->staging), error));
    OPC_CL_CALL(clEnqueueWriteBuffer, device->queue, device->shared, CL_FALSE, 0, m->bytes[0],
                device->staging, 0, NULL, NULL);
    return OPC_RAN;
}

static cl_mem memory_of(const opc_cl_device *device, const opc_guarded *m, int buffer)
{
    return m->shared ? device->shared : device->region[buffer];
}

/* A buffer that the case does not use stays NULL. */
static opc_run_status make_sub_buffer(opc_cl_device *device, const opc_guarded *m, int buffer,
                                      opc_run_error *error)
{
    cl_buffer_region part = {m->place[buffer].start, opc_buffer_bytes(&m->plan->buffer[buffer])};
    cl_int code = CL_SUCCESS;
    if (!device->sub_buffer[buffer] && part.size)
        device->sub_buffer[buffer] = clCreateSubBuffer(memory_of(device, m, buffer), 0,
                                                       CL_BUFFER_CREATE_TYPE_REGION, &part, &code);
    return opc_cl_check(code, "clCreateSubBuffer", error);
}

static opc_run_status make_image(opc_cl_device *device, const opc_guarded *m, const opc_argument *a,
                                 opc_run_error *error)
{
    static const cl_channel_type types[OPC_TYPES] = {
        [OPC_F32] = CL_FLOAT,        [OPC_F16] = CL_HALF_FLOAT, [OPC_BF16] = CL_UNSIGNED_INT16,
        [OPC_S32] = CL_SIGNED_INT32, [OPC_S8] = CL_SIGNED_INT8, [OPC_U8] = CL_UNSIGNED_INT8};
    cl_mem *image = &device->image[a->buffer];
    if (*image)
        return OPC_RAN;
    bool flat = a->kind == OPC_ARG_IMAGE_BUFFER;
    size_t size[3] = {1, 1, 1};
    opc_image_size(m->plan, a, size);
    cl_mem whole = memory_of(device, m, a->buffer), *own = &device->image_buffer[a->buffer];
    size_t start = m->place[a->buffer].start, bytes = opc_buffer_bytes(&m->plan->buffer[a->buffer]);
    if (flat) { /* PoCL makes no image over a sub-buffer */
        OPC_RUN_TRY(make_buffer(device, bytes, NULL, own, error));
        OPC_CL_CALL(clEnqueueCopyBuffer, device->queue, whole, *own, start, 0, bytes, 0, NULL,
                    NULL);
    }
    cl_image_format format = {a->channels == 4   ? CL_RGBA
                              : a->channels == 2 ? CL_RG
                                                 : CL_R,
                              types[m->plan->buffer[a->buffer].type]};
    cl_image_desc shape = {.image_type =
                               flat ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE2D,
                           .image_width = size[0],
                           .image_height = flat ? 0 : size[1],
                           .buffer = flat ? *own : NULL};
    cl_int code;
    *image = clCreateImage(device->context, CL_MEM_READ_ONLY, &format, &shape, NULL, &code);
    OPC_RUN_TRY(opc_cl_check(code, "clCreateImage", error));
    if (!flat)
        OPC_CL_CALL(clEnqueueCopyBufferToImage, device->queue, whole, *image, start, (size_t[3]){0},
                    size, 0, NULL, NULL);
    OPC_CL_CALL(clFinish, device->queue); /* a timed launch is in another queue */
    return OPC_RAN;
}

static opc_run_status set_argument(opc_cl_device *device, const opc_guarded *m,
                                   const opc_argument *a, cl_kernel kernel, cl_uint index,
                                   opc_run_error *error)
{
    cl_mem memory = NULL;
    cl_ulong start = m->place[a->buffer].start;
    cl_uint short_start = (cl_uint)start;
    const void *value = &memory;
    switch (a->kind) {
    case OPC_ARG_MEMORY: memory = memory_of(device, m, a->buffer); break;
    case OPC_ARG_START: value = a->bytes == sizeof start ? (void *)&start : &short_start; break;
    case OPC_ARG_SUB_BUFFER:
        OPC_RUN_TRY(make_sub_buffer(device, m, a->buffer, error));
        memory = device->sub_buffer[a->buffer];
        break;
    case OPC_ARG_IMAGE_BUFFER:
    case OPC_ARG_IMAGE_2D:
        OPC_RUN_TRY(make_image(device, m, a, error));
        memory = device->image[a->buffer];
        break;
    case OPC_ARG_LOCAL: value = NULL; break;
    case OPC_ARG_VALUE: value = a->value;
    }
    OPC_CL_CALL(clSetKernelArg, kernel, index, value == &memory ? sizeof(cl_mem) : a->bytes, value);
    return OPC_RAN;
}

opc_run_status opc_cl_set_arguments(opc_cl_device *device, const opc_guarded *m,
                                    const opc_launch *launch, cl_kernel kernel,
                                    opc_run_error *error)
{
    for (int i = 0; i < launch->argument_count; i++)
        OPC_RUN_TRY(set_argument(device, m, &launch->argument[i], kernel, (cl_uint)i, error));
    return OPC_RAN;
}

static void release_buffer(opc_cl_device *device, int i)
{
    cl_mem *objects[] = {&device->image[i], &device->image_buffer[i], &device->sub_buffer[i],
                         &device->region[i]};
    for (int j = 0; j < OPC_COUNT(objects); j++) {
        if (*objects[j])
            clReleaseMemObject(*objects[j]);
        *objects[j] = NULL;
    }
    if (device->host[i])
        clFinish(device->queue); /* an unmapping may still write there */
    free(device->host[i]);
    device->host[i] = NULL;
}

opc_run_status opc_cl_receive(opc_cl_device *device, opc_guarded *m, opc_run_error *error)
{
    /* PoCL 7.1 may use freed memory if a buffer is mapped while it has a sub-buffer. */
    for (int i = 0; i < m->plan->buffer_count; i++)
        if (device->sub_buffer[i]) {
            OPC_CL_CALL(clFinish, device->queue);
            clReleaseMemObject(device->sub_buffer[i]);
            device->sub_buffer[i] = NULL;
        }
    for (int i = 1; i < m->regions; i++) {
        OPC_RUN_TRY(visit(device, m, i, false, error));
        release_buffer(device, i);
    }
    if (m->shared)
        OPC_CL_CALL(clEnqueueReadBuffer, device->queue, device->shared, CL_TRUE, 0, m->bytes[0],
                    device->staging, 0, NULL, NULL);
    else
        OPC_RUN_TRY(map(device, m, 0, CL_MAP_READ, &device->mapped_output, error));
    return opc_run_check(
        opc_guarded_inspect(m, 0, m->shared ? device->staging : device->mapped_output), error);
}

void opc_cl_release_memory(opc_cl_device *device)
{
    if (device->mapped_output) {
        clEnqueueUnmapMemObject(device->queue, device->region[0], device->mapped_output, 0, NULL,
                                NULL);
        clFinish(device->queue);
    }
    device->mapped_output = NULL;
    for (int i = 0; i < OPC_MAX_BUFFERS; i++)
        release_buffer(device, i);
}
