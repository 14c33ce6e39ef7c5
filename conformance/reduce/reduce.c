#include "conformance/reduce/reduce.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "conformance/reduce/shrink.h"
#include "conformance/report/findings.h"
#include "conformance/report/folder.h"
#include "conformance/worker/worker.h"

#define MAX_REDUCED 20

typedef struct {
    const opc_failure *failure;
    opc_runner runner;
    double deadline;
    json_t *notes;
} reduction;

static bool fails_alike(const opc_failure *failure, const opc_check *check)
{
    return check->status == failure->status && check->cause &&
           !strcmp(check->cause, failure->cause);
}

static opc_choice still_fails(void *context, const opc_case *candidate)
{
    reduction *r = context;
    const opc_target *target = &r->failure->target;
    if (!target->variant->takes(candidate))
        return OPC_KEEP_LOOKING;
    if (opc_now() > r->deadline || opc_runner_check(&r->runner, candidate, target, NULL) != OPC_OK)
        return OPC_GIVE_UP;
    return fails_alike(r->failure, &r->runner.check) ? OPC_TAKE : OPC_KEEP_LOOKING;
}

static opc_status try_other(reduction *r, const opc_case *c, opc_target target, const char *what,
                            const char *name)
{
    if (!opc_device_runs(target.device, target.variant, c))
        return OPC_OK;
    if (opc_now() > r->deadline) {
        json_array_append_new(r->notes,
                              json_sprintf("%s %s was not tried in the time.", what, name));
        return OPC_OK;
    }
    OPC_TRY(opc_runner_check(&r->runner, c, &target, NULL));
    const opc_check *check = &r->runner.check;
    json_t *note;
    if (fails_alike(r->failure, check))
        note = json_sprintf("%s %s fails the same way.", what, name);
    else if (opc_is_failure(check->status))
        note = json_sprintf("%s %s fails another way: %s.", what, name, check->cause);
    else
        note = json_sprintf("%s %s %s.", what, name,
                            check->status == OPC_PASS ? "passes" : "skips it");
    json_array_append_new(r->notes, note);
    return OPC_OK;
}

/* Changes one thing at a time. */
static opc_status find_what_matters(reduction *r, const opc_case *c)
{
    const opc_target *t = &r->failure->target;
    const opc_fleet *fleet = r->failure->fleet;
    for (opc_build build = OPC_GENERIC; build < OPC_BUILDS; build++)
        if (build != t->build)
            OPC_TRY(try_other(r, c, (opc_target){t->device, t->variant, build, t->kernel},
                              "The build", opc_build_names[build]));
    for (const opc_variant *const *variant = opc_variants_of(c->op); *variant; variant++)
        if (*variant != t->variant)
            OPC_TRY(try_other(r, c, (opc_target){t->device, *variant, t->build, NULL},
                              "The variant", (*variant)->name));
    for (const opc_device *device = fleet->device; device < fleet->device + fleet->count; device++)
        if (device != t->device)
            OPC_TRY(try_other(r, c, (opc_target){device, t->variant, t->build, t->kernel},
                              "The device", device->name));
    return OPC_OK;
}

static opc_status write_reproducer(reduction *r, const opc_case *c)
{
    OPC_TRY(
        opc_runner_check(&r->runner, c, &r->failure->target, json_pack("{sb}", "reproduce", true)));
    if (r->runner.check.status != OPC_PASS)
        return opc_fail("cannot write the reproducer: %s", r->runner.check.reason);
    return OPC_OK;
}

static opc_status reduce(reduction *r, opc_case *c)
{
    /* A third of the time is kept for what else matters. A flaky failure gives no sign to shrink
     * by. */
    r->deadline = opc_now() + r->failure->seconds * 2 / 3;
    if (r->failure->status == OPC_FLAKY)
        json_array_append_new(
            r->notes, json_string("The failure comes and goes, so the case was not shrunk."));
    else if (!opc_shrink(c, still_fails, r))
        json_array_append_new(
            r->notes, json_string("Time ran out: `opcert reduce` may shrink the case further."));
    const opc_target *t = &r->failure->target;
    opc_kernel usual;
    if (opc_kernel_read(t->variant->name, c, t->build, &usual) != OPC_OK ||
        strcmp(usual.line, t->kernel) != 0)
        json_array_append_new(r->notes, json_sprintf("Run it with --kernel-line '%s'.", t->kernel));
    OPC_TRY(write_reproducer(r, c));
    r->deadline = opc_now() + r->failure->seconds / 3;
    return find_what_matters(r, c);
}

