#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "conformance/plan/standalone.h"
#include "conformance/reduce/reduction.h"
#include "conformance/report/findings.h"
#include "conformance/report/folder.h"
#include "conformance/worker/worker.h"

#define MAX_REDUCED 20

/* A try counts as a hang after this many times as long as a check takes, and at least 2 seconds. */
#define PATIENCE 5

static bool is_generated(const opc_reduction *r)
{
    return !strcmp(opc_target_variant(&r->failure->target), "generated");
}

static opc_choice try_case(void *context, const opc_case *c)
{
    opc_reduction *r = context;
    opc_failing candidate = r->least;
    candidate.c = *c;
    const opc_variant *variant = r->failure->target.variant;
    return !variant || variant->takes(c) ? opc_reduction_try(r, &candidate) : OPC_UNFIT;
}

static bool shrink_case(opc_reduction *r)
{
    opc_case c = r->least.c;
    return opc_shrink(&c, try_case, r);
}

/* Edits make endless loops of a miscompiled kernel, and each would cost the user's time-out. */
static void shorten_time_out(opc_reduction *r)
{
    opc_failing plainest = {r->least.c, .kernel = "generated"};
    double start = opc_now();
    if (opc_reduction_run(r, r->failure->status == OPC_TIMEOUT ? &plainest : &r->least,
                          r->failure->target, NULL) == OPC_OK)
        r->setup.timeout = fmin(r->setup.timeout, fmax(2, PATIENCE * (opc_now() - start)));
}

/* Each step may use the time up to its share of `seconds`, with what earlier steps have left. */
static bool reduce_generated(opc_reduction *r, double seconds)
{
    double start = opc_now();
    shorten_time_out(r);
    r->deadline = start + 0.3 * seconds;
    bool finished = opc_drop_choices(r);
    r->deadline = start + 0.4 * seconds;
    shrink_case(r); /* the statements matter more, and make up for a large case */
    r->deadline = start + seconds;
    return finished;
}

static void trim(opc_reduction *r)
{
    opc_failing trimmed = r->least;
    trimmed.trimmed = true;
    r->deadline = INFINITY;
    if (opc_reduction_try(r, &trimmed) != OPC_TAKE)
        opc_reduction_note(r, "kernel.cl is whole, since a preprocessed one %s.",
                           r->runner.check.cause && !strcmp(r->runner.check.cause, "no plan")
                               ? "needs cpp"
                               : "does not fail the same way");
}

/* The tries shared a worker, which an earlier one may have damaged; and their time-out was short.
 */
static void confirm(opc_reduction *r, const opc_failing *original)
{
    opc_failing least = r->least;
    r->deadline = INFINITY;
    r->setup.timeout = fmin(r->failure->setup->timeout, 3 * r->setup.timeout);
    opc_runner_stop(&r->runner);
    if (opc_reduction_try(r, &least) == OPC_TAKE)
        return;
    opc_reduction_note(r, "The reduced kernel did not fail in a new process, so it was not kept.");
    r->least.standalone = NULL;
    least = r->least;
    if (opc_reduction_try(r, &least) != OPC_TAKE)
        r->least = *original;
}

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

/* Every bug tracker asks, so this one is tried whatever the time. */
static opc_status try_unoptimised(opc_reduction *r)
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

