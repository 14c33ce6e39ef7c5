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

static opc_choice try_case(void *context, const opc_case *c)
{
    opc_reduction *r = context;
    opc_failing candidate = r->least;
    candidate.c = *c;
    const opc_variant *variant = r->failure->target.variant;
    return !variant || variant->takes(c) ? opc_reduction_try(r, &candidate) : OPC_UNFIT;
}

bool opc_shrink_case(opc_reduction *r)
{
    opc_case c = r->least.c;
    return opc_shrink(&c, try_case, r);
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

static void shrink(opc_reduction *r)
{
    double seconds = r->failure->seconds;
    bool finished = seconds > 0;
    if (r->failure->status == OPC_FLAKY) { /* it gives no sign to shrink by */
        opc_reduction_note(r, "The failure comes and goes, so the case was not shrunk.");
        return;
    }
    if (finished && opc_is_generated(r)) {
        finished = opc_reduce_generated(r, 0.9 * seconds);
    } else if (finished) {
        r->deadline = opc_now() + seconds * 2 / 3;
        finished = opc_shrink_case(r);
        if (r->failure->target.variant)
            trim(r);
    }
    if (!finished)
        opc_reduction_note(r, "Time ran out: `opcert reduce` may shrink the case further.");
}

/* Workers write into the folder that they were started with. */
static opc_status move_to(opc_reduction *r, const char *dir)
{
    opc_runner_stop(&r->runner);
    if (r->setup.exchange > 0)
        close(r->setup.exchange);
    snprintf(r->dir.text, sizeof r->dir.text, "%s", dir);
    mkdir(dir, 0777);
    r->setup.exchange = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return r->setup.exchange < 0 ? opc_fail("%s: %s", dir, strerror(errno)) : OPC_OK;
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

static opc_status reduce(opc_reduction *r)
{
    double seconds = r->failure->seconds, end = opc_now() + seconds;
    if (!r->least.standalone)
        shrink(r);
    opc_path fixed = opc_path_in(r->dir.text, "fixed");
    if (opc_reduce_plain_kernel(r, end - opc_now()))
        OPC_TRY(move_to(r, fixed.text));
    OPC_TRY(write_reproducer(r));
    if (!r->failure->target.variant) /* a user's program, which has no kernel of ours */
        return OPC_OK;
    note_kernel_line(r);
    if (seconds > 0 && r->failure->status != OPC_FLAKY) /* every bug tracker asks */
        OPC_TRY(opc_try_unoptimised(r));
    r->deadline = fmax(end, opc_now() + seconds / 10);
    if (seconds > 0)
        OPC_TRY(opc_find_what_matters(r));
    return opc_write_bug_report(r);
}

static int kernel_lines(const char *dir)
{
    FILE *in = fopen(opc_path_in(dir, "kernel.cl").text, "r");
    int lines = 0;
    for (int c; in && (c = getc(in)) != EOF;)
        lines += c == '\n';
    if (in)
        fclose(in);
    return lines;
}

static json_t *summarise(const opc_reduction *r, const char *dir, double seconds)
{
    const opc_failure *f = r->failure;
    json_t *driver = json_object();
    static const char *const keys[] = {"platform", "version", "driver_version", "library",
                                       "environment"};
    for (int i = 0; i < OPC_COUNT(keys); i++)
        json_object_set(driver, keys[i], json_object_get(f->target.device->description, keys[i]));
    return json_pack(
        "{ss ss ss ss ss ss ss ss sO so si si si ss*}", "case", r->least.c.line, "original",
        f->c.line, "device", f->target.device->name, "variant", opc_target_variant(&f->target),
        "build", opc_build_names[f->target.build], "status", opc_outcome_names[f->status], "cause",
        f->cause, "kernel", r->least.kernel, "notes", r->notes, "driver", driver, "tries", r->tries,
        "lines", kernel_lines(dir), "seconds", (int)ceil(seconds), "opt_disable", r->unoptimised);
}

opc_status opc_reduce(const opc_failure *failure, const char *dir, json_t **summary)
{
    /* The kernel stays as it is, whatever the variant would choose for a smaller case. */
    const opc_target *t = &failure->target;
    double start = opc_now();
    opc_kernel kernel = {0};
    if (t->variant)
        OPC_TRY(opc_kernel_read(t->kernel ? t->kernel : t->variant->name, &failure->c, t->build,
                                &kernel));
    opc_check check = {.status = failure->status, failure->cause, failure->reason};
    opc_reduction r = {failure, opc_failure_kind_of(&check), *failure->setup,
                       .least.c = failure->c};
    memcpy(r.least.kernel, kernel.line, sizeof kernel.line);
    opc_files files = {0};
    if (t->variant == &opc_corpus_variant && r.setup.kernel_dir)
        opc_files_replace(&files, r.setup.kernel_dir);
    r.least.standalone = opc_corpus_text(&files, kernel.line);
    r.exact = r.least.standalone;
    r.setup.golden = NULL; /* a dataset lacks the smaller cases */
    r.setup.exchange = 0;
    opc_history history = {0};
    r.runner = (opc_runner){.setup = &r.setup, .history = &history};
    r.reason = opc_json_text(failure->reason);
    r.notes = json_array();

    opc_status status = move_to(&r, dir);
    if (status == OPC_OK)
        status = reduce(&r);
    json_t *all = summarise(&r, dir, opc_now() - start);
    opc_path path = opc_path_in(dir, "reduction.json");
    if (status == OPC_OK && json_dump_file(all, path.text, JSON_INDENT(2)))
        status = opc_fail("%s: %s", path.text, strerror(errno));
    *summary = status == OPC_OK ? json_incref(all) : NULL;

    opc_runner_stop(&r.runner);
    opc_history_release(&history);
    json_t *held[] = {all, r.reason, r.notes};
    for (int i = 0; i < OPC_COUNT(held); i++)
        json_decref(held[i]);
    free(r.standalone);
    opc_files_release(&files);
    if (r.setup.exchange > 0)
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
    json_t *summary;
    OPC_TRY(opc_reduce(failure, dir, &summary));
    json_decref(summary);
    return OPC_OK;
}

opc_status opc_reduce_findings(const opc_fleet *fleet, const opc_setup *setup, const char *out,
                               double seconds, opc_recorder *recorder)
{
    opc_findings findings;
    OPC_TRY(opc_recorder_findings(recorder, &findings));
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
