/* One check: plan, build, guard, run and judge. */
#include <stdio.h>
#include <stdlib.h>

#include "conformance/devices/program.h"
#include "conformance/plan/standalone.h"
#include "conformance/plan/user_launch.h"
#include "conformance/report/wrong_inputs.h"
#include "conformance/reproducer/reproducer.h"
#include "conformance/worker/worker.h"
#include "ref/core/random.h"

/* The scalar code's share of a case, in terms: about two seconds. Larger cases are sampled. */
#define SCALAR_WORK 0x1p26
#define SAMPLE 4

static json_t *without_output(const opc_worker *w, const json_t *request, opc_run_status status)
{
    bool declined = status == OPC_DECLINED;
    return opc_reply_without_output(request,
                                    declined                 ? OPC_SKIP
                                    : status == OPC_REJECTED ? OPC_FAIL
                                                             : OPC_ERROR,
                                    declined ? NULL : w->error.cause, w->error.reason);
}

static opc_run_status refuse(opc_worker *w, opc_run_status status, const char *cause,
                             const char *reason)
{
    snprintf(w->error.cause, sizeof w->error.cause, "%s", cause);
    snprintf(w->error.reason, sizeof w->error.reason, "%s", reason);
    return status;
}

static opc_status plan_kernel(opc_worker *w, const json_t *request)
{
    const opc_case *c = &w->subject.c;
    const char *line = opc_member(request, "kernel"), *text = opc_member(request, "standalone");
    opc_plan_options options = {&w->limits, &w->files, w->build_options};
    opc_build build = OPC_GENERIC;
    opc_build_find(opc_member(request, "build"), &build);
    json_t *launch = json_object_get(request, "launch");
    if (launch)
        return opc_user_launch_plan(launch, OPC_EXCHANGE_FD, c, &w->limits, &w->plan,
                                    &w->device->model);
    if (text)
        return opc_standalone_plan(text, c, build, &options, &w->plan);
    opc_kernel kernel;
    OPC_TRY(opc_kernel_read(line ? line : opc_member(request, "variant"), c, build, &kernel));
    OPC_TRY(opc_kernel_plan(&kernel, c, &options, &w->plan));
    return json_object_get(request, "trim") ? opc_trim_programs(&w->plan) : OPC_OK;
}

static opc_run_status make_plan(opc_worker *w, const json_t *request)
{
    const opc_case *c = &w->subject.c;
    opc_plan_release(&w->plan);
    if (!w->device->build) {
        opc_plan_begin(&w->plan, c, &w->device->limits);
        for (int i = 0; i < c->inputs; i++)
            opc_plan_add_buffer(&w->plan, opc_input_buffer(c, i, !w->device->takes_packed));
        return OPC_RAN;
    }
    if (plan_kernel(w, request) != OPC_OK)
        return refuse(w, OPC_FAILED, "no plan", opc_error());
    return w->plan.skip[0] ? refuse(w, OPC_DECLINED, "", w->plan.skip) : OPC_RAN;
}

/* The harness hears of each build first: it knows which programs have killed other workers. */
static opc_run_status build(opc_worker *w, const opc_program *program)
{
    if (w->device->has_built(w->device, program))
        return OPC_RAN;
    char key[33];
    opc_sha256_hex(program->source, program->length, key, 16);
    opc_sha256_hex(program->options, strlen(program->options), key + 16, 16);
    key[0] = (char)('0' + program->form);
    bool unoptimised = strstr(program->options, "-cl-opt-disable");
    opc_channel_send(&w->channel, json_pack("{sssb}", "program", key, "unoptimised", unoptimised));
    json_t *answer = opc_channel_receive(&w->channel);
    bool allowed = json_is_true(json_object_get(answer, "build"));
    json_decref(answer);
    if (!allowed)
        return refuse(w, OPC_DECLINED, "", "the program does not build");
    OPC_RUN_TRY(w->device->build(w->device, program, &w->error));
    opc_channel_send(&w->channel, json_pack("{sb}", "built", true));
    return OPC_RAN;
}

/* Plans and builds, and does so again with smaller work-groups while a kernel's own limit is lower.
 */
