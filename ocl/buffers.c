/*
 * A task's buffers on the device, between guards. Small tasks share the arena. A large one gets a
 * buffer for each tensor and maps it, so that a device in host memory holds the only packed copy.
 */
#include <stdlib.h>

#include "ocl/device.h"
#include "ref/core/poison.h"

#define ARENA_BYTES (4 << 20)
#define ALIGNMENT 256

int opc_guard_poison(const opc_buffer *buffer)
{
    return (buffer->access == OPC_WRITTEN ? opc_output_poison : opc_input_poison)(buffer->type);
}

opc_status opc_buffer_initial(const opc_plan *plan, const opc_buffer *buffer,
                              const opc_inputs *inputs, const opc_result *result, void *data)
{
    if (buffer->access == OPC_WRITTEN)
        return opc_initial_output(result, data);
    if (buffer->access == OPC_SCRATCH)
        memset(data, opc_guard_poison(buffer), opc_buffer_bytes(buffer));
    else
        buffer->fill(plan, buffer, inputs, data);
    return OPC_OK;
}

static opc_cl_status fill_place(const opc_plan *plan, const opc_buffer *buffer,
                                const opc_place *place, const opc_inputs *inputs,
                                const opc_result *result, uint8_t *memory, opc_cl_trouble *trouble)
{
    size_t after = place->start + opc_buffer_bytes(buffer);
    memset(memory + place->begin, opc_guard_poison(buffer), place->start - place->begin);
    memset(memory + after, opc_guard_poison(buffer), place->end - after);
    if (opc_buffer_initial(plan, buffer, inputs, result, memory + place->start) != OPC_OK)
        return opc_cl_no_memory(trouble);
    return OPC_CL_DONE;
}

/* Returns the bytes that they take. The arena starts with its serial number. */
static size_t place_in_arena(opc_cl_device *device, const opc_plan *plan)
{
    size_t end = ALIGNMENT;
    for (int i = 0; i < plan->buffer_count; i++) {
        size_t bytes = opc_buffer_bytes(&plan->buffer[i]), begin = end;
        if (bytes)
            end += (size_t)opc_round_up((int64_t)bytes, ALIGNMENT) + 2 * OPC_GUARD;
        device->place[i] = (opc_place){NULL, begin, bytes ? begin + OPC_GUARD : begin, end};
    }
    return end;
}

static opc_cl_status make_arena(opc_cl_device *device, opc_cl_trouble *trouble)
{
    opc_arena *arena = &device->arena;
    if (!arena->sent)
        arena->sent = calloc(ARENA_BYTES, 1);
    if (!arena->received)
        arena->received = opc_alloc(ARENA_BYTES);
    if (!arena->sent || !arena->received)
        return opc_cl_no_memory(trouble);
    cl_int error = CL_SUCCESS;
    if (!arena->memory)
        arena->memory =
            clCreateBuffer(device->context, CL_MEM_READ_WRITE, ARENA_BYTES, NULL, &error);
    return opc_cl_check(error, "clCreateBuffer", trouble);
}

static opc_cl_status send_arena(opc_cl_device *device, const opc_plan *plan, size_t bytes,
                                const opc_inputs *inputs, const opc_result *result,
                                opc_cl_trouble *trouble)
{
    opc_arena *arena = &device->arena;
    OPC_CL_TRY(make_arena(device, trouble));
    for (int i = 0; i < plan->buffer_count; i++) {
        device->place[i].memory = arena->memory;
        if (plan->buffer[i].elements)
            OPC_CL_TRY(fill_place(plan, &plan->buffer[i], &device->place[i], inputs, result,
                                  arena->sent, trouble));
    }
    /* No earlier answer can pass for this one: a lost write shows in the serial number, and a lost
     * read leaves an output that was never written. */
    arena->serial++;
    memcpy(arena->sent, &arena->serial, sizeof arena->serial);
    memcpy(arena->received, arena->sent, bytes);
    OPC_CL_CALL(clEnqueueWriteBuffer, device->queue, arena->memory, CL_FALSE, 0, bytes, arena->sent,
                0, NULL, NULL);
    return OPC_CL_DONE;
}

static opc_cl_status map(const opc_cl_device *device, const opc_place *place, cl_map_flags flags,
                         void **memory, opc_cl_trouble *trouble)
{
    cl_int error;
    *memory = clEnqueueMapBuffer(device->queue, place->memory, CL_TRUE, flags, 0, place->end, 0,
                                 NULL, NULL, &error);
    return opc_cl_check(error, "clEnqueueMapBuffer", trouble);
}

