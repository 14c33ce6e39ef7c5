/* The references as devices. Beyond any device's duties, their intervals must be the judge's. */
#include <inttypes.h>
#include <stdlib.h>

#include "conformance/devices/executor.h"

typedef struct {
    opc_executor base;
    const opc_tier *tier;
    uint8_t *region[OPC_MAX_BUFFERS];
} host;

static void free_regions(host *h, int first)
{
    for (int i = first; i < OPC_MAX_BUFFERS; i++) {
        free(h->region[i]);
        h->region[i] = NULL;
    }
}

static void *data_of(const host *h, const opc_guarded *m, int buffer)
{
    return h->region[m->place[buffer].region] + m->place[buffer].start;
}

static void add_answer(opc_text *text, const char *who, const opc_result *result, int64_t index)
{
    opc_type type = result->c.dst_type;
    opc_text_add(text, "%s 0x%x in [0x%x, 0x%x]", who, opc_load_bits(type, result->expected, index),
                 opc_load_bits(type, opc_result_lo(result), index),
                 opc_load_bits(type, opc_result_hi(result), index));
}

static void compare_bits(opc_guarded *m, const opc_result *own)
{
    int64_t index = opc_result_difference(m->result, own);
    if (index < 0)
        return;
    char buffer[sizeof m->verdict.note];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    add_answer(&text, "it has", own, index);
    add_answer(&text, ", and the judge", m->result, index);
    opc_verdict_add(&m->verdict, OPC_REFERENCES_DIFFER, "at dense position %" PRId64 " %s", index,
                    buffer);
}

/* The reference reads its inputs, and writes a dense output, between the guards. */
static opc_status compute(const host *h, opc_guarded *m)
{
    const opc_case *c = m->plan->c;
    opc_inputs inputs = {0};
    for (int i = 0; i < c->inputs; i++)
        inputs.data[i] = data_of(h, m, 1 + i);
    opc_result *own = opc_result_new(c, &m->result->model, m->result->generated);
    if (!own)
        return opc_no_memory();
    bool in_place = opc_is_dense(&c->dst);
    own->expected = in_place ? data_of(h, m, OPC_BUFFER_DST) : NULL;
    opc_status status = opc_result_compute(own, &inputs, h->tier);
    if (status == OPC_OK)
        compare_bits(m, own);
    if (status == OPC_OK && !in_place)
        opc_pack_output(&c->dst, own->expected, data_of(h, m, OPC_BUFFER_DST));
    if (in_place)
        own->expected = NULL;
    opc_result_free(own);
    return status;
}

static opc_status run_regions(host *h, opc_guarded *m)
{
    free_regions(h, 0);
    for (int i = 0; i < m->regions; i++) {
        h->region[i] = opc_alloc(m->bytes[i]);
        OPC_TRY(h->region[i] ? opc_guarded_fill(m, i, h->region[i]) : opc_no_memory());
    }
    OPC_TRY(compute(h, m));
    for (int i = m->regions - 1; i >= 0; i--) {
        free_regions(h, i + 1);
        OPC_TRY(opc_guarded_inspect(m, i, h->region[i]));
    }
    return OPC_OK;
}

static opc_run_status run(opc_executor *device, opc_guarded *m, opc_run_error *error)
{
    return opc_run_check(run_regions((host *)device, m), error);
}

/* Timing stops early after a second. */
static opc_run_status time_runs(opc_executor *device, opc_guarded *m, opc_timings *timings,
                                opc_run_error *error)
{
    const opc_tier *tier = ((host *)device)->tier;
    opc_result *result;
    opc_status status = opc_compute(m->plan->c, m->inputs, &m->result->model, tier, &result);
    int count = 0;
    for (double spent = 0; status == OPC_OK && count < timings->count && spent < 1; count++) {
        double start = opc_now();
        status = opc_result_compute(result, m->inputs, tier);
        spent += timings->seconds[count] = opc_now() - start;
    }
    timings->count = count;
    opc_result_free(result);
    return opc_run_check(status, error);
}

static opc_run_status time_copy(opc_executor *device, size_t *size, opc_timings *timings,
                                opc_run_error *error)
{
    enum { PIECE = 1 << 20 };
    (void)device;
    size_t bytes = *size;
    char *from = opc_alloc(2 * bytes);
    if (!from)
        return opc_run_check(OPC_NO_MEMORY, error);
    memset(from, 1, 2 * bytes);
    for (int i = 0; i < timings->count; i++) {
        double start = opc_now();
#pragma omp parallel for schedule(static)
        for (size_t at = 0; at < bytes; at += PIECE)
            memcpy(from + bytes + at, from + at, (size_t)opc_min(PIECE, (int64_t)(bytes - at)));
        timings->seconds[i] = opc_now() - start;
    }
    free(from);
    return OPC_RAN;
}

static void close_host(opc_executor *device)
{
    free_regions((host *)device, 0);
    free(device);
}

opc_status opc_host_open(const opc_tier *tier, opc_executor **device)
{
    host *h = malloc(sizeof *h);
    if (!h)
        return opc_no_memory();
    *h = (host){.base = {.limits = {.memory = UINT64_MAX, .largest_buffer = UINT64_MAX},
                         .run = run,
                         .time = time_runs,
                         .time_copy = time_copy,
                         .close = close_host},
                .tier = tier};
    *device = &h->base;
    return OPC_OK;
}
