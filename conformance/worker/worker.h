/*
 * The worker process: it loads at most one driver, and does one check at a time.
 *
 * Its arguments are its role, the build options, the kernel folder and the golden folder, each
 * empty if there is none, --launch-seconds and --program. The role is "probe", "host", "program",
 * or "INDEX:KEY": a device's index among its driver's, and the key of that driver's cache. A probe
 * sends {"devices"} with the driver's "file" or why it is "absent", or {"error"}, and ends. Any
 * other worker sends
 * {"ready"}, a program's with its "description", or {"error"}, and then answers requests:
 *
 *   request  {"id", "case", "device", "variant", "build"}, perhaps "kernel", and at most one of
 *              "given": the inputs that lie in the exchange file, which the output then follows
 *              "time": launches to time, after which the reply has "seconds"
 *              "reproduce": write a reproducer into the harness's folder at the exchange descriptor
 *              "limits": run nothing, and add "limits", the bytes of opc_limits, to the reply
 *            and for the reducer "trim" (opc_trim_programs), or "standalone", a text to run instead
 *            and for a user's kernel "launch" (conformance/plan/user_launch.h)
 *            or {"copy": bytes}, to time copies: "seconds" is then for each byte
 *   worker   {"program": key, "unoptimised"}, before it builds one, and waits for {"build"};
 *            {"built"} when it has;
 *            {"memory": bytes}, before a large plan takes them on the device, and waits for {}
 *   reply    {"check"}, as in results.jsonl
 */
#ifndef OPC_WORKER_H
#define OPC_WORKER_H

#include "conformance/devices/executor.h"
#include "conformance/plan/kernel.h"
#include "conformance/report/check.h"
#include "conformance/report/escape.h"
#include "conformance/worker/channel.h"

/* In place of a driver: a loader then shows no device, and a vendor's own libOpenCL shows its own.
 */
#define OPC_NO_DRIVER "/dev/null"

int opc_worker_main(int argc, char **argv);

/* The rest is shared by the worker's own files. */

/* The case of the last request. The checks of a case come in a row, and share all of this. */
typedef struct {
    opc_case c;
    opc_inputs inputs;
    opc_result *reference; /* NULL until a check computes it */
    bool by_scalar;        /* the scalar code computed it */
    bool answered;         /* the input is the last plan's own answer, and ended with that plan */
    char *exchange;        /* mapped, or NULL */
} opc_subject;

/* Makes the subject's inputs, if it has none yet. */
opc_status opc_subject_load(opc_subject *subject, const json_t *request, const char *golden,
                            const opc_model *model);

/* Hands the output to `opcert eval`, if that is who asked. */
void opc_subject_export(const opc_subject *subject, const void *dense);

/* Where an input, or the output for OPC_DST, lies in the exchange file. The output is last. */
size_t opc_exchange_offset(const opc_case *c, int tensor);

/* The reply to a request that gave no output. */
json_t *opc_reply_without_output(const json_t *request, opc_outcome status, const char *cause,
                                 const char *reason);

/* The reply for a check whose names are yet to be set, with the median of any timings. */
json_t *opc_reply(const json_t *request, opc_check *check, opc_timings *timings);

typedef struct {
    const char *build_options, *golden, *program;
    double launch_seconds;
    const opc_tier *judge; /* computes the references; NULL for the scalar code */
    opc_files files;
    opc_channel channel;
    opc_executor *device;
    bool is_tier; /* the device is a SIMD reference, so only the scalar code can judge it */
    opc_subject subject;
    opc_limits limits; /* that the plan was made for: the device's, or a kernel's lower ones */
    opc_plan plan;
    opc_guarded memory;
    opc_run_error error;
} opc_worker;

/* Takes the subject's case from kernel to verdict, in the same way on every device. */
json_t *opc_serve(opc_worker *worker, const json_t *request);

#endif