static opc_cl_status send_alone(opc_cl_device *device, const opc_plan *plan, int i,
                                const opc_inputs *inputs, const opc_result *result,
                                opc_cl_trouble *trouble)
{
    const opc_buffer *buffer = &plan->buffer[i];
    opc_place *place = &device->place[i];
    size_t guard = device->checks_bounds ? 0 : OPC_GUARD, bytes = opc_buffer_bytes(buffer);
    cl_int error;
    *place = (opc_place){.start = guard, .end = (bytes ? bytes : 1) + 2 * guard};
    place->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, place->end, NULL, &error);
    OPC_CL_TRY(opc_cl_check(error, "clCreateBuffer", trouble));
    if (!bytes)
        return OPC_CL_DONE;
    void *memory;
    OPC_CL_TRY(map(device, place, CL_MAP_WRITE_INVALIDATE_REGION, &memory, trouble));
    opc_cl_status status = fill_place(plan, buffer, place, inputs, result, memory, trouble);
    OPC_CL_CALL(clEnqueueUnmapMemObject, device->queue, place->memory, memory, 0, NULL, NULL);
    return status;
}

opc_cl_status opc_cl_send(opc_cl_device *device, const opc_plan *plan, const opc_inputs *inputs,
                          const opc_result *result, opc_cl_trouble *trouble)
{
    opc_cl_release_buffers(device);
    size_t bytes = place_in_arena(device, plan);
    device->in_arena = bytes <= ARENA_BYTES && device->limits.largest_buffer >= ARENA_BYTES &&
                       !device->checks_bounds;
    if (device->in_arena)
        return send_arena(device, plan, bytes, inputs, result, trouble);
    for (int i = 0; i < plan->buffer_count; i++)
        OPC_CL_TRY(send_alone(device, plan, i, inputs, result, trouble));
    return OPC_CL_DONE;
}

/* The first byte that is not `poison`, or -1. */
static int64_t find_stray(const uint8_t *guard, size_t bytes, int poison)
{
    if (!bytes || (guard[0] == poison && !memcmp(guard, guard + 1, bytes - 1)))
        return -1;
    int64_t i = 0;
    while (guard[i] == poison)
        i++;
    return i;
}

/* `initial` is the data that the buffer must still hold, or NULL if kernels write it. */
static void judge_place(const opc_buffer *buffer, const opc_place *place, const uint8_t *memory,
                        const uint8_t *initial, opc_verdict *verdict)
{
    const uint8_t *data = memory + place->start;
    size_t bytes = opc_buffer_bytes(buffer), before = place->start - place->begin;
    if (initial && memcmp(data, initial, bytes) != 0) {
        size_t i = 0;
        while (data[i] == initial[i])
            i++;
        opc_verdict_add(verdict, OPC_INPUT_CHANGED, "%s changed at buffer position %zu",
                        buffer->name, i / opc_size_of(buffer->type));
    }
    int64_t stray = find_stray(data - before, before, opc_guard_poison(buffer));
    if (stray >= 0)
        opc_verdict_add(verdict, OPC_OUT_OF_BOUNDS,
                        "the guard was written %zu bytes before the start of %s",
                        before - (size_t)stray, buffer->name);
    stray = find_stray(data + bytes, place->end - place->start - bytes, opc_guard_poison(buffer));
    if (stray >= 0)
        opc_verdict_add(verdict, OPC_OUT_OF_BOUNDS,
                        "the guard was written %zu bytes after the end of %s", (size_t)stray,
                        buffer->name);
}

static opc_cl_status judge_output(opc_cl_device *device, const opc_result *result, uint8_t *memory,
                                  opc_cl_output *output, opc_cl_trouble *trouble)
{
    const opc_tensor *dst = &result->c.dst;
    void *packed = output->dense = memory + device->place[OPC_BUFFER_DST].start;
    if (!opc_is_dense(dst)) {
        output->dense = device->gathered_output = opc_alloc(opc_bytes(dst));
        if (!output->dense)
            return opc_cl_no_memory(trouble);
        opc_gather(dst, packed, output->dense);
    }
    if (opc_judge_packed(result, packed, output->dense, &output->verdict) != OPC_OK)
        return opc_cl_no_memory(trouble);
    return OPC_CL_DONE;
}

