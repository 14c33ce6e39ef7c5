/*
 * Each job walks a stretch of the selection for one OpenCL device, or for all host devices, which
 * share a scalar reference. A job that runs out takes over half of the longest stretch. So workers
 * seldom change drivers, and start far apart, on different programs. Unoptimised builds are put
 * off to the end, since any other build after one takes a new worker.
 */
#include "conformance/run/pool.h"

#include <stdlib.h>

#include "conformance/report/map.h"
#include "conformance/worker/worker.h"

/* After a larger case a worker is replaced, which gives its memory back. */
#define KEPT_MEMORY 0x1p29

typedef struct {
    int device; /* the first of the host devices stands for them all */
    int64_t offset, end;
    bool put_off; /* it is one case, of which only the unoptimised builds are left */
} stretch;

typedef struct {
    stretch todo;
    opc_case c;
    opc_sample sample;
    opc_targets targets;
    int next;      /* of the targets */
    double memory; /* that its case has been granted */
} job;

typedef struct {
    opc_pool *pool;
    const opc_selection *selection;
    job *jobs;
    int unstarted, groups; /* devices from `unstarted` up to `groups` have no job yet */
    double memory;
    stretch *later;
    size_t laters;
} schedule;

static int64_t left_of(const stretch *s)
{
    return s->end - s->offset;
}

static void find_stretch(schedule *s, stretch *mine)
{
    if (s->unstarted < s->groups) {
        *mine = (stretch){s->unstarted++, 0, s->selection->bytes, false};
        return;
    }
    stretch *longest = mine;
    int64_t most = 0;
    for (int i = 0; i < s->pool->jobs; i++) {
        stretch *other = &s->jobs[i].todo;
        int64_t worth = left_of(other) * (other->device == mine->device ? 16 : 1);
        if (worth > most) {
            most = worth;
            longest = other;
        }
    }
    if (!most && s->laters) {
        *mine = s->later[--s->laters];
        return;
    }
    int64_t middle = opc_selection_align(s->selection, longest->offset + left_of(longest) / 2);
    stretch taken = {longest->device, middle < longest->end ? middle : longest->offset,
                     longest->end, false};
    longest->end = taken.offset;
    *mine = taken;
}

/* Whether this generated kernel has hung on its device. `now` records that it has. */
static bool has_hung(opc_pool *pool, const opc_target *target, bool now)
{
    if (target->variant != &opc_generated_variant)
        return false;
    char key[OPC_MAX_KERNEL_LINE + 16];
    snprintf(key, sizeof key, "%d %s", target->build, target->kernel);
    json_t *hung = opc_history_of(&pool->history, target->device)->hung;
    if (now)
        json_object_set_new(hung, key, json_true());
    return json_object_get(hung, key);
}

static opc_status record(schedule *s, const opc_case *c, const opc_check *check)
{
    OPC_TRY(opc_recorder_add(s->pool->recorder, c, check));
    s->pool->cut_short |= s->pool->fail_fast && opc_recorder_failing(s->pool->recorder);
    return OPC_OK;
}

/* Keeps the targets that have to be run, and records a skip for those that cannot be. */
static opc_status sift_targets(schedule *s, job *j)
{
    int kept = 0;
    for (int i = 0; i < j->targets.count; i++) {
        const opc_target *target = &j->targets.item[i];
        opc_check skip = {.id = j->c.id,
                          .line = j->c.line,
                          .device = target->device->name,
                          .variant = opc_target_variant(target),
                          .build = opc_build_names[target->build],
                          .kernel = target->kernel,
                          .status = OPC_SKIP,
                          .reason = "the case needs more memory than --max-memory allows"};
        if (opc_recorder_has(s->pool->recorder, &skip))
            continue;
        bool hung = has_hung(s->pool, target, false);
        if (hung)
            skip.reason = "this kernel has already timed out on another case";
        if (hung || opc_case_memory(&j->c) > s->pool->max_memory)
            OPC_TRY(record(s, &j->c, &skip));
        else
            j->targets.item[kept++] = *target;
    }
    j->targets.count = kept;
    return OPC_OK;
}

/* A run with a deadline might never come back to it. */
static bool can_wait(const opc_pool *pool, const opc_target *target)
{
    return isinf(pool->deadline) && (target->build == OPC_UNOPTIMISED ||
                                     (target->kernel && strcasestr(target->kernel, "opt_disable")));
}

