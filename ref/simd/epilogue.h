/*
 * Where an op's SIMD code puts its results. The epilogue collects them into blocks, applies the
 * post-ops, converts and stores. Each thread has its own.
 */
#ifndef OPC_EPILOGUE_H
#define OPC_EPILOGUE_H

#include <stdatomic.h>

#include "ref/simd/block.h"
#include "ref/simd/view.h"

#define opc_run_tasks TIERED(opc_run_tasks)
#define opc_run_blocks TIERED(opc_run_blocks)
#define opc_run_copy TIERED(opc_run_copy)
#define opc_epilogue_flush TIERED(opc_epilogue_flush)
#define opc_exact_narrow TIERED(opc_exact_narrow)
#define opc_exact_store TIERED(opc_exact_store)
#define opc_bounded_narrow TIERED(opc_bounded_narrow)
#define opc_bounded_store TIERED(opc_bounded_store)

/*
 * One attempt at a job. A pass that is not `bounded` writes no lo and hi, and gives up at the first
 * element that may have two right answers; a bounded pass then follows.
 */
typedef struct {
    const opc_job *job;
    bool bounded;
    bool large; /* see store_result() */
    atomic_bool gave_up;
    opc_view channels; /* reads an operand of the scope `channel` */
} opc_pass;

/* `count` outputs from dense position `index` on. */
typedef struct {
    int64_t index;
    int count;
} opc_span;

typedef struct {
    opc_pass *pass;
    bool ranges; /* the op writes to `bounded`, which only a bounded pass allows, and not `exact` */
    int count, spans;
    opc_span span[BLOCK];
    opc_exact_block exact;
    opc_bounded_block bounded;
    /* Free for the op's use between flushes. */
    opc_exact_block exact_operand;
    opc_bounded_block operand;
} opc_epilogue;

/* Each op's simd.c defines its function, which hands every output to an epilogue once. */
#define OPC_OP(name) opc_status TIERED(opc_##name##_simd)(opc_pass * pass);
#include "ref/core/op_list.h"
#undef OPC_OP

typedef struct {
    int64_t count;
    double work; /* in element operations: it decides whether threads are worth starting */
    bool ranges;
    size_t scratch_bytes; /* for each thread */
    const void *context;
    void (*start)(const void *context, void *scratch); /* once on each thread; may be NULL */
    void (*run)(const void *context, int64_t task, void *scratch, opc_epilogue *epilogue);
} opc_tasks;

opc_status opc_run_tasks(opc_pass *pass, const opc_tasks *tasks);

/* For an op that computes any span of outputs: it writes them to the start of the epilogue's block.
 */
typedef void opc_span_function(const void *context, opc_span span, opc_epilogue *epilogue);
opc_status opc_run_blocks(opc_pass *pass, bool ranges, opc_span_function *function,
                          const void *context);

/* For an op that only moves the elements of its first input. */
opc_status opc_run_copy(opc_pass *pass, const opc_view_axis *axes, int rank);

void opc_epilogue_flush(opc_epilogue *epilogue);

/* Returns the place in the block for up to BLOCK outputs. The caller may write WORDS too many. */
static inline int opc_epilogue_add(opc_epilogue *epilogue, int64_t index, int count)
{
    if (epilogue->count + count > BLOCK)
        opc_epilogue_flush(epilogue);
    int last = epilogue->spans - 1;
    if (last >= 0 && epilogue->span[last].index + epilogue->span[last].count == index)
        epilogue->span[last].count += count;
    else
        epilogue->span[epilogue->spans++] = (opc_span){index, count};
    epilogue->count += count;
    return epilogue->count - count;
}

static inline void opc_epilogue_give_up(opc_epilogue *epilogue)
{
    atomic_store_explicit(&epilogue->pass->gave_up, true, memory_order_relaxed);
}

/*
 * The conversion to the output's type: in place, or into the result. `integer` says that the block
 * holds s32 values. The exact ones return false where the pass must give up.
 */
bool opc_exact_narrow(opc_epilogue *epilogue, bool integer);
bool opc_exact_store(opc_epilogue *epilogue, bool integer);
void opc_bounded_narrow(opc_epilogue *epilogue, bool integer);
void opc_bounded_store(opc_epilogue *epilogue, bool integer);

#endif
