#include "conformance/run/runner.h"

#include <stdio.h>
#include <stdlib.h>

#include "conformance/worker/worker.h"

/* A new worker now and then keeps a driver's leaks from growing with the run. */
#define CHECKS_PER_WORKER 50000

/* After this many failures to start in a row, a device's other checks get the same reason. */
#define START_ATTEMPTS 3

/*
 * Some drivers hang on many generated kernels, and on some of the corpus. These are all small, so
 * each gets this many times what a passing one has taken on its device, but no less than these
 * seconds.
 */
#define SMALL_PATIENCE 30
#define SMALL_LEAST_SECONDS 20

static void replace(json_t **place, json_t *value)
{
    json_decref(*place);
    *place = value;
}

/* A generated kernel, or one of the corpus. */
static bool is_small(const opc_runner *runner)
{
    return runner->target.variant && runner->target.variant->provide;
}

static double seconds_for(const opc_runner *runner, opc_phase phase)
{
    if (phase == OPC_STARTING)
        return opc_start_timeout(runner->setup);
    const opc_device_history *past = runner->past;
    double seconds = runner->setup->timeout;
    if (seconds == OPC_DEFAULT_TIMEOUT && is_small(runner) && past->small_kernels) {
        double mean = past->small_seconds / past->small_kernels;
        seconds = fmin(seconds, fmax(SMALL_LEAST_SECONDS, SMALL_PATIENCE * mean));
    }
    return phase == OPC_BUILDING ? seconds : seconds * runner->size;
}

static void enter(opc_runner *runner, opc_phase phase)
{
    runner->phase = phase;
    runner->deadline = opc_time_awake() + seconds_for(runner, phase);
}

/* Returns how many bytes of the device's memory all workers then hold. */
static double hold_memory(opc_runner *runner, double bytes)
{
    runner->past->memory += bytes - runner->memory_held;
    runner->memory_held = bytes;
    return runner->past->memory;
}

static void answer_memory(opc_runner *runner)
{
    const json_t *capabilities =
        json_object_get(runner->target.device->description, "capabilities");
    double room =
        opc_usable_memory(json_number_value(json_object_get(capabilities, "global_memory")));
    double total = hold_memory(runner, runner->memory_wanted);
    if (total > runner->memory_wanted && total > room) {
        hold_memory(runner, 0);
        runner->phase = OPC_QUEUED;
        return;
    }
    enter(runner, OPC_RUNNING);
    opc_channel_send(&runner->process.channel, json_object());
}

static void send_request(opc_runner *runner)
{
    runner->process.tail_length = 0;
    runner->served++;
    if (runner->target.build != OPC_GENERIC)
        json_object_set_new(runner->specialised, opc_member(runner->request, "id"), json_true());
    enter(runner, OPC_RUNNING);
    opc_channel_send(&runner->process.channel, json_incref(runner->request));
}

/* This check's reply, with the outcome of an earlier check. */
static json_t *same_outcome(const opc_runner *runner, const json_t *earlier)
{
    opc_check check;
    opc_check_from_json(earlier, &check);
    return opc_reply_without_output(runner->request, check.status, check.cause, check.reason);
}

static void finish(opc_runner *runner, json_t *reply)
{
    replace(&runner->reply, reply);
    if (runner->memory_held > 0)
        hold_memory(runner, 0);
    json_t *check = json_object_get(reply, "check");
    if (runner->phase == OPC_BUILDING)
        json_object_set(runner->past->programs, json_string_value(runner->program), check);
    if (runner->phase == OPC_STARTING) {
        runner->past->failed_starts++;
        replace(&runner->past->last_start, json_incref(check));
    }
    opc_check_from_json(check, &runner->check);
    if (runner->check.status == OPC_PASS && runner->build_start > 0 && is_small(runner)) {
        runner->past->small_kernels++;
        runner->past->small_seconds += opc_time_awake() - runner->build_start;
    }
    runner->phase = OPC_FINISHED;
}

static opc_status start_worker(opc_runner *runner)
{
    const opc_device *device = runner->target.device;
    if (runner->past->failed_starts >= START_ATTEMPTS) {
        finish(runner, same_outcome(runner, runner->past->last_start));
        return OPC_OK;
    }
    const char *key = opc_member(device->description, "driver_key");
    char index[64];
    snprintf(index, sizeof index, "%d:%s", device->index, key ? key : "");
    OPC_TRY(opc_process_start(&runner->process, device->library,
                              device->kind == OPC_HOST      ? "host"
                              : device->kind == OPC_PROGRAM ? "program"
                                                            : index,
                              runner->setup));
    runner->loaded = device;
    runner->served = 0;
    replace(&runner->specialised, json_object());
    runner->unoptimised = false;
    enter(runner, OPC_STARTING);
    return OPC_OK;
}

