/* Shares an op's work among threads. No result depends on how it is shared. */
#include <stdlib.h>

#include "ref/simd/epilogue.h"

static bool run_share(opc_pass *pass, const opc_tasks *tasks, _Atomic int64_t *next)
{
    OPC_DEFAULT_FLOATS;
    opc_epilogue *epilogue = opc_alloc(sizeof *epilogue + tasks->scratch_bytes);
    if (!epilogue)
        return false;
    epilogue->pass = pass;
    epilogue->ranges = tasks->ranges;
    epilogue->count = epilogue->spans = 0;
    if (tasks->start)
        tasks->start(tasks->context, epilogue + 1);
    for (int64_t task; !pass->gave_up && (task = (*next)++) < tasks->count;)
        tasks->run(tasks->context, task, epilogue + 1, epilogue);
    opc_epilogue_flush(epilogue);
    free(epilogue);
    if (pass->large)
        atomic_thread_fence(memory_order_seq_cst);
    return true;
}

opc_status opc_run_tasks(opc_pass *pass, const opc_tasks *tasks)
{
    _Atomic int64_t next = 0;
    if (tasks->count == 1 || !opc_use_threads(tasks->work))
        return run_share(pass, tasks, &next) ? OPC_OK : opc_no_memory();
    bool done = false; /* any one thread that gets its memory runs all the tasks that are left */
#pragma omp parallel reduction(|| : done)
    done = run_share(pass, tasks, &next);
    return done ? OPC_OK : opc_no_memory();
}

#define STRETCH (128 * BLOCK) /* the outputs of one task */

typedef struct {
    opc_span_function *function;
    const void *context;
    int64_t count;
} blocks;

static void run_stretch(const void *context, int64_t task, void *scratch, opc_epilogue *epilogue)
{
    (void)scratch;
    const blocks *b = context;
    int64_t end = opc_min((task + 1) * STRETCH, b->count);
    for (int64_t index = task * STRETCH; index < end && !epilogue->pass->gave_up; index += BLOCK) {
        opc_span span = {index, (int)opc_min(BLOCK, end - index)};
        opc_epilogue_add(epilogue, span.index, span.count);
        b->function(b->context, span, epilogue);
        opc_epilogue_flush(epilogue);
    }
}

opc_status opc_run_blocks(opc_pass *pass, bool ranges, opc_span_function *function,
                          const void *context)
{
    blocks b = {function, context, opc_elements(&pass->job->c->dst.shape)};
    return opc_run_tasks(pass, &(opc_tasks){.count = opc_ceil_div(b.count, STRETCH),
                                            .work = opc_case_work(pass->job->c),
                                            .ranges = ranges,
                                            .context = &b,
                                            .run = run_stretch});
}

static void copy_span(const void *view, opc_span span, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    opc_view_read(view, job->c->type, job->input[0], span.index, span.count, epilogue->exact.word);
}

opc_status opc_run_copy(opc_pass *pass, const opc_view_axis *axes, int rank)
{
    opc_view view;
    opc_view_init(&view, axes, rank, opc_elements(&pass->job->c->input[0].shape));
    return opc_run_blocks(pass, false, copy_span, &view);
}
