/* Runs the reduced failure with one thing changed, and notes whether it still fails. */
#include "conformance/reduce/reduction.h"

static opc_status try_other(opc_reduction *r, const opc_failing *what, opc_target target,
                            const char *kind, const char *name)
{
    if (opc_now() > r->deadline) {
        opc_reduction_note(r, "%s %s was not tried in the time.", kind, name);
        return OPC_OK;
    }
    OPC_TRY(opc_reduction_run(r, what, target, NULL));
    const opc_check *check = &r->runner.check;
    if (opc_fails_alike(r))
        opc_reduction_note(r, "%s %s fails the same way.", kind, name);
    else if (check->status == OPC_FAIL && what->standalone && !r->exact)
        opc_reduction_note(r, "%s %s runs it.", kind, name);
    else if (opc_is_failure(check->status))
        opc_reduction_note(r, "%s %s fails another way: %s.", kind, name, check->cause);
    else
        opc_reduction_note(r, "%s %s %s.", kind, name,
                           check->status == OPC_PASS ? "passes" : "skips it");
    return OPC_OK;
}

opc_status opc_try_unoptimised(opc_reduction *r)
{
    opc_target target = r->failure->target;
    if (target.build == OPC_UNOPTIMISED ||
        (r->least.standalone && strstr(r->least.standalone, "-cl-opt-disable"))) {
        r->unoptimised = "`-cl-opt-disable` does not cure it: it was built with that option.";
        return OPC_OK;
    }
    char options[4096];
    const char *given = r->setup.build_options;
    snprintf(options, sizeof options, "-cl-opt-disable %s", given ? given : "");
    r->setup.build_options = options;
    opc_runner_stop(&r->runner);
    opc_status status = opc_reduction_run(r, &r->least, target, NULL);
    opc_outcome outcome = r->runner.check.status;
    bool rounds = outcome == OPC_FAIL && r->least.standalone && !r->exact;
    if (status == OPC_OK && outcome != OPC_SKIP)
        r->unoptimised = outcome == OPC_PASS || rounds ? "`-cl-opt-disable` cures it."
                         : opc_fails_alike(r)          ? "`-cl-opt-disable` does not cure it."
                                              : "With `-cl-opt-disable` it fails in another way.";
    r->setup.build_options = given;
    opc_runner_stop(&r->runner);
    return status;
}

/* Other devices come first, since they say whose fault it is. */
opc_status opc_find_what_matters(opc_reduction *r)
{
    const opc_target *t = &r->failure->target;
    const opc_fleet *fleet = r->failure->fleet;
    opc_failing what = r->least;
    bool is_fixed = opc_is_fixed(r);
    what.trimmed = false;
    for (const opc_device *device = fleet->device; device < fleet->device + fleet->count; device++)
        if (device != t->device &&
            (is_fixed ? opc_device_runs(device, t->variant, &what.c) : device->kind == OPC_OPENCL))
            OPC_TRY(try_other(r, &what, (opc_target){device, t->variant, .build = t->build},
                              "The device", device->name));
    for (opc_build build = is_fixed ? OPC_GENERIC : OPC_SPECIALISED; build < OPC_BUILDS; build++)
        if (build != t->build && (build == OPC_SPECIALISED || (is_fixed && build < OPC_BINARY)))
            OPC_TRY(try_other(r, &what, (opc_target){t->device, t->variant, .build = build},
                              "The build", opc_build_names[build]));
    for (const opc_variant *const *other = opc_variants_of(what.c.op); is_fixed && *other;
         other++) {
        snprintf(what.kernel, sizeof what.kernel, "%s", (*other)->name);
        if (*other != t->variant && opc_device_runs(t->device, *other, &what.c))
            OPC_TRY(try_other(r, &what, (opc_target){t->device, *other, .build = t->build},
                              "The variant", (*other)->name));
    }
    return OPC_OK;
}