/*
 * Two specialised programs of one case never share a worker: a driver that ran the first in place
 * of the second would pass. A generic one cannot stand in, as it finds its arguments zeroed.
 */
static bool can_serve(const opc_runner *runner, const opc_case *c, const opc_target *target)
{
    if (!runner->process.pid || runner->served >= CHECKS_PER_WORKER)
        return false;
    if (target->build != OPC_GENERIC && json_object_get(runner->specialised, c->id))
        return false;
    return runner->loaded == target->device ||
           (runner->loaded->kind == OPC_HOST && target->device->kind == OPC_HOST);
}

opc_status opc_runner_begin(opc_runner *runner, const opc_case *c, const opc_target *target,
                            json_t *extra)
{
    runner->target = *target;
    runner->past = opc_history_of(runner->history, target->device);
    runner->size = 1 + opc_case_work(c) * 0x1p-27 + opc_case_memory(c) * 0x1p-30;
    runner->build_start = 0;
    replace(&runner->first_failure, NULL);
    replace(&runner->verdict, NULL);
    replace(&runner->request, json_pack("{ssssssssss}", "id", c->id, "case", c->line, "device",
                                        target->device->name, "variant", opc_target_variant(target),
                                        "build", opc_build_names[target->build]));
    if (target->kernel)
        json_object_set_new(runner->request, "kernel", opc_json_text(target->kernel));
    if (extra)
        json_object_update(runner->request, extra);
    json_decref(extra);

    if (can_serve(runner, c, target)) {
        send_request(runner);
        return OPC_OK;
    }
    opc_process_stop(&runner->process);
    return start_worker(runner);
}

/* A program that cannot be built is tried once. */
static void answer_program(opc_runner *runner)
{
    const char *key = json_string_value(runner->program);
    json_t *state = json_object_get(runner->past->programs, key);
    if (json_is_false(state)) {
        runner->phase = OPC_WAITING;
        return;
    }
    if (json_is_object(state))
        replace(&runner->verdict, same_outcome(runner, state));
    else if (!state)
        json_object_set_new(runner->past->programs, key, json_false());
    enter(runner, runner->verdict ? OPC_RUNNING : OPC_BUILDING);
    runner->build_start = opc_time_awake();
    opc_channel_send(&runner->process.channel, json_pack("{sb}", "build", !runner->verdict));
}

static void note_built(opc_runner *runner)
{
    const char *key = json_string_value(runner->program);
    /* A small kernel's program does not come again, and a soak has no end of them. */
    if (runner->target.build == OPC_GENERIC && !is_small(runner))
        json_object_set_new(runner->past->programs, key, json_true());
    else
        json_object_del(runner->past->programs, key);
    enter(runner, OPC_RUNNING);
}

/* A wrong answer is run again. Whatever the second try gives, the first is what is recorded. */
static json_t *after_second_try(opc_runner *runner, opc_outcome second)
{
    json_t *reply = runner->first_failure, *check = json_object_get(reply, "check");
    runner->first_failure = NULL;
    if (second == OPC_PASS) {
        json_object_set_new(check, "status", json_string(opc_outcome_names[OPC_FLAKY]));
        json_object_set_new(
            check, "reason",
            json_sprintf("passed on a second try, after %s", opc_member(check, "reason")));
    }
    return reply;
}

/*
 * After an error the device may be lost, and after a stray write the worker's own memory. A
 * specialised program that fails may never have linked, which can crash its driver much later.
 */
static bool may_have_damaged(const opc_runner *runner, const opc_check *check)
{
    if (runner->phase == OPC_BUILDING || !opc_is_failure(check->status))
        return false;
    return check->status == OPC_ERROR || runner->target.build != OPC_GENERIC ||
           (check->cause && !strcmp(check->cause, opc_fault_name(OPC_OUT_OF_BOUNDS)));
}

static void take_reply(opc_runner *runner, json_t *reply, const opc_check *check)
{
    if (runner->verdict) {
        finish(runner, json_incref(runner->verdict));
        return;
    }
    bool tainted = may_have_damaged(runner, check);
    if (runner->first_failure) {
        finish(runner, after_second_try(runner, check->status));
    } else if (check->status == OPC_FAIL && !json_object_get(runner->request, "given")) {
        runner->first_failure = json_incref(reply);
        send_request(runner);
        return;
    } else {
        finish(runner, json_incref(reply));
    }
    if (tainted)
        opc_process_stop(&runner->process);
}

static void fail_worker(opc_runner *runner, opc_outcome status, const char *cause,
                        const char *reason)
{
    opc_process_stop(&runner->process);
    finish(runner, runner->first_failure
                       ? after_second_try(runner, status)
                       : opc_reply_without_output(runner->request, status, cause, reason));
}

/*
 * One build with -cl-opt-disable changes how NVIDIA's driver optimises all later ones of its
 * process. Those would not be what users get, and their faults would not repeat. A worker on
 * its first request is kept, or a check that builds both kinds would replace it for ever.
 */
