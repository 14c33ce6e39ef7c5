/* The worker's life: it opens its device, and then answers requests. */
#include "conformance/worker/worker.h"

#include "config.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "conformance/devices/program.h"
#include "conformance/worker/driver.h"

#ifndef HAVE_OPENCL
opc_status opc_opencl_open(int index, opc_executor **device)
{
    (void)index;
    *device = NULL;
    return opc_fail("this opcert was built without OpenCL");
}
#endif

static const char *or_null(const char *argument)
{
    return *argument ? argument : NULL;
}

static json_t *error_message(void)
{
    return json_pack("{so}", "error", opc_json_text(opc_error()));
}

static json_t *offered_variants(const opc_limits *limits)
{
    json_t *names = json_array();
    for (int op = 0; op < OPC_OPS; op++)
        for (const opc_variant *const *v = opc_variants_of(opc_ops[op]); *v; v++) {
            bool wanted = !opc_lacking(limits, (*v)->needs);
            for (size_t i = 0; i < json_array_size(names); i++)
                wanted &= strcmp(json_string_value(json_array_get(names, i)), (*v)->name) != 0;
            if (wanted)
                json_array_append_new(names, json_string((*v)->name));
        }
    for (const opc_variant *const *v = opc_shared_variants; *v; v++)
        json_array_append_new(names, json_string((*v)->name));
    return names;
}

static json_t *kernel_hashes(const opc_files *files)
{
    json_t *hashes = json_object();
    for (const opc_embedded_file *file = opc_embedded_files; file->name; file++) {
        if (!opc_is_kernel_file(file->name))
            continue;
        const char *text = opc_files_text(files, file->name);
        char hex[65];
        opc_sha256_hex(text, strlen(text), hex, 64);
        json_object_set_new(hashes, file->name, json_string(hex));
    }
    return hashes;
}

static json_t *probe(const opc_worker *w)
{
    json_t *devices = json_array(), *options = opc_driver_options();
    int before = opc_loaded_objects();
    opc_executor *device;
    opc_status status;
    while ((status = opc_opencl_open((int)json_array_size(devices), &device)) == OPC_OK && device) {
        json_object_set_new(device->description, "variants", offered_variants(&device->limits));
        json_object_set_new(device->description, "kernels", kernel_hashes(&w->files));
        json_object_set(device->description, "environment", options);
        opc_describe_driver(device->description, before);
        json_array_append(devices, device->description);
    }
    json_decref(options);
    if (status != OPC_OK) {
        json_decref(devices);
        return error_message();
    }
    json_t *reply = json_pack("{so}", "devices", devices);
    /* The loader passes over a library that does not load, and keeps the reason to itself. */
    const char *library = getenv("OCL_ICD_VENDORS"), *file = opc_opencl_library();
    if (strcmp(library, OPC_NO_DRIVER) != 0 && opc_driver_file(library, &file) != OPC_OK)
        json_object_set_new(reply, "absent", opc_json_text(opc_error()));
    else
        json_object_set_new(reply, "file", opc_json_text(file));
    return reply;
}

/* Returns the first message. */
static json_t *start(opc_worker *w, const char *role, const char *kernel_dir)
{
    if (!strcmp(role, "host"))
        return json_pack("{sb}", "ready", true);
    if (!strcmp(role, "program"))
        return opc_program_open(w->program, &w->device) == OPC_OK
                   ? json_pack("{sbsO}", "ready", true, "description", w->device->description)
                   : error_message();
    if (kernel_dir && opc_files_replace(&w->files, kernel_dir) != OPC_OK)
        return error_message();
    if (!strcmp(role, "probe"))
        return probe(w);
    char *key;
    int index = (int)strtol(role, &key, 10);
    opc_key_caches(key + 1);
    if (opc_opencl_open(index, &w->device) != OPC_OK)
        return error_message();
    if (w->device && w->device->limits.may_reset)
        w->device->limits.launch_seconds = w->launch_seconds;
    return w->device ? json_pack("{sb}", "ready", true)
                     : json_pack("{ss}", "error", "the driver no longer shows the device");
}

/* One worker serves all of the host's devices, so that they share a case's reference. */
static opc_status open_host(opc_worker *w, const json_t *request)
{
    const opc_tier *tier;
    if (w->device)
        w->device->close(w->device);
    w->device = NULL;
    OPC_TRY(opc_tier_find(opc_member(request, "device"), &tier));
    OPC_TRY(opc_host_open(tier, &w->device));
    w->is_tier = tier;
    /* Half of all cases use each profile, so that the tiers' flushing paths are checked too. */
    const char *id = w->subject.c.id;
    bool portable = id[strlen(id) - 1] & 1 && !json_object_get(request, "time");
    w->device->model = opc_profile_model(portable ? OPC_PORTABLE : OPC_STRICT);
    return OPC_OK;
}

static json_t *reply_to(opc_worker *w, const char *role, const json_t *request)
{
    opc_subject *subject = &w->subject;
    const char *line = opc_member(request, "case");
    if (line && strcmp(line, subject->c.line) != 0) {
        opc_result_free(subject->reference);
        opc_inputs_release(&subject->inputs);
        subject->reference = NULL;
        if (opc_case_read(line, &subject->c) != OPC_OK)
            return opc_reply_without_output(request, OPC_ERROR, "bad case", opc_error());
    }
    if (!strcmp(role, "host") && open_host(w, request) != OPC_OK)
        return opc_reply_without_output(request, OPC_ERROR, "no device", opc_error());
    return opc_serve(w, request);
}

int opc_worker_main(int argc, char **argv)
{
    if (argc != 7 || fcntl(OPC_CHANNEL_FD, F_SETFD, FD_CLOEXEC)) {
        fputs("opcert: only opcert itself starts workers\n", stderr);
        return 2;
    }
    /* If the harness died before this call, the channel is closed and the loop below ends. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "opcert-worker");

    static opc_worker w;
    w.build_options = or_null(argv[2]);
    w.golden = or_null(argv[4]);
    w.program = argv[6];
    w.launch_seconds = strtod(argv[5], NULL);
    w.judge = opc_best_tier();
    w.channel.fd = OPC_CHANNEL_FD;
    json_t *reply = start(&w, argv[1], or_null(argv[3])), *request;
    while (opc_channel_send(&w.channel, reply) && (request = opc_channel_receive(&w.channel))) {
        reply = reply_to(&w, argv[1], request);
        json_decref(request);
    }
    _Exit(0); /* a driver's exit handlers may hang, and nobody is left to kill it */
}
