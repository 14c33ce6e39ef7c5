#include "conformance/worker/worker.h"

#include "config.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static const char *or_null(const char *argument)
{
    return *argument ? argument : NULL;
}

static void forget_subject(opc_subject *subject)
{
    opc_result_free(subject->reference);
    opc_inputs_release(&subject->inputs);
    subject->reference = NULL;
}

static json_t *reply_to(opc_server *server, opc_channel *channel, opc_subject *subject,
                        const json_t *request, const char *golden)
{
    const char *line = opc_member(request, "case");
    if (line && strcmp(line, subject->c.line) != 0) {
        forget_subject(subject);
        if (opc_case_read(line, &subject->c) != OPC_OK)
            return opc_reply_without_output(request, OPC_ERROR, "bad case", opc_error());
    }
#ifdef HAVE_OPENCL
    if (server)
        return opc_server_reply(server, channel, subject, request, golden);
#endif
    (void)server;
    (void)channel;
    return opc_host_reply(subject, request, golden);
}

/* Returns the first message. */
static json_t *start(char **argv, opc_server **server)
{
    *server = NULL;
    if (!strcmp(argv[1], "host"))
        return json_pack("{sb}", "ready", true);
#ifdef HAVE_OPENCL
    if (!strcmp(argv[1], "probe"))
        return opc_probe_driver(or_null(argv[3]));
    if (opc_server_open((int)strtol(argv[1], NULL, 10), or_null(argv[2]), or_null(argv[3]),
                        server) == OPC_OK)
        return json_pack("{sb}", "ready", true);
#else
    opc_set_error("this opcert was built without OpenCL");
#endif
    return json_pack("{so}", "error", opc_json_text(opc_error()));
}

int opc_worker_main(int argc, char **argv)
{
    if (argc != 5 || fcntl(OPC_CHANNEL_FD, F_SETFD, FD_CLOEXEC)) {
        fputs("opcert: only opcert itself starts workers\n", stderr);
        return 2;
    }
    /* If the harness died before this call, the channel is closed and the loop below ends. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "opcert-worker");

    static opc_subject subject;
    opc_channel channel = {.fd = OPC_CHANNEL_FD};
    opc_server *server;
    json_t *reply = start(argv, &server), *request;
    while (opc_channel_send(&channel, reply) && (request = opc_channel_receive(&channel))) {
        reply = reply_to(server, &channel, &subject, request, or_null(argv[4]));
        json_decref(request);
    }
    _Exit(0); /* a driver's exit handlers may hang, and nobody is left to kill it */
}