static opc_cl_status receive_arena(opc_cl_device *device, const opc_plan *plan,
                                   const opc_result *result, opc_cl_output *output,
                                   opc_cl_trouble *trouble)
{
    const opc_arena *arena = &device->arena;
    OPC_CL_CALL(clEnqueueReadBuffer, device->queue, arena->memory, CL_TRUE, 0,
                device->place[plan->buffer_count - 1].end, arena->received, 0, NULL, NULL);
    OPC_CL_TRY(judge_output(device, result, arena->received, output, trouble));
    if (memcmp(arena->received, arena->sent, ALIGNMENT) != 0)
        opc_verdict_add(&output->verdict, OPC_INPUT_CHANGED,
                        "the memory that was read back is not that which was sent");
    for (int i = 0; i < plan->buffer_count; i++) {
        const opc_buffer *buffer = &plan->buffer[i];
        const opc_place *place = &device->place[i];
        judge_place(buffer, place, arena->received,
                    buffer->access == OPC_READ ? arena->sent + place->start : NULL,
                    &output->verdict);
    }
    return OPC_CL_DONE;
}

static opc_cl_status receive_alone(opc_cl_device *device, const opc_plan *plan, int i,
                                   const opc_inputs *inputs, opc_verdict *verdict,
                                   opc_cl_trouble *trouble)
{
    const opc_buffer *buffer = &plan->buffer[i];
    const opc_place *place = &device->place[i];
    const void *initial = opc_buffer_as_given(plan, buffer, inputs);
    void *refilled = NULL, *memory;
    if (!initial && buffer->access == OPC_READ) {
        initial = refilled = opc_alloc(opc_buffer_bytes(buffer));
        if (!refilled)
            return opc_cl_no_memory(trouble);
        buffer->fill(plan, buffer, inputs, refilled);
    }
    opc_cl_status status = map(device, place, CL_MAP_READ, &memory, trouble);
    if (status == OPC_CL_DONE)
        judge_place(buffer, place, memory, initial, verdict);
    free(refilled);
    OPC_CL_TRY(status);
    OPC_CL_CALL(clEnqueueUnmapMemObject, device->queue, place->memory, memory, 0, NULL, NULL);
    return OPC_CL_DONE;
}

static void release_place(opc_place *place)
{
    if (place->memory)
        clReleaseMemObject(place->memory);
    place->memory = NULL;
}

opc_cl_status opc_cl_receive(opc_cl_device *device, const opc_plan *plan, const opc_inputs *inputs,
                             const opc_result *result, opc_cl_output *output,
                             opc_cl_trouble *trouble)
{
    if (device->in_arena)
        return receive_arena(device, plan, result, output, trouble);

    /* The inputs go first, so that their memory is free again before the output is gathered. */
    opc_verdict inputs_verdict = {0};
    for (int i = 0; i < plan->buffer_count; i++) {
        if (i == OPC_BUFFER_DST)
            continue;
        if (plan->buffer[i].elements)
            OPC_CL_TRY(receive_alone(device, plan, i, inputs, &inputs_verdict, trouble));
        release_place(&device->place[i]);
    }
    const opc_place *dst = &device->place[OPC_BUFFER_DST];
    OPC_CL_TRY(map(device, dst, CL_MAP_READ, &device->mapped_output, trouble));
    OPC_CL_TRY(judge_output(device, result, device->mapped_output, output, trouble));
    judge_place(&plan->buffer[OPC_BUFFER_DST], dst, device->mapped_output, NULL, &output->verdict);
    if (inputs_verdict.fault)
        opc_verdict_add(&output->verdict, inputs_verdict.fault, "%s", inputs_verdict.note);
    return OPC_CL_DONE;
}

void opc_cl_release_buffers(opc_cl_device *device)
{
    if (device->mapped_output) {
        clEnqueueUnmapMemObject(device->queue, device->place[OPC_BUFFER_DST].memory,
                                device->mapped_output, 0, NULL, NULL);
        clFinish(device->queue);
    }
    for (int i = 0; i < OPC_MAX_BUFFERS && !device->in_arena; i++)
        release_place(&device->place[i]);
    memset(device->place, 0, sizeof device->place);
    free(device->gathered_output);
    device->mapped_output = device->gathered_output = NULL;
}
