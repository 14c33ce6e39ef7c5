#include "conformance/plan/guards.h"

#include <stdlib.h>

#include "ref/core/poison.h"

static int guard_poison(const opc_buffer *buffer)
{
    return (buffer->access == OPC_WRITTEN ? opc_output_poison : opc_input_poison)(buffer->type);
}

opc_status opc_buffer_initial(const opc_plan *plan, const opc_buffer *buffer, size_t guard,
                              const opc_inputs *inputs, const opc_result *result, uint8_t *bytes)
{
    uint8_t *data = bytes + guard;
    size_t size = opc_buffer_bytes(buffer);
    memset(bytes, guard_poison(buffer), guard);
    memset(data + size, guard_poison(buffer), guard);
    if (!size)
        return OPC_OK;
    if (buffer->access == OPC_WRITTEN && !buffer->contents)
        return opc_initial_output(result, data);
    if (buffer->contents)
        memcpy(data, buffer->contents, size);
    else if (buffer->fill)
        buffer->fill(plan, buffer, inputs, data);
    else
        memset(data, guard_poison(buffer), size);
    return OPC_OK;
}

/* The region starts with its serial number. Returns its size. */
static size_t place_together(opc_guarded *m)
{
    const opc_plan *plan = m->plan;
    int64_t alignment = opc_max(256, (int64_t)plan->limits->alignment);
    size_t end = (size_t)alignment, guard = opc_guard_bytes(plan->limits);
    for (int i = 0; i < plan->buffer_count; i++) {
        size_t bytes = opc_buffer_bytes(&plan->buffer[i]), begin = end;
        if (bytes)
            end += (size_t)opc_round_up((int64_t)bytes, alignment) + 2 * guard;
        m->place[i] = (opc_place){0, begin, bytes ? begin + guard : begin, end};
    }
    return end;
}

/* OpenCL leaves it undefined to write a buffer while one of its sub-buffers is in use. */
static bool mixes_memory_and_sub_buffers(const opc_plan *plan)
{
    unsigned kinds = 0;
    for (int i = 0; i < plan->launch_count; i++)
        for (int j = 0; j < plan->launch[i].argument_count; j++)
            kinds |= 1u << plan->launch[i].argument[j].kind;
    return kinds >> OPC_ARG_MEMORY & kinds >> OPC_ARG_SUB_BUFFER & 1;
}

void opc_guarded_lay_out(opc_guarded *m, const opc_plan *plan, const opc_inputs *inputs,
                         const opc_result *result)
{
    const opc_limits *limits = plan->limits;
    free(m->gathered);
    *m = (opc_guarded){plan, inputs, result, .regions = 1, .sent = m->sent, .serial = m->serial};
    m->bytes[0] = place_together(m);
    m->shared = m->bytes[0] <= opc_shared_bytes(limits) && plan->transfer == OPC_COPIED &&
                !limits->checks_bounds && !mixes_memory_and_sub_buffers(plan);
    if (m->shared)
        return;
    m->regions = plan->buffer_count;
    size_t guard = limits->checks_bounds ? 0 : opc_guard_bytes(limits);
    for (int i = 0; i < plan->buffer_count; i++) {
        m->place[i] = (opc_place){i, 0, guard, opc_buffer_bytes(&plan->buffer[i]) + 2 * guard};
        m->bytes[i] = m->place[i].end ? m->place[i].end : 1;
    }
}

static opc_status fill_place(const opc_guarded *m, int i, uint8_t *region)
{
    const opc_buffer *buffer = &m->plan->buffer[i];
    const opc_place *place = &m->place[i];
    size_t guard = place->start - place->begin,
           end = place->start + opc_buffer_bytes(buffer) + guard;
    memset(region + end, guard_poison(buffer), place->end - end);
    return opc_buffer_initial(m->plan, buffer, guard, m->inputs, m->result, region + place->begin);
}

opc_status opc_guarded_fill(opc_guarded *m, int region, void *data)
{
    if (!m->shared)
        return fill_place(m, region, data);
    if (!m->sent && !(m->sent = calloc(OPC_SHARED_BYTES, 1)))
        return opc_no_memory();
    for (int i = 0; i < m->plan->buffer_count; i++)
        OPC_TRY(fill_place(m, i, m->sent));
    /*
     * No earlier answer can pass for this one: a lost write shows in the serial number, and a lost
     * read leaves an output that was never written.
     */
    m->serial++;
    memset(m->sent, 0, m->place[0].begin);
    memcpy(m->sent, &m->serial, sizeof m->serial);
    memcpy(data, m->sent, m->bytes[0]);
    return OPC_OK;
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
    int64_t stray = find_stray(data - before, before, guard_poison(buffer));
    if (stray >= 0)
        opc_verdict_add(verdict, OPC_OUT_OF_BOUNDS,
                        "the guard was written %zu bytes before the start of %s",
                        before - (size_t)stray, buffer->name);
    stray = find_stray(data + bytes, place->end - place->start - bytes, guard_poison(buffer));
    if (stray >= 0)
        opc_verdict_add(verdict, OPC_OUT_OF_BOUNDS,
                        "the guard was written %zu bytes after the end of %s", (size_t)stray,
                        buffer->name);
}

static opc_status inspect_buffer(opc_guarded *m, int i, const uint8_t *region)
{
    const opc_buffer *buffer = &m->plan->buffer[i];
    const void *initial = NULL;
    void *refilled = NULL;
    if (buffer->access == OPC_READ && buffer->elements) {
        initial = m->shared ? m->sent + m->place[i].start : opc_buffer_as_given(buffer, m->inputs);
        if (!initial) {
            initial = refilled = opc_alloc(opc_buffer_bytes(buffer));
            if (!refilled)
                return opc_no_memory();
            buffer->fill(m->plan, buffer, m->inputs, refilled);
        }
    }
    judge_place(buffer, &m->place[i], region, initial, &m->verdict);
    free(refilled);
    return OPC_OK;
}

/* Keeps the worst of the faults that were found outside the output. */
static opc_status judge_output(opc_guarded *m, uint8_t *region)
{
    const opc_tensor *dst = &m->result->c.dst;
    opc_verdict outside = m->verdict;
    void *packed = m->dense = region + m->place[OPC_BUFFER_DST].start;
    if (!opc_is_dense(dst)) {
        m->dense = m->gathered = opc_alloc(opc_bytes(dst));
        if (!m->dense)
            return opc_no_memory();
        opc_gather(dst, packed, m->dense);
    }
    OPC_TRY(opc_judge_packed(m->result, packed, m->dense, &m->verdict));
    if (outside.fault)
        opc_verdict_add(&m->verdict, outside.fault, "%s", outside.note);
    return OPC_OK;
}

opc_status opc_guarded_inspect(opc_guarded *m, int region, void *data)
{
    if (m->shared && memcmp(data, m->sent, m->place[0].begin) != 0)
        opc_verdict_add(&m->verdict, OPC_INPUT_CHANGED,
                        "the memory that was read back is not that which was sent");
    for (int i = 0; i < m->plan->buffer_count; i++)
        if (m->place[i].region == region)
            OPC_TRY(inspect_buffer(m, i, data));
    return region ? OPC_OK : judge_output(m, data);
}

void opc_guarded_release(opc_guarded *m)
{
    free(m->sent);
    free(m->gathered);
    *m = (opc_guarded){0};
}