static void take_program(opc_runner *runner, const json_t *message)
{
    bool unoptimised = json_is_true(json_object_get(message, "unoptimised"));
    if (runner->unoptimised && !unoptimised && runner->served > 1) {
        opc_process_stop(&runner->process);
        if (start_worker(runner) != OPC_OK)
            fail_worker(runner, OPC_ERROR, "no device", opc_error());
        return;
    }
    runner->unoptimised |= unoptimised;
    replace(&runner->program, json_incref(json_object_get(message, "program")));
    answer_program(runner);
}

static void take_message(opc_runner *runner, json_t *message)
{
    opc_check check;
    const char *error = opc_member(message, "error");
    if (json_object_get(message, "ready")) {
        runner->past->failed_starts = 0;
        send_request(runner);
    } else if (opc_member(message, "program")) {
        take_program(runner, message);
    } else if (json_object_get(message, "memory")) {
        runner->memory_wanted = json_number_value(json_object_get(message, "memory"));
        answer_memory(runner);
    } else if (json_object_get(message, "built")) {
        note_built(runner);
    } else if (opc_check_from_json(json_object_get(message, "check"), &check) == OPC_OK) {
        take_reply(runner, message, &check);
    } else {
        fail_worker(runner, OPC_ERROR, error ? "no device" : "garbled reply",
                    error ? error : "something else wrote into the worker's channel");
    }
}

static void take_death(opc_runner *runner, bool hung)
{
    const char *when = runner->phase == OPC_STARTING  ? "while opening the device"
                       : runner->phase == OPC_RUNNING ? "while running the kernel"
                                                      : "while building the program";
    char cause_buffer[32], buffer[2048];
    opc_text cause = opc_text_over(cause_buffer, sizeof cause_buffer);
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&reason, "%s, ", when);
    if (hung)
        opc_text_add(&reason, "the %s gave no answer within the time-out",
                     runner->setup->program ? "program" : "driver");
    opc_process_explain(&runner->process, hung, &cause, &reason);
    fail_worker(runner, hung ? OPC_TIMEOUT : OPC_CRASH, cause_buffer, buffer);
}

static bool is_busy(const opc_runner *runner)
{
    return runner->phase != OPC_IDLE && runner->phase != OPC_FINISHED;
}

static bool waits_for_others(const opc_runner *runner)
{
    return runner->phase == OPC_WAITING || runner->phase == OPC_QUEUED;
}

static void advance(opc_runner *runner, bool ended)
{
    for (json_t *message;
         is_busy(runner) && (message = opc_channel_take(&runner->process.channel));) {
        take_message(runner, message);
        json_decref(message);
    }
    if (!is_busy(runner))
        return;
    bool late = !waits_for_others(runner) && opc_time_awake() > runner->deadline;
    if (late && opc_process_is_suspended(&runner->process))
        enter(runner, runner->phase);
    else if (ended || late)
        take_death(runner, !ended);
}

opc_status opc_runners_step(opc_runner *runners, int count)
{
    opc_runner *busy[count];
    opc_process *processes[count];
    bool ended[count];
    int waiting = 0;
    double deadline = INFINITY;
    for (int i = 0; i < count; i++) {
        if (runners[i].phase == OPC_WAITING)
            answer_program(&runners[i]);
        if (runners[i].phase == OPC_QUEUED)
            answer_memory(&runners[i]);
        if (!is_busy(&runners[i]))
            continue;
        if (!waits_for_others(&runners[i]))
            deadline = fmin(deadline, runners[i].deadline);
        busy[waiting] = &runners[i];
        processes[waiting++] = &runners[i].process;
    }
    if (waiting)
        opc_processes_wait(processes, waiting, deadline - opc_time_awake(), ended);
    if (opc_interruption())
        return opc_fail("interrupted");
    for (int i = 0; i < waiting; i++)
        advance(busy[i], ended[i]);
    return OPC_OK;
}

opc_status opc_runner_check(opc_runner *runner, const opc_case *c, const opc_target *target,
                            json_t *extra)
{
    OPC_TRY(opc_runner_begin(runner, c, target, extra));
    while (runner->phase != OPC_FINISHED)
        OPC_TRY(opc_runners_step(runner, 1));
    return OPC_OK;
}

void opc_runner_stop(opc_runner *runner)
{
    if (runner->phase == OPC_BUILDING)
        json_object_del(runner->past->programs, json_string_value(runner->program));
    if (runner->memory_held > 0)
        hold_memory(runner, 0);
    opc_process_stop(&runner->process);
    json_decref(runner->specialised);
    json_decref(runner->request);
    json_decref(runner->first_failure);
    json_decref(runner->program);
    json_decref(runner->verdict);
    json_decref(runner->reply);
    *runner = (opc_runner){.setup = runner->setup, .history = runner->history};
}
