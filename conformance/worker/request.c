/* A request's inputs and its reply, whatever kind of device serves it. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "conformance/worker/worker.h"
#include "datasets/golden.h"

size_t opc_exchange_offset(const opc_case *c, int tensor)
{
    size_t offset = 0;
    for (int i = 0; i < (tensor == OPC_DST ? c->inputs : tensor); i++)
        offset += (size_t)opc_round_up((int64_t)opc_bytes(&c->input[i]), 64);
    return offset;
}

opc_status opc_subject_load(opc_subject *subject, const json_t *request, const char *golden,
                            const opc_model *model)
{
    const opc_case *c = &subject->c;
    const json_t *given = json_object_get(request, "given");
    if (subject->inputs.data[0])
        return OPC_OK;
    if (golden)
        return opc_golden_inputs(golden, c, &subject->inputs);
    if (!given)
        return opc_inputs_make_for(c, NULL, model, &subject->inputs);

    size_t bytes = opc_exchange_offset(c, OPC_DST) + opc_bytes(&c->dst);
    char *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, OPC_EXCHANGE_FD, 0);
    if (shared == MAP_FAILED)
        return opc_fail("cannot map the inputs: %s", strerror(errno));
    subject->exchange = shared;
    const void *data[OPC_MAX_INPUTS] = {0};
    for (int i = 0; i < c->inputs; i++)
        if (json_is_true(json_array_get(given, (size_t)i)))
            data[i] = shared + opc_exchange_offset(c, i);
    return opc_inputs_make_for(c, data, model, &subject->inputs);
}

void opc_subject_export(const opc_subject *subject, const void *dense)
{
    if (subject->exchange)
        memcpy(subject->exchange + opc_exchange_offset(&subject->c, OPC_DST), dense,
               opc_bytes(&subject->c.dst));
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static const char *name_in(const json_t *request, const char *key)
{
    const char *name = opc_member(request, key);
    return name ? name : "";
}

json_t *opc_reply(const json_t *request, opc_check *check, opc_timings *timings)
{
    check->id = name_in(request, "id");
    check->line = name_in(request, "case");
    check->device = name_in(request, "device");
    check->variant = name_in(request, "variant");
    check->build = name_in(request, "build");
    check->kernel = opc_member(request, "kernel");
    json_t *reply = json_pack("{so}", "check", opc_check_to_json(check));
    if (timings && timings->count) {
        qsort(timings->seconds, (size_t)timings->count, sizeof(double), by_value);
        json_object_set_new(reply, "seconds", json_real(timings->seconds[timings->count / 2]));
    }
    return reply;
}

json_t *opc_reply_without_output(const json_t *request, opc_outcome status, const char *cause,
                                 const char *reason)
{
    opc_check check = {.status = status, .cause = cause, .reason = reason};
    return opc_reply(request, &check, NULL);
}
