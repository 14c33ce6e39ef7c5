#include "conformance/cases/draft.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "conformance/cases/chain.h"
#include "ref/core/fill.h"

enum { CASE_TRIES = 24, MOVE_TRIES = 2 };

const opc_case_generator *const opc_case_generators[OPC_OPS] = {
#define OPC_OP(name) &opc_##name##_case_generator,
#include "ref/core/op_list.h"
#undef OPC_OP
};

/* FNV-1a, with the NUL. */
static uint64_t hashed(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

void opc_draft_start(opc_draft *d, const char *name, const char *part, int64_t number)
{
    d->stream = hashed(hashed(hashed(UINT64_C(0xcbf29ce484222325), d->op->name), name), part);
    d->position = (uint64_t)number << 32;
}

int64_t opc_draw(opc_draft *d, int64_t min, int64_t max)
{
    if (d->position % 4 == 0)
        d->block = opc_random(d->seed, d->stream, d->position / 4);
    return min + opc_take(&d->block.v[d->position++ % 4], max - min + 1);
}

opc_shape opc_draw_shape(opc_draft *d, int rank)
{
    static const int64_t longest[OPC_MAX_RANK + 1] = {0, 300, 70, 40, 12, 6, 4};
    opc_shape shape = {.rank = rank};
    do {
        for (int axis = 0; axis < rank; axis++) {
            int64_t most = longest[rank];
            if (axis == 0 && rank > 1)
                most = OPC_PICK(d, 2, 2, 3, 9);
            else if (axis == 1 && rank > 2)
                most = OPC_PICK(d, 4, 8, 20, 40);
            else if (axis == rank - 1 && opc_one_in(d, 4))
                most *= 3;
            shape.dim[axis] = opc_draw(d, 1, most);
        }
    } while (opc_elements(&shape) > 2000);
    return shape;
}

void opc_draft_resize(opc_draft *d, const opc_shape *dst)
{
    opc_shape shape = *dst;
    if (shape.rank != d->c.dst.shape.rank)
        d->c.halo = d->c.dst_halo = (opc_shape){1, {0}};
    d->c.dst.shape = shape;
    opc_case_generators[d->op->index]->resize(d, &shape);
}

void opc_draft_set_rank(opc_draft *d, int rank)
{
    opc_shape shape = opc_draw_shape(d, rank);
    opc_draft_resize(d, &shape);
}

static int by_size(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double opc_input_size(opc_draft *d, int input)
{
    enum { PROBES = 16 };
    opc_tensor *tensor = &d->c.input[input];
    opc_shape shape = tensor->shape;
    _Alignas(64) uint32_t values[PROBES];
    /* With filters of one weight, fill=sparse leaves none of them zero. */
    tensor->shape = (opc_shape){1, {PROBES}};
    opc_fill_plainly(&d->c, input, values);
    tensor->shape = shape;

    double sizes[PROBES];
    for (int i = 0; i < PROBES; i++) {
        double size = fabs(opc_load(tensor->type, values, i));
        sizes[i] = size < 0x1p40 ? fmax(size, 0x1p-12) : 1;
    }
    qsort(sizes, PROBES, sizeof *sizes, by_size);
    return sizes[PROBES * 3 / 4 - 1];
}

double opc_source_size(opc_draft *d)
{
    return opc_input_size(d, 0);
}

static void draw_sizes(opc_draft *d)
{
    const opc_case_generator *generator = opc_case_generators[d->op->index];
    int rank = 4;
    if (opc_one_in(d, 2))
        rank = (int)opc_draw(d, generator->min_rank, generator->max_rank);
    opc_draft_set_rank(d, rank);
}

static void draw_types(opc_draft *d)
{
    d->c.type = OPC_PICK(d, OPC_F32, OPC_F32, OPC_F32, OPC_F16, OPC_F16, OPC_BF16, OPC_S32, OPC_S8,
                         OPC_S8, OPC_U8);
    d->c.dst_type = d->c.type;
}

static void draw_dst_type(opc_draft *d)
{
    if (opc_one_in(d, 2))
        d->c.dst_type = opc_draw(d, 0, OPC_TYPES - 1);
    d->c.round = OPC_EVEN;
    d->c.overflow = OPC_SATURATE;
    if (opc_is_integer(d->c.dst_type)) {
        d->c.round = OPC_PICK(d, OPC_EVEN, OPC_AWAY);
        d->c.overflow = OPC_PICK(d, OPC_SATURATE, OPC_SATURATE, OPC_WRAP);
    }
}

static void draw_layouts(opc_draft *d)
{
    if (d->c.dst.matrices)
        return;
    d->c.layout = OPC_PICK(d, OPC_PLAIN, OPC_PLAIN, OPC_CHANNELS_LAST, OPC_C16, OPC_N4C32);
    d->c.dst_layout = opc_one_in(d, 3) ? opc_draw(d, OPC_PLAIN, OPC_N4C32) : d->c.layout;
}

static opc_shape drawn_halo(opc_draft *d, int rank)
{
    opc_shape halo = {1, {0}};
    rank = d->c.dst.matrices ? 3 : rank; /* only their last axis has a halo */
    if (rank > 2 && opc_one_in(d, 4)) {
        halo.rank = rank - 2;
        for (int axis = 0; axis < halo.rank; axis++)
            halo.dim[axis] = opc_draw(d, 0, rank > 4 ? 1 : 3);
    }
    return halo;
}

static void draw_halos(opc_draft *d)
{
    d->c.halo = drawn_halo(d, d->c.dst.shape.rank);
    d->c.dst_halo = drawn_halo(d, d->c.dst.shape.rank);
}

static void draw_values(opc_draft *d)
{
    d->c.fill = OPC_PICK(d, OPC_UNIFORM, OPC_UNIFORM, OPC_UNIFORM, OPC_EXACT, OPC_EXACT, OPC_TIES,
                         OPC_SPARSE, OPC_WIDE, OPC_SPECIAL);
    d->c.seed = (uint64_t)opc_draw(d, 0, 999999);
}

/* Brings the derived fields up to date. If this fails, the draft's case is spoilt. */
static bool settle(opc_draft *d, const opc_variant *variant)
{
    char line[OPC_MAX_LINE + 1];
    opc_text text = opc_text_over(line, sizeof line);
    if (opc_case_generators[d->op->index]->finish)
        opc_case_generators[d->op->index]->finish(d);
    opc_text_add_case(&text, &d->c);
    return opc_case_read(line, &d->c) == OPC_OK && variant->takes(&d->c);
}

/* With a variant, moves that it does not allow are undone. */
static void make_moves(opc_draft *d, const opc_move *moves, const opc_variant *variant)
{
    for (; *moves; moves++) {
        if (!variant) {
            (*moves)(d);
            continue;
        }
        opc_case before = d->c;
        for (int i = 0; i < MOVE_TRIES; i++) {
            (*moves)(d);
            if (settle(d, variant))
                break;
            d->c = before;
        }
    }
}

/* Reading a case after each move is slow, so the first try leaves that out. */
static bool try_case(opc_draft *d, const opc_variant *variant, opc_move steer, bool stepwise)
{
    static const opc_move first[] = {draw_sizes, draw_types, draw_dst_type, draw_layouts, NULL};
    static const opc_move last[] = {draw_halos, draw_values, NULL};
    d->status = opc_case_read(variant->example, &d->c);
    if (d->status != OPC_OK)
        return false;
    d->c.post.count = 0;
    make_moves(d, first, stepwise ? variant : NULL);
    make_moves(d, opc_case_generators[d->op->index]->moves, stepwise ? variant : NULL);
    make_moves(d, last, stepwise ? variant : NULL);
    d->steps = (int)OPC_PICK(d, 0, 0, 0, 1, 1, 2, 3);
    d->step = NULL;
    if (steer)
        steer(d);
    if (!settle(d, variant))
        return false;
    opc_draw_chain(d);
    return settle(d, variant);
}

bool opc_draft_random(opc_draft *d, const opc_variant *variant, opc_move steer,
                      bool (*holds)(const opc_case *c))
{
    bool takes_all = variant == opc_variants_of(d->op)[0];
    for (int i = 0; i < CASE_TRIES * (takes_all ? 8 : 1) && d->status == OPC_OK; i++)
        if (try_case(d, variant, steer, i > 0 && !takes_all) && (!holds || holds(&d->c)))
            return true;
    return false;
}

void opc_emit_draft(opc_draft *d, opc_sample sample)
{
    if (d->status == OPC_OK)
        d->status = d->visit(d->context, &d->c, sample);
}

void opc_emit(opc_draft *d, const char *keys, ...)
{
    if (d->status != OPC_OK)
        return;
    char given[512], line[600];
    va_list args;
    va_start(args, keys);
    vsnprintf(given, sizeof given, keys, args);
    va_end(args);
    /* The seed depends on the keys alone, so a higher level repeats a lower one's cases. */
    opc_random_block random = opc_random(d->seed, hashed(0, given), 0);
    opc_text text = opc_text_over(line, sizeof line);
    opc_text_add(&text, "%s %s", d->op->name, given);
    if (!strstr(given, "seed="))
        opc_text_add(&text, " seed=%" PRId64, opc_take(&random.v[0], 1000000));
    d->status = opc_case_read(line, &d->c);
    opc_emit_draft(d, (opc_sample){0});
}