/* Keeps the targets whose turn it is, of the case at `start`. */
static opc_status put_off_targets(schedule *s, job *j, int64_t start)
{
    int all = j->targets.count;
    j->targets.count = 0;
    for (int i = 0; i < all; i++)
        if (can_wait(s->pool, &j->targets.item[i]) == j->todo.put_off)
            j->targets.item[j->targets.count++] = j->targets.item[i];
    if (j->todo.put_off || j->targets.count == all)
        return OPC_OK;
    stretch *later = opc_make_room(s->later, s->laters, sizeof *later);
    if (!later)
        return opc_no_memory();
    s->later = later;
    later[s->laters++] = (stretch){j->todo.device, start, j->todo.offset, true};
    return OPC_OK;
}

/* Leaves the job with no targets if nothing is left to do. */
static opc_status next_case(schedule *s, job *j)
{
    const opc_fleet *fleet = s->pool->fleet;
    j->next = j->targets.count = 0;
    while (!j->targets.count && opc_now() < s->pool->deadline) {
        if (!left_of(&j->todo))
            find_stretch(s, &j->todo);
        if (!left_of(&j->todo))
            break;
        int64_t start = j->todo.offset;
        OPC_TRY(opc_selection_read(s->selection, &j->todo.offset, &j->c, &j->sample));
        int last =
            fleet->device[j->todo.device].kind == OPC_HOST ? fleet->count - 1 : j->todo.device;
        for (int i = j->todo.device; i <= last; i++)
            opc_add_targets(&j->targets, s->pool->options, &fleet->device[i], &j->c, &j->sample);
        OPC_TRY(put_off_targets(s, j, start));
        OPC_TRY(sift_targets(s, j));
    }
    return OPC_OK;
}

/* Records what the runner has finished, and gives it its next check if there is one. */
static opc_status tend(schedule *s, job *j, opc_runner *runner)
{
    if (runner->phase == OPC_FINISHED) {
        runner->phase = OPC_IDLE;
        if (runner->check.status == OPC_TIMEOUT)
            has_hung(s->pool, &runner->target, true);
        OPC_TRY(record(s, &j->c, &runner->check));
    }
    if (runner->phase != OPC_IDLE || s->pool->cut_short)
        return OPC_OK;
    if (j->next == j->targets.count) {
        if (j->memory > KEPT_MEMORY)
            opc_runner_stop(runner);
        s->memory -= j->memory;
        j->memory = 0;
        OPC_TRY(next_case(s, j));
    }
    if (!j->targets.count)
        return OPC_OK;
    if (j->memory == 0) {
        if (s->memory + opc_case_memory(&j->c) > s->pool->max_memory)
            return OPC_OK;
        j->memory = opc_case_memory(&j->c);
        s->memory += j->memory;
    }
    return opc_runner_begin(runner, &j->c, &j->targets.item[j->next++], NULL);
}

static opc_status run_jobs(schedule *s)
{
    opc_pool *pool = s->pool;
    for (bool working = true; working && !pool->cut_short;) {
        OPC_TRY(opc_runners_step(pool->runners, pool->jobs));
        working = false;
        for (int i = 0; i < pool->jobs; i++) {
            OPC_TRY(tend(s, &s->jobs[i], &pool->runners[i]));
            working |= s->jobs[i].targets.count > 0;
        }
    }
    return OPC_OK;
}

opc_status opc_pool_run(opc_pool *pool, const opc_selection *selection)
{
    if (!pool->runners) {
        pool->runners = calloc((size_t)pool->jobs, sizeof *pool->runners);
        for (int i = 0; pool->runners && i < pool->jobs; i++)
            pool->runners[i] =
                (opc_runner){.setup = &pool->options->setup, .history = &pool->history};
    }
    int drivers = opc_fleet_drivers(pool->fleet);
    schedule s = {.pool = pool,
                  .selection = selection,
                  .jobs = calloc((size_t)pool->jobs, sizeof(job)),
                  .groups = drivers + (pool->fleet->count > drivers)};
    opc_status status = pool->runners && s.jobs ? run_jobs(&s) : opc_no_memory();
    free(s.jobs);
    free(s.later);
    return status;
}

void opc_pool_release(opc_pool *pool)
{
    for (int i = 0; pool->runners && i < pool->jobs; i++)
        opc_runner_stop(&pool->runners[i]);
    free(pool->runners);
    opc_history_release(&pool->history);
    pool->runners = NULL;
}