static opc_run_status fit_plan(opc_worker *w, const json_t *request, bool may_build)
{
    for (;;) {
        OPC_RUN_TRY(make_plan(w, request));
        for (int i = 0; i < w->plan.program_count; i++) {
            if (!may_build && !w->device->has_built(w->device, &w->plan.program[i]))
                return OPC_RAN;
            OPC_RUN_TRY(build(w, &w->plan.program[i]));
        }
        size_t limit = w->device->group_limit ? w->device->group_limit(w->device, &w->plan) : 0;
        if (!limit || limit >= w->limits.largest_group)
            return OPC_RAN;
        w->limits.largest_group = limit;
    }
}

/* Workers share a device's memory, and the harness says when there is enough. */
static void await_memory(opc_worker *w)
{
    if (w->memory.shared || !w->device->release)
        return;
    opc_channel_send(&w->channel,
                     json_pack("{sI}", "memory", (json_int_t)opc_plan_memory(&w->plan)));
    json_decref(opc_channel_receive(&w->channel));
}

static opc_run_status confirm(opc_worker *w, const int64_t *indices, int count)
{
    const opc_subject *s = &w->subject;
    bool agrees = true;
    if (count && !s->by_scalar)
        OPC_RUN_TRY(opc_run_check(
            opc_result_confirm(s->reference, &s->inputs, indices, count, &agrees), &w->error));
    return agrees ? OPC_RAN
                  : refuse(w, OPC_FAILED, "references differ",
                           "opcert's scalar code does not confirm its SIMD reference here, so the "
                           "driver is not blamed: please report this case");
}

static double scalar_work(const opc_case *c)
{
    return opc_case_work(c) + 4 * (double)opc_elements(&c->dst.shape);
}

/*
 * An interval that was too wide would let a wrong output pass, so the scalar code recomputes some
 * elements of every reference: more of them for a tier, which would otherwise judge itself.
 */
static opc_run_status confirm_sample(opc_worker *w)
{
    const opc_case *c = &w->subject.c;
    int64_t elements = opc_elements(&c->dst.shape);
    double each = scalar_work(c) / (double)elements * (double)c->row.length;
    int count = 2 + (int)fmin(SCALAR_WORK / 4 / each, w->is_tier ? 1 << 18 : SAMPLE);
    int64_t *indices = malloc((size_t)count * sizeof *indices);
    if (!indices)
        return opc_run_check(OPC_NO_MEMORY, &w->error);
    for (int i = 0; i < count; i++) {
        uint64_t random = opc_random(c->seed, 0, (uint64_t)i).v[0];
        indices[i] = i < 2 ? i * (elements - 1) : opc_take(&random, elements);
    }
    opc_run_status status = confirm(w, indices, count);
    free(indices);
    return status;
}

/* The best tier judges every device but a tier, which the scalar code judges if it has the time. */
static opc_run_status make_reference(opc_worker *w, const json_t *request)
{
    opc_subject *s = &w->subject;
    const opc_model allowed = opc_plan_model(&w->plan, w->device->model), *model = &allowed;
    bool scalar = w->is_tier && scalar_work(&s->c) <= SCALAR_WORK;
    bool other_fill = s->reference && s->reference->model.relaxed != model->relaxed;
    if (w->plan.answer || s->answered || other_fill) {
        opc_result_free(s->reference);
        opc_inputs_release(&s->inputs);
        s->reference = NULL;
        s->inputs.data[0] = w->plan.answer;
        s->answered = w->plan.answer;
    }
    /* Padding that differs only costs a new reference. */
    if (s->reference && s->by_scalar == scalar &&
        !memcmp(&s->reference->model, model, offsetof(opc_model, watcher)))
        return OPC_RAN;
    opc_result_free(s->reference);
    s->reference = NULL;
    s->by_scalar = scalar;
    if (opc_subject_load(s, request, w->golden, model) != OPC_OK ||
        opc_compute(&s->c, &s->inputs, model, scalar ? NULL : w->judge, &s->reference) != OPC_OK)
        return refuse(w, OPC_FAILED, "no reference", opc_error());
    opc_run_status status = scalar ? OPC_RAN : confirm_sample(w);
    if (status != OPC_RAN) {
        opc_result_free(s->reference);
        s->reference = NULL;
    }
    return status;
}