opc_status opc_reduce(const opc_failure *given, const char *dir, json_t **summary)
{
    /* The kernel stays as it is, whatever the variant would choose for a smaller case. */
    opc_failure pinned = *given, *failure = &pinned;
    const opc_target *t = &pinned.target;
    opc_kernel kernel;
    OPC_TRY(
        opc_kernel_read(t->kernel ? t->kernel : t->variant->name, &pinned.c, t->build, &kernel));
    pinned.target.kernel = kernel.line;

    opc_setup setup = *failure->setup;
    setup.golden = NULL; /* a dataset lacks the smaller cases */
    setup.exchange = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (setup.exchange < 0)
        return opc_fail("%s: %s", dir, strerror(errno));
    reduction r = {failure, {.setup = &setup, .programs = json_object()}, 0, json_array()};
    opc_case c = failure->c;
    opc_status status = reduce(&r, &c);
    opc_runner_stop(&r.runner);
    json_decref(r.runner.programs);
    close(setup.exchange);

    json_t *all = json_pack("{ssssssssssssssssso}", "case", c.line, "original", failure->c.line,
                            "device", t->device->name, "variant", t->variant->name, "build",
                            opc_build_names[t->build], "status", opc_outcome_names[failure->status],
                            "cause", failure->cause, "kernel", kernel.line, "notes", r.notes);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/reduction.json", dir);
    if (status == OPC_OK && json_dump_file(all, path, JSON_INDENT(2)))
        status = opc_fail("%s: %s", path, strerror(errno));
    *summary = status == OPC_OK ? json_incref(all) : NULL;
    json_decref(all);
    return status;
}

/* False for a failure of the host's own code, which has no kernel to reproduce. */
static bool failure_of(const opc_check *check, opc_failure *failure)
{
    opc_target *target = &failure->target;
    *target = (opc_target){.kernel = check->kernel};
    for (int i = 0; i < opc_fleet_drivers(failure->fleet); i++)
        if (!strcmp(failure->fleet->device[i].name, check->device))
            target->device = &failure->fleet->device[i];
    if (!target->device || opc_case_read(check->line, &failure->c) != OPC_OK)
        return false;
    target->variant = opc_variant_find(failure->c.op, check->variant);
    failure->status = check->status;
    failure->cause = check->cause ? check->cause : "";
    return target->variant && opc_build_find(check->build, &target->build);
}

static opc_status reduce_finding(const opc_failure *failure, const char *out, const char *name)
{
    char dir[PATH_MAX];
    snprintf(dir, sizeof dir, "%s/failures", out);
    mkdir(dir, 0777);
    snprintf(dir, sizeof dir, "%s/failures/%s", out, name);
    mkdir(dir, 0777);
    json_t *summary;
    OPC_TRY(opc_reduce(failure, dir, &summary));
    json_decref(summary);
    return OPC_OK;
}

opc_status opc_reduce_findings(const opc_fleet *fleet, const opc_setup *setup, const char *out,
                               double seconds, opc_recorder *recorder)
{
    opc_findings findings;
    OPC_TRY(opc_findings_read(out, &findings));
    int count = (int)opc_min(findings.count, MAX_REDUCED);
    double deadline = opc_now() + seconds;
    opc_failure failure = {.fleet = fleet, .setup = setup};
    for (int i = 0; i < count && !opc_interruption(); i++) {
        const opc_finding *finding = &findings.item[i];
        json_t *done = opc_read_reduction(out, finding->name);
        json_decref(done);
        if (done || !failure_of(&finding->first, &failure))
            continue;
        failure.seconds = (deadline - opc_now()) / (count - i);
        opc_recorder_say(recorder, "Reducing finding %d of %d into failures/%s", i + 1,
                         findings.count, finding->name);
        if (reduce_finding(&failure, out, finding->name) != OPC_OK)
            opc_recorder_say(recorder, "%s", opc_error());
    }
    opc_findings_release(&findings);
    return OPC_OK;
}