/* Changes one thing at a time. Other devices come first, since they say whose fault it is. */
static opc_status find_what_matters(opc_reduction *r)
{
    const opc_target *t = &r->failure->target;
    const opc_fleet *fleet = r->failure->fleet;
    opc_failing what = r->least;
    bool is_fixed = !what.standalone && !is_generated(r);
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

static opc_status write_reproducer(opc_reduction *r)
{
    OPC_TRY(
        opc_reduction_run(r, &r->least, r->failure->target, json_pack("{sb}", "reproduce", true)));
    if (r->runner.check.status != OPC_PASS)
        return opc_fail("cannot write the reproducer: %s", r->runner.check.reason);
    return OPC_OK;
}

static void note_kernel_line(opc_reduction *r)
{
    const opc_target *t = &r->failure->target;
    opc_kernel usual;
    if (opc_kernel_read(t->variant->name, &r->least.c, t->build, &usual) != OPC_OK ||
        strcmp(usual.line, r->least.kernel) != 0)
        opc_reduction_note(r, "Run it with --kernel-line '%s'.", r->least.kernel);
}

static void shrink(opc_reduction *r)
{
    const opc_failing original = r->least;
    double seconds = r->failure->seconds;
    bool finished;
    if (is_generated(r)) {
        finished = reduce_generated(r, 0.9 * seconds);
        confirm(r, &original);
    } else {
        r->deadline = opc_now() + seconds * 2 / 3;
        finished = shrink_case(r);
        if (r->failure->target.variant)
            trim(r);
    }
    if (!finished)
        opc_reduction_note(r, "Time ran out: `opcert reduce` may shrink the case further.");
}

static opc_status reduce(opc_reduction *r)
{
    double end = opc_now() + r->failure->seconds;
    if (r->failure->status == OPC_FLAKY) /* it gives no sign to shrink by */
        opc_reduction_note(r, "The failure comes and goes, so the case was not shrunk.");
    else
        shrink(r);
    OPC_TRY(write_reproducer(r));
    if (!r->failure->target.variant) /* a user's program, which has no kernel of ours */
        return OPC_OK;
    note_kernel_line(r);
    if (r->failure->status != OPC_FLAKY)
        OPC_TRY(try_unoptimised(r));
    r->deadline = fmax(end, opc_now() + r->failure->seconds / 10);
    return find_what_matters(r);
}

static json_t *summarise(const opc_reduction *r)
{
    const opc_failure *f = r->failure;
    json_t *driver = json_object();
    static const char *const keys[] = {"platform", "version", "driver_version", "library",
                                       "environment"};
    for (int i = 0; i < OPC_COUNT(keys); i++)
        json_object_set(driver, keys[i], json_object_get(f->target.device->description, keys[i]));
    return json_pack("{ss ss ss ss ss ss ss ss sO so si ss*}", "case", r->least.c.line, "original",
                     f->c.line, "device", f->target.device->name, "variant",
                     opc_target_variant(&f->target), "build", opc_build_names[f->target.build],
                     "status", opc_outcome_names[f->status], "cause", f->cause, "kernel",
                     r->least.kernel, "notes", r->notes, "driver", driver, "tries", r->tries,
                     "opt_disable", r->unoptimised);
}

opc_status opc_reduce(const opc_failure *failure, const char *dir, json_t **summary)
{
    /* The kernel stays as it is, whatever the variant would choose for a smaller case. */
    const opc_target *t = &failure->target;
    opc_kernel kernel = {0};
    if (t->variant)
        OPC_TRY(opc_kernel_read(t->kernel ? t->kernel : t->variant->name, &failure->c, t->build,
                                &kernel));
    opc_check check = {.status = failure->status, failure->cause, failure->reason};
    opc_reduction r = {failure, opc_failure_kind_of(&check), *failure->setup,
                       .least.c = failure->c};
    memcpy(r.least.kernel, kernel.line, sizeof kernel.line);
    r.setup.golden = NULL; /* a dataset lacks the smaller cases */
    r.setup.exchange = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (r.setup.exchange < 0)
        return opc_fail("%s: %s", dir, strerror(errno));
    r.runner = (opc_runner){.setup = &r.setup, .programs = json_object()};
    r.reason = opc_json_text(failure->reason);
    r.notes = json_array();

    opc_status status = reduce(&r);
    if (status == OPC_OK && t->variant)
        status = opc_write_bug_report(&r, dir);
    json_t *all = summarise(&r);
    opc_path path = opc_path_in(dir, "reduction.json");
    if (status == OPC_OK && json_dump_file(all, path.text, JSON_INDENT(2)))
        status = opc_fail("%s: %s", path.text, strerror(errno));
    *summary = status == OPC_OK ? json_incref(all) : NULL;

    opc_runner_stop(&r.runner);
    json_t *held[] = {all, r.runner.programs, r.reason, r.notes};
    for (int i = 0; i < OPC_COUNT(held); i++)
        json_decref(held[i]);
    free(r.standalone);
    close(r.setup.exchange);
    return status;
}

/* False for a failure of the host's own code, which has no kernel to reproduce. */
static bool failure_of(const opc_check *check, opc_failure *failure)
{
    opc_target *target = &failure->target;
    *target = (opc_target){.kernel = check->kernel};
    for (int i = 0; i < failure->fleet->count; i++)
        if (failure->fleet->device[i].kind != OPC_HOST &&
            !strcmp(failure->fleet->device[i].name, check->device))
            target->device = &failure->fleet->device[i];
    if (!target->device || opc_case_read(check->line, &failure->c) != OPC_OK)
        return false;
    target->variant = opc_variant_find(failure->c.op, check->variant);
    failure->status = check->status;
    failure->cause = check->cause ? check->cause : "";
    failure->reason = check->reason;
    bool has_kernels = target->device->kind == OPC_OPENCL;
    return (target->variant || !has_kernels) && opc_build_find(check->build, &target->build);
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