static opc_run_status run(opc_worker *w, const json_t *request, opc_timings *timings)
{
    const opc_subject *s = &w->subject;
    OPC_RUN_TRY(fit_plan(w, request, true));
    OPC_RUN_TRY(make_reference(w, request));
    opc_guarded_lay_out(&w->memory, &w->plan, &s->inputs, s->reference);
    await_memory(w);
    if (timings->count)
        OPC_RUN_TRY(w->device->time(w->device, &w->memory, timings, &w->error));
    OPC_RUN_TRY(w->device->run(w->device, &w->memory, &w->error));
    return confirm(w, w->memory.verdict.index, w->memory.verdict.shown);
}

/* It builds and launches nothing, so it is safe for a check that crashes the driver. */
static opc_run_status reproduce(opc_worker *w, const json_t *request)
{
    char dir[32];
    snprintf(dir, sizeof dir, "/proc/self/fd/%d", OPC_EXCHANGE_FD);
    OPC_RUN_TRY(fit_plan(w, request, false));
    OPC_RUN_TRY(make_reference(w, request));
    if (!w->device->build) {
        opc_guarded_lay_out(&w->memory, &w->plan, &w->subject.inputs, w->subject.reference);
        return opc_program_write_request(&w->memory, dir) == OPC_OK
                   ? OPC_RAN
                   : refuse(w, OPC_FAILED, "no reproducer", opc_error());
    }
    opc_reproduction what = {&w->plan, w->device->description, &w->subject.inputs,
                             w->subject.reference};
    return opc_reproducer_write(&what, dir) == OPC_OK
               ? OPC_RAN
               : refuse(w, OPC_FAILED, "no reproducer", opc_error());
}

static opc_run_status time_copies(opc_worker *w, size_t bytes, opc_timings *timings)
{
    timings->count = 15;
    OPC_RUN_TRY(w->device->time_copy(w->device, &bytes, timings, &w->error));
    for (int i = 0; i < timings->count; i++)
        timings->seconds[i] /= (double)bytes;
    return OPC_RAN;
}

static json_t *reply_with_limits(const opc_worker *w, const json_t *request)
{
    json_t *reply = opc_reply_without_output(request, OPC_PASS, NULL, NULL), *bytes = json_array();
    for (size_t i = 0; i < sizeof(opc_limits); i++)
        json_array_append_new(bytes, json_integer(((const uint8_t *)&w->device->limits)[i]));
    json_object_set_new(reply, "limits", bytes);
    return reply;
}

json_t *opc_serve(opc_worker *w, const json_t *request)
{
    if (json_object_get(request, "limits"))
        return reply_with_limits(w, request);
    size_t copied = (size_t)json_integer_value(json_object_get(request, "copy"));
    bool reproducing = json_object_get(request, "reproduce");
    w->limits = w->device->limits;
    opc_timings timings;
    timings.count = (int)json_integer_value(json_object_get(request, "time"));
    if ((copied || timings.count) && !w->device->time)
        return opc_reply_without_output(request, OPC_SKIP, NULL, "a program is not timed");
    opc_run_status status = copied        ? time_copies(w, copied, &timings)
                            : reproducing ? reproduce(w, request)
                                          : run(w, request, &timings);
    if (status != OPC_RAN)
        return without_output(w, request, status);
    char buffer[2048];
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    opc_check check = {.status = OPC_PASS};
    opc_wrong_inputs_text wrong_inputs;
    if (!copied && !reproducing) {
        check.sub_groups = w->plan.sub_groups;
        opc_check_set_verdict(&check, w->subject.reference, w->memory.dense, &w->memory.verdict,
                              &reason);
        if (w->memory.verdict.wrong) {
            wrong_inputs =
                opc_find_wrong_inputs(w->subject.reference, &w->subject.inputs, w->memory.dense);
            check.wrong_inputs = wrong_inputs.text;
        }
        opc_subject_export(&w->subject, w->memory.dense);
    }
    if (w->device->release)
        w->device->release(w->device);
    return opc_reply(request, &check, &timings);
}
