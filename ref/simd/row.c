#include "ref/simd/row.h"

#include "ref/simd/element.h"

enum { VECTORS = OPC_ROW_LANES / DOUBLES };

void opc_row_reader_init(opc_row_reader *reader, const opc_job *job, int input,
                         const opc_shape *shape, const opc_rows *rows)
{
    int rank = rows->shape.rank, along = rank;
    int across = rank - __builtin_popcount(rows->axes & ((1u << rank) - 1));
    opc_view_axis axes[OPC_MAX_RANK];
    int64_t pitch = 1;
    for (int axis = rank - 1, own = shape->rank - 1; axis >= 0; axis--, own--) {
        int64_t size = own >= 0 ? shape->dim[own] : 1;
        axes[rows->axes >> axis & 1 ? --along : --across] =
            (opc_view_axis){rows->shape.dim[axis], size, pitch, NULL};
        pitch *= size;
    }
    opc_view_init(&reader->view, axes, rank, pitch);
    reader->type = job->c->input[input].type;
    reader->data = job->input[input];
}

void opc_row_read(const opc_row_reader *reader, int64_t position, int64_t count, double *out)
{
    opc_exact_block block;
    bool integer = is_integer(reader->type);
    for (int64_t done = 0; done < count; done += BLOCK) {
        int some = (int)opc_min(BLOCK, count - done);
        opc_view_read(&reader->view, reader->type, reader->data, position + done, some, block.word);
        for (int i = some; i < opc_row_room(some); i += WORDS)
            store_words(block.word + i, words(0));
        for (int i = 0; i < opc_row_room(some); i += WORDS) {
            vi x = load_words(block.word + i);
            store_doubles(out + done + i, as_doubles(x, 0, integer));
            store_doubles(out + done + i + DOUBLES, as_doubles(x, 1, integer));
        }
    }
}

INLINE vd folded(opc_fold how, double a, vd before, vd x)
{
    switch (how) {
    case OPC_FOLD_SUM: return before + x;
    case OPC_FOLD_MAGNITUDES: return before + absolute(x);
    case OPC_FOLD_SQUARES: return before + (x - a) * (x - a);
    case OPC_FOLD_UNLIKE: return choose(eq(absolute(x), doubles(a)), before, before + 1);
    case OPC_FOLD_PRODUCT: return before * x;
    case OPC_FOLD_GROWTH: return before * higher(doubles(1), absolute(x));
    case OPC_FOLD_MIN: return lower(before, x);
    default: return higher(before, x);
    }
}

INLINE void fold_as(opc_fold how, double a, const double *x, int64_t count, opc_lanes *lanes)
{
    vd lane[VECTORS];
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        lane[v] = load_doubles(lanes->lane + v * DOUBLES);
    int64_t i = 0;
    for (; i + OPC_ROW_LANES <= count; i += OPC_ROW_LANES) {
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            lane[v] = folded(how, a, lane[v], load_doubles(x + i + v * DOUBLES));
    }
    UNROLL
    for (int v = 0; v < VECTORS; v++, i += DOUBLES) {
        if (i < count)
            lane[v] =
                choose(is_before(i, count), folded(how, a, lane[v], load_doubles(x + i)), lane[v]);
        store_doubles(lanes->lane + v * DOUBLES, lane[v]);
    }
}

void opc_row_fold(opc_fold how, double a, const double *x, int64_t count, opc_lanes *lanes)
{
    switch (how) {
    case OPC_FOLD_SUM: fold_as(OPC_FOLD_SUM, a, x, count, lanes); break;
    case OPC_FOLD_MAGNITUDES: fold_as(OPC_FOLD_MAGNITUDES, a, x, count, lanes); break;
    case OPC_FOLD_SQUARES: fold_as(OPC_FOLD_SQUARES, a, x, count, lanes); break;
    case OPC_FOLD_UNLIKE: fold_as(OPC_FOLD_UNLIKE, a, x, count, lanes); break;
    case OPC_FOLD_PRODUCT: fold_as(OPC_FOLD_PRODUCT, a, x, count, lanes); break;
    case OPC_FOLD_GROWTH: fold_as(OPC_FOLD_GROWTH, a, x, count, lanes); break;
    case OPC_FOLD_MIN: fold_as(OPC_FOLD_MIN, a, x, count, lanes); break;
    default: fold_as(OPC_FOLD_MAX, a, x, count, lanes);
    }
}

double opc_row_total(opc_fold how, double a, const double *x, int64_t count)
{
    opc_lanes lanes = {{0}};
    opc_row_fold(how, a, x, count, &lanes);
    return opc_lanes_sum(&lanes);
}

double opc_row_extreme(opc_fold how, const double *x, int64_t count)
{
    bool most = how == OPC_FOLD_MAX;
    opc_lanes lanes = opc_lanes_of(most ? -INFINITY : INFINITY);
    opc_row_fold(how, 0, x, count, &lanes);
    double extreme = lanes.lane[0];
    for (int i = 1; i < OPC_ROW_LANES; i++)
        if (most ? lanes.lane[i] > extreme : lanes.lane[i] < extreme)
            extreme = lanes.lane[i];
    return extreme + 0.0; /* the order decides which zero wins */
}

int opc_row_place(opc_epilogue *epilogue, int64_t index, int64_t step, int count)
{
    if (step == 1)
        return opc_epilogue_add(epilogue, index, count);
    if (epilogue->count + count > BLOCK)
        opc_epilogue_flush(epilogue);
    for (int i = 0; i < count; i++)
        opc_epilogue_add(epilogue, index + i * step, 1);
    return epilogue->count - count;
}

typedef struct {
    opc_row_function *function;
    const void *context;
    int64_t count, each; /* rows in all, and in a task */
} row_tasks;

static void run_some(const void *context, int64_t task, void *scratch, opc_epilogue *epilogue)
{
    const row_tasks *t = context;
    for (int64_t row = task * t->each; row < opc_min((task + 1) * t->each, t->count); row++)
        t->function(t->context, row, scratch, epilogue);
}

opc_status opc_run_rows(opc_pass *pass, int64_t count, int64_t room, opc_row_function *function,
                        const void *context)
{
    double work = opc_case_work(pass->job->c);
    row_tasks t = {function, context, count, 1 + (int64_t)(0x1p16 * (double)count / work)};
    return opc_run_tasks(pass, &(opc_tasks){.count = opc_ceil_div(count, t.each),
                                            .work = work,
                                            .ranges = true,
                                            .scratch_bytes = (size_t)room * sizeof(double),
                                            .context = &t,
                                            .run = run_some});
}
