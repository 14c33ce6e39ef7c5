/* The public functions for a case's tensors between guards. */
#include <stdlib.h>

#include "ref/api/api.h"
#include "ref/core/layout.h"
#include "ref/core/poison.h"

/*
 * All tensors lie in one allocation, the output first, and then copies of the inputs. So a write
 * far past the output's guard still lands in memory that is ours.
 */
struct opc_buffers {
    opc_result *result;
    uint8_t *memory;
    size_t start[1 + OPC_MAX_INPUTS + 1]; /* by tensor number + 1; the last is where copies begin */
};

static size_t start_of(const opc_buffers *b, int tensor)
{
    return b->start[tensor + 1];
}

static opc_guarded_buffer buffer_of(const opc_buffers *b, int tensor)
{
    const opc_case *c = &b->result->c;
    const opc_tensor *t = opc_case_tensor(c, tensor);
    size_t start = start_of(b, tensor), bytes = opc_packed_size(t);
    bool is_input = tensor != OPC_DST;
    return (opc_guarded_buffer){
        .name = t->name,
        .type = t->type,
        .data = b->memory + start,
        .bytes = bytes,
        .before = OPC_GUARD_BYTES,
        .after = start_of(b, tensor + 1) - OPC_GUARD_BYTES - start - bytes,
        .poison = (is_input ? opc_input_poison : opc_output_poison)(t->type),
        .initial = is_input ? b->memory + start_of(b, c->inputs) + start - start_of(b, 0) : NULL,
    };
}

static opc_status lay_out(opc_buffers *b, const opc_inputs *inputs)
{
    const opc_case *c = &b->result->c;
    b->start[0] = OPC_GUARD_BYTES;
    for (int tensor = OPC_DST; tensor < c->inputs; tensor++) {
        int64_t bytes = (int64_t)opc_packed_size(opc_case_tensor(c, tensor));
        b->start[tensor + 2] =
            start_of(b, tensor) + (size_t)opc_round_up(bytes, 64) + 2 * (size_t)OPC_GUARD_BYTES;
    }
    if (!(b->memory = opc_alloc(2 * start_of(b, c->inputs) - start_of(b, 0))))
        return opc_no_memory();
    for (int tensor = OPC_DST; tensor < c->inputs; tensor++) {
        opc_guarded_buffer g = buffer_of(b, tensor);
        uint8_t *data = b->memory + start_of(b, tensor);
        memset(data - g.before, g.poison, g.before);
        memset(data + g.bytes, g.poison, g.after);
        if (g.initial) {
            opc_pack_input(&c->input[tensor], inputs->data[tensor], data);
            memcpy((void *)g.initial, data, g.bytes);
        }
    }
    return opc_initial_output(b->result, b->memory + start_of(b, OPC_DST));
}

opc_status opc_buffers_new(const opc_case *c, const void *const *inputs, opc_profile profile,
                           opc_buffers **out)
{
    OPC_DEFAULT_FLOATS;
    if (!c || !out)
        return opc_fail("opc_buffers_new: an argument is NULL");
    opc_buffers *b = *out = calloc(1, sizeof *b);
    if (!b)
        return opc_no_memory();
    opc_inputs dense;
    opc_status status = opc_api_compute(c, inputs, profile, &dense, &b->result);
    if (status == OPC_OK)
        status = lay_out(b, &dense);
    opc_inputs_release(&dense);
    if (status != OPC_OK) {
        opc_buffers_free(b);
        *out = NULL;
    }
    return status;
}

void opc_buffers_free(opc_buffers *buffers)
{
    if (!buffers)
        return;
    opc_result_free(buffers->result);
    free(buffers->memory);
    free(buffers);
}

void *opc_buffers_tensor(opc_buffers *buffers, int tensor)
{
    bool exists = buffers && opc_case_tensor(&buffers->result->c, tensor);
    return exists ? buffers->memory + start_of(buffers, tensor) : NULL;
}

const opc_result *opc_buffers_result(const opc_buffers *buffers)
{
    return buffers ? buffers->result : NULL;
}

opc_status opc_buffers_judge(const opc_buffers *buffers)
{
    OPC_DEFAULT_FLOATS;
    if (!buffers)
        return opc_fail("opc_buffers_judge: the argument is NULL");
    /* The output comes last: of two faults of one kind, the verdict keeps the later. */
    opc_verdict outside = {0};
    for (int tensor = buffers->result->c.inputs - 1; tensor >= OPC_DST; tensor--) {
        opc_guarded_buffer buffer = buffer_of(buffers, tensor);
        opc_judge_guards(&buffer, &outside);
    }
    return opc_api_judge(buffers->result, buffers->memory + start_of(buffers, OPC_DST), &outside);
}
