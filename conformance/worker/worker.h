/*
 * The worker process: it loads at most one driver, and does one check at a time.
 *
 * Its arguments are a device's index among the driver's (or "probe", or "host"), the build options,
 * the kernel folder and the golden folder, each empty if there is none. A probe sends {"devices"}
 * or {"error"} and ends. Any other worker sends {"ready"} or {"error"}, and then answers requests:
 *
 *   request  {"id", "case", "device", "variant", "build"}, and at most one of
 *              "given": the inputs that lie in the exchange file, which the output then follows
 *              "time": launches to time, after which the reply has "seconds"
 *              "reproduce": write a reproducer into the harness's folder at the exchange descriptor
 *            or {"copy": bytes}, to time copies: "seconds" is then for each byte
 *   worker   {"program": key}, before it builds one, and waits for {"build": true or false};
 *            {"built"} when it has
 *   reply    {"check"}, as in results.jsonl
 */
#ifndef OPC_WORKER_H
#define OPC_WORKER_H

#include "conformance/report/check.h"
#include "conformance/report/escape.h"
#include "conformance/worker/channel.h"

int opc_worker_main(int argc, char **argv);

/* The rest is shared by the worker's own files. */

/* The case of the last request. The checks of a case come in a row, and share all of this. */
typedef struct {
    opc_case c;
    opc_inputs inputs;
    opc_result *reference; /* NULL until a check computes it */
    char *exchange;        /* mapped, or NULL */
} opc_subject;

/* Makes the subject's inputs, if it has none yet. */
opc_status opc_subject_load(opc_subject *subject, const json_t *request, const char *golden);

/* Hands the output to `opcert eval`, if that is who asked. */
void opc_subject_export(const opc_subject *subject, const void *dense);

/* Where an input, or the output for OPC_DST, lies in the exchange file. The output is last. */
size_t opc_exchange_offset(const opc_case *c, int tensor);

/* The reply to a request that gave no output. */
json_t *opc_reply_without_output(const json_t *request, opc_outcome status, const char *cause,
                                 const char *reason);

/* The reply for a check whose names are yet to be set, with the median of any `seconds`. */
json_t *opc_reply(const json_t *request, opc_check *check, double *seconds, int count);

#define OPC_MAX_TIMINGS 256

json_t *opc_host_reply(opc_subject *subject, const json_t *request, const char *golden);

/* What serves the requests for one OpenCL device. */
typedef struct opc_server opc_server;

json_t *opc_probe_driver(const char *kernel_dir);
opc_status opc_server_open(int index, const char *build_options, const char *kernel_dir,
                           opc_server **server);
json_t *opc_server_reply(opc_server *server, opc_channel *channel, opc_subject *subject,
                         const json_t *request, const char *golden);

double opc_now(void);

#endif
