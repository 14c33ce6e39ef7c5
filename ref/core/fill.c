/* Fills whole tensors, and thins the sums that must have few terms. */
#include "ref/core/fill.h"

#include "ref/core/filler.h"

#define SPARSE_WEIGHTS 4

__attribute__((flatten)) void opc_draw_blocks(uint64_t seed, int stream, int64_t first,
                                              opc_random_block *blocks, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        blocks[i] = opc_random(seed, (uint64_t)stream, (uint64_t)(first + i));
}

INLINE void store_batch(opc_type type, const opc_batch *restrict batch, void *restrict dense)
{
    for (int i = 0; i < batch->count; i++)
        opc_store_bits(type, dense, batch->first + i, batch->bits[i]);
}

static void fill_batches(const opc_filler *f, void *dense, int64_t begin, int64_t end)
{
    opc_batch batch;
    for (batch.first = begin; batch.first < end; batch.first += OPC_BATCH) {
        batch.count = (int)opc_min(OPC_BATCH, end - batch.first);
        if (f->kind != OPC_SWEEP)
            opc_draw_blocks(f->c->seed, f->tensor->stream, batch.first / 4, batch.random.block,
                            opc_round_up(batch.count, OPC_MAX_LANES) / 4);
        opc_make_values(f, &batch);
        FOR_TYPE(f->tensor->type, store_batch, &batch, dense);
    }
}

/* The sums that run through the case's `sparse` input. */
typedef struct {
    const opc_shape *shape;
    unsigned axes;
    int64_t count, length;
} sums;

static sums sums_of(const opc_filler *f)
{
    sums s = {&f->tensor->shape, f->c->sparse.axes, 1, 1};
    for (int axis = 0; axis < s.shape->rank; axis++)
        *(s.axes >> axis & 1 ? &s.length : &s.count) *= s.shape->dim[axis];
    return s;
}

static int64_t index_of(const sums *s, int64_t sum, int64_t term)
{
    int64_t index = 0, pitch = 1;
    for (int axis = s->shape->rank - 1; axis >= 0; pitch *= s->shape->dim[axis--]) {
        int64_t *rest = s->axes >> axis & 1 ? &term : &sum;
        index += *rest % s->shape->dim[axis] * pitch;
        *rest /= s->shape->dim[axis];
    }
    return index;
}

static void place_sparse(const opc_filler *f, void *dense)
{
    sums s = sums_of(f);
    memset(dense, f->tensor->role == OPC_SIGNS, opc_bytes(f->tensor));
    for (int64_t sum = 0; sum < s.count; sum++) {
        opc_random_block places = opc_random(f->c->seed, OPC_FILTER_STREAM, (uint64_t)sum);
        for (int i = 0; i < SPARSE_WEIGHTS; i++) {
            int64_t index = index_of(&s, sum, opc_take(&places.v[i], s.length));
            opc_random_block block;
            opc_draw_blocks(f->c->seed, f->tensor->stream, index / 4, &block, 1);
            opc_store_bits(f->tensor->type, dense, index, opc_sparse_value(f, block.v[index % 4]));
        }
    }
}

/*
 * An f16 sum of more than 2,048 ones may round, so each sum keeps its ends and every so many terms
 * between. Neighbouring sums keep different ones, so that a lost term still shows.
 */
static void thin_exact(const opc_filler *f, void *dense)
{
    sums s = sums_of(f);
    int64_t period = opc_ceil_div(s.length, (int64_t)opc_exact_limit(f->c) - 4);
    for (int64_t sum = 0; sum < s.count; sum++)
        for (int64_t term = 1; term < s.length - 1; term++)
            if ((f->c->seed + (uint64_t)(sum + term)) % (uint64_t)period)
                opc_store_bits(f->tensor->type, dense, index_of(&s, sum, term), 0);
}

void opc_fill_plainly(const opc_case *c, int input, void *dense)
{
    enum { CHUNK = 64 * OPC_BATCH };
    opc_filler f;
    opc_filler_start(&f, c, input);
    if (input == c->sparse.input && f.kind == OPC_SPARSE) {
        place_sparse(&f, dense);
        return;
    }
    bool quick =
        f.kind == OPC_UNIFORM && (f.tensor->role == OPC_SOURCE || f.tensor->role == OPC_WEIGHTS);
    int64_t count = opc_elements(&f.tensor->shape);
#pragma omp parallel for schedule(static) if (opc_use_threads((double)count))
    for (int64_t begin = 0; begin < count; begin += CHUNK) {
        OPC_DEFAULT_FLOATS;
        (quick ? opc_make_uniform : fill_batches)(&f, dense, begin, opc_min(begin + CHUNK, count));
    }
    if (input == c->sparse.input && f.kind == OPC_EXACT && (double)c->terms > opc_exact_limit(c) &&
        !c->integer)
        thin_exact(&f, dense);
}

void opc_fill_input(const opc_case *c, int input, void *dense)
{
    OPC_DEFAULT_FLOATS;
    opc_fill_plainly(c, input, dense);
    if (c->op->shape_values)
        c->op->shape_values(c, input, dense);
}

void opc_fill_for(const opc_case *c, int input, const opc_model *model, void *dense)
{
    opc_fill_input(c, input, dense);
    if (!model->relaxed || input != c->mask)
        return;
    const opc_tensor *mask = &c->input[input];
    for (int64_t i = 0, count = opc_elements(&mask->shape); i < count; i++)
        if (opc_load(mask->type, dense, i) == -INFINITY)
            opc_store(mask->type, dense, i, opc_types[OPC_F16].min);
}
