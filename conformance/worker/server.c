/* Checks an OpenCL device. */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance/fleet.h"
#include "conformance/worker/worker.h"
#include "ocl/run.h"

struct opc_server {
    opc_cl_options options;
    opc_cl_device *device;
    json_t *generic; /* the keys of the generic programs that are built */
    opc_cl_trouble trouble;
};

json_t *opc_probe_driver(const char *kernel_dir)
{
    json_t *devices = json_array();
    opc_cl_device *device;
    opc_cl_options options = {.kernel_dir = kernel_dir};
    opc_status status;
    while ((status = opc_cl_open((int)json_array_size(devices), &options, &device)) == OPC_OK &&
           device)
        json_array_append_new(devices, opc_cl_describe(device));
    if (status != OPC_OK) {
        json_decref(devices);
        return json_pack("{so}", "error", opc_json_text(opc_error()));
    }
    json_t *reply = json_pack("{so}", "devices", devices);
    /* The loader passes over a library that does not load, and keeps the reason to itself. */
    if (!json_array_size(devices) && !dlopen(getenv("OCL_ICD_VENDORS"), RTLD_LAZY))
        json_object_set_new(reply, "absent", opc_json_text(dlerror()));
    return reply;
}

opc_status opc_server_open(int index, const char *build_options, const char *kernel_dir,
                           opc_server **server)
{
    static opc_server only;
    only = (opc_server){.options = {build_options, kernel_dir}, .generic = json_object()};
    *server = &only;
    OPC_TRY(opc_cl_open(index, &only.options, &only.device));
    return only.device ? OPC_OK : opc_fail("the driver no longer shows the device");
}

static json_t *troubled(const opc_server *server, const json_t *request, opc_cl_status status)
{
    bool skipped = status == OPC_CL_SKIPPED;
    return opc_reply_without_output(request, skipped ? OPC_SKIP : OPC_ERROR,
                                    skipped ? NULL : server->trouble.cause, server->trouble.reason);
}

/* The harness hears of each build first: it knows which programs have killed other workers. */
static opc_cl_status build(opc_server *server, opc_channel *channel, const opc_cl_task *task)
{
    uint64_t number;
    opc_cl_status status = opc_cl_program_key(server->device, task, &number, &server->trouble);
    char key[17];
    snprintf(key, sizeof key, "%016" PRIx64, status == OPC_CL_DONE ? number : 0);
    if (status != OPC_CL_DONE || json_object_get(server->generic, key))
        return status;

    opc_channel_send(channel, json_pack("{ss}", "program", key));
    json_t *answer = opc_channel_receive(channel);
    bool allowed = json_is_true(json_object_get(answer, "build"));
    json_decref(answer);
    if (!allowed) {
        server->trouble = (opc_cl_trouble){.reason = "the program does not build"};
        return OPC_CL_SKIPPED;
    }
    status = opc_cl_build(server->device, task, &server->trouble);
    if (status == OPC_CL_DONE) {
        opc_channel_send(channel, json_pack("{sb}", "built", true));
        if (task->build == OPC_GENERIC)
            json_object_set_new(server->generic, key, json_true());
    }
    return status;
}

static opc_status make_reference(const opc_server *server, opc_subject *subject,
                                 const json_t *request, const char *golden)
{
    OPC_TRY(opc_subject_load(subject, request, golden));
    opc_model model = opc_cl_model(server->device);
    if (subject->reference)
        return OPC_OK;
    return opc_compute(&subject->c, &subject->inputs, &model, opc_best_tier(), &subject->reference);
}

static json_t *judged(const opc_subject *subject, const json_t *request,
                      const opc_cl_output *output, double *seconds, int timings)
{
    const opc_verdict *verdict = &output->verdict;
    bool agrees = true;
    if (verdict->shown)
        opc_result_confirm(subject->reference, &subject->inputs, verdict->index, verdict->shown,
                           &agrees);
    if (!agrees)
        return opc_reply_without_output(
            request, OPC_ERROR, "references differ",
            "opcert's scalar code does not confirm its SIMD reference "
            "here, so the driver is not blamed: please report this case");
    char buffer[2048];
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    opc_check check = {.sub_groups = output->sub_groups};
    opc_check_set_verdict(&check, subject->reference, output->dense, verdict, &reason);
    opc_subject_export(subject, output->dense);
    return opc_reply(request, &check, seconds, timings);
}

static json_t *run(opc_server *server, opc_subject *subject, const json_t *request,
                   const opc_cl_task *task)
{
    int timings = (int)json_integer_value(json_object_get(request, "time"));
    double seconds[OPC_MAX_TIMINGS];
    opc_cl_output output;
    opc_cl_status status =
        timings ? opc_cl_time(server->device, task, &subject->inputs, subject->reference, seconds,
                              timings, &output, &server->trouble)
                : opc_cl_run(server->device, task, &subject->inputs, subject->reference, &output,
                             &server->trouble);
    if (status != OPC_CL_DONE)
        return troubled(server, request, status);
    return judged(subject, request, &output, seconds, timings);
}

static json_t *time_copies(opc_server *server, const json_t *request, size_t bytes)
{
    double seconds[15];
    opc_cl_status status =
        opc_cl_time_copy(server->device, &bytes, seconds, OPC_COUNT(seconds), &server->trouble);
    if (status != OPC_CL_DONE)
        return troubled(server, request, status);
    for (int i = 0; i < OPC_COUNT(seconds); i++)
        seconds[i] /= (double)bytes;
    return opc_reply(request, &(opc_check){.status = OPC_PASS}, seconds, OPC_COUNT(seconds));
}

static json_t *reproduce(const opc_server *server, const opc_subject *subject,
                         const json_t *request, const opc_cl_task *task)
{
    char dir[32];
    snprintf(dir, sizeof dir, "/proc/self/fd/%d", OPC_EXCHANGE_FD);
    if (opc_cl_write_reproducer(server->device, task, &subject->inputs, subject->reference, dir) !=
        OPC_OK)
        return opc_reply_without_output(request, OPC_ERROR, "no reproducer", opc_error());
    return opc_reply_without_output(request, OPC_PASS, NULL, NULL);
}

json_t *opc_server_reply(opc_server *server, opc_channel *channel, opc_subject *subject,
                         const json_t *request, const char *golden)
{
    if (json_object_get(request, "copy"))
        return time_copies(server, request,
                           (size_t)json_integer_value(json_object_get(request, "copy")));

    opc_cl_task task = {
        &subject->c, opc_variant_find(subject->c.op, opc_member(request, "variant")), OPC_GENERIC};
    opc_build_find(opc_member(request, "build"), &task.build);
    bool reproducing = json_object_get(request, "reproduce");
    opc_cl_status status = reproducing ? OPC_CL_DONE : build(server, channel, &task);
    if (status != OPC_CL_DONE)
        return troubled(server, request, status);
    if (make_reference(server, subject, request, golden) != OPC_OK)
        return opc_reply_without_output(request, OPC_ERROR, "no reference", opc_error());
    return (reproducing ? reproduce(server, subject, request, &task)
                        : run(server, subject, request, &task));
}
