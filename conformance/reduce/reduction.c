#include "conformance/reduce/reduction.h"

#include <stdarg.h>

#include "conformance/plan/standalone.h"
#include "conformance/report/escape.h"

opc_status opc_reduction_run(opc_reduction *r, const opc_failing *what, opc_target target,
                             json_t *extra)
{
    opc_case c = what->c;
    if (what->standalone)
        OPC_TRY(opc_standalone_case(what->standalone, &c));
    extra = extra ? extra : json_object();
    if (what->standalone)
        json_object_set_new(extra, "standalone", json_string(what->standalone));
    if (what->trimmed)
        json_object_set_new(extra, "trim", json_true());
    /*
     * To a standalone kernel the two builds are the same. But a specialised failure costs the
     * worker, and starting a driver takes longer than building a few lines.
     */
    if (what->standalone && target.build == OPC_SPECIALISED)
        target.build = OPC_GENERIC;
    target.kernel = target.variant ? what->kernel : NULL;
    return opc_runner_check(&r->runner, &c, &target, extra);
}

static bool was_building(const char *reason)
{
    return reason && !strncmp(reason, "while building", strlen("while building"));
}

bool opc_fails_alike(const opc_reduction *r)
{
    const opc_check *check = &r->runner.check;
    return check->status == r->failure->status &&
           was_building(check->reason) == was_building(r->failure->reason) &&
           !strcmp(opc_failure_kind_of(check).text, r->kind.text);
}

/* One answer says little of the next, since it may have come from the driver's cache. */
static void time_answer(opc_reduction *r, double seconds)
{
    enum { ENOUGH_ANSWERS = 4, PATIENCE = 4, LEAST_SECONDS = 2 };
    r->slowest = fmax(r->slowest, seconds);
    if (++r->answers >= ENOUGH_ANSWERS && r->hurries)
        r->setup.timeout =
            fmin(r->failure->setup->timeout, fmax(LEAST_SECONDS, PATIENCE * r->slowest));
}

opc_choice opc_reduction_try(opc_reduction *r, const opc_failing *candidate)
{
    double start = opc_now();
    if (start > r->deadline || opc_reduction_run(r, candidate, r->failure->target, NULL) != OPC_OK)
        return OPC_GIVE_UP;
    r->tries++;
    if (r->runner.check.status != OPC_TIMEOUT)
        time_answer(r, opc_now() - start);
    if (!opc_fails_alike(r))
        return r->runner.check.status == OPC_SKIP ? OPC_UNFIT : OPC_KEEP_LOOKING;
    r->least = *candidate;
    json_decref(r->reason);
    r->reason = opc_json_text(r->runner.check.reason);
    return OPC_TAKE;
}

void opc_reduction_note(opc_reduction *r, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    json_array_append_new(r->notes, json_vsprintf(format, args));
    va_end(args);
}
