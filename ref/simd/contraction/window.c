/*
 * A tap lies at a column's origin plus an offset that all columns share. Both may be far outside
 * the source, so they are added modulo 2^64; the sum is right wherever the tap is not padding.
 */
#include "ref/simd/contraction/contraction.h"
#include "ref/simd/element.h"

static uint64_t offset_of(const opc_pitches *pitches, int64_t item, const int64_t at[3])
{
    uint64_t offset = (uint64_t)(item * pitches->item);
    for (int axis = 0; axis < 3; axis++)
        offset += (uint64_t)at[axis] * (uint64_t)pitches->axis[axis];
    return offset;
}

static void classify(opc_window *w, int v)
{
    const uint64_t *origin = w->origin + v * WORDS;
    bool in_a_row = true, near = true;
    for (int lane = 0; lane < WORDS; lane++) {
        uint64_t offset = origin[lane] - origin[0];
        in_a_row &= offset == (uint64_t)lane;
        near &= offset < 2 * WORDS;
        w->offset[v][lane] = (int32_t)(offset % (2 * WORDS));
    }
    w->spread[v] = in_a_row ? OPC_IN_A_ROW : near ? OPC_NEAR : OPC_SCATTERED;
}

void opc_window_move(opc_window *w, int64_t first, int count)
{
    const opc_contraction_shape *g = &w->k->shape;
    w->first = first;
    w->count = count;
    w->vectors = (int)opc_ceil_div(count, WORDS);
    int64_t at[3], image = first;
    for (int axis = 2; axis >= 0; axis--) {
        at[axis] = image % g->out[axis];
        image /= g->out[axis];
    }
    for (int i = 0; i < w->vectors * WORDS; i++) {
        int64_t start[3];
        for (int axis = 0; axis < 3; axis++) {
            start[axis] = at[axis] * g->stride[axis] - g->pad[axis];
            w->start[axis][i / DOUBLES][i % DOUBLES] = i < count ? (double)start[axis] : INFINITY;
        }
        w->origin[i] = i < count ? offset_of(&w->k->src_at, image, start) : w->origin[i - 1] + 1;
        w->output[i] = w->k->dst_at.origin + (int64_t)offset_of(&w->k->dst_at, image, at);
        int axis = 2;
        for (; axis >= 0 && ++at[axis] == g->out[axis]; axis--)
            at[axis] = 0;
        image += axis < 0;
    }
    for (int i = count - 1; i >= 0; i--)
        w->run[i] = i + 1 < count && w->output[i + 1] == w->output[i] + 1 ? w->run[i + 1] + 1 : 1;
    for (int v = 0; v < w->vectors; v++)
        classify(w, v);
    for (int i = 0; i < KEPT_MASKS; i++)
        w->mask_of[i] = -1;
}

void opc_window_seek(opc_window *w, int64_t group)
{
    w->place = w->tap[0] = w->tap[1] = w->tap[2] = 0;
    w->channel = opc_group_of(w->job->c, w->k, w->k->src, group) * w->k->src_at.group;
}

static void make_mask(const opc_window *w, const opc_contraction_shape *g, const int64_t shift[3],
                      vi *mask)
{
    for (int v = 0; v < w->vectors; v++) {
        vd inside[2] = {doubles(-1), doubles(-1)};
        for (int axis = 0; axis < 3; axis++) {
            UNROLL
            for (int half = 0; half < 2; half++) {
                vd at = w->start[axis][2 * v + half] + (double)shift[axis];
                inside[half] = choose(le(doubles(0), at) & lt(at, doubles((double)g->in[axis])),
                                      inside[half], doubles(0));
            }
        }
        mask[v] = narrow_ints(inside[0], inside[1]);
    }
}

INLINE void read_as(opc_type type, const opc_window *w, uint64_t shift, const vi *mask, int32_t pad,
                    vi *out)
{
    const void *data = w->job->input[w->k->src];
    uint64_t safe = (uint64_t)opc_max(w->elements - 2 * WORDS + 1, 0);
    for (int v = 0, vectors = w->vectors; v < vectors; v++) {
        const uint64_t *origin = w->origin + v * WORDS;
        uint64_t index = origin[0] + shift;
        vi x = {0};
        if (index < safe && w->spread[v] == OPC_IN_A_ROW) {
            x = load_elements(type, data, (int64_t)index);
        } else if (index < safe && w->spread[v] == OPC_NEAR) {
            x = load_near(type, data, (int64_t)index, w->offset[v]);
        } else {
#pragma GCC unroll 16
            for (int lane = 0; lane < WORDS; lane++)
                x[lane] = (int32_t)opc_load_bits(type, data,
                                                 (int64_t)(origin[lane] + shift) & mask[v][lane]);
            x = decode(type, x);
        }
        out[v] = choose_words(mask[v], x, words(pad));
    }
}

const vi *opc_window_read(opc_window *w, int32_t pad, vi *out)
{
    const opc_contraction_shape *g = &w->k->shape;
    const int64_t shift[3] = {w->tap[0] * g->dilation[0], w->tap[1] * g->dilation[1],
                              w->tap[2] * g->dilation[2]};
    int64_t slot = g->padded ? w->place & (KEPT_MASKS - 1) : 0, tag = g->padded ? w->place : 0;
    if (w->mask_of[slot] != tag)
        make_mask(w, g, shift, w->mask[slot]);
    w->mask_of[slot] = tag;
    uint64_t offset = (uint64_t)w->channel + offset_of(&w->k->src_at, 0, shift);
    FOR_TYPE(w->job->c->type, read_as, w, offset, w->mask[slot], pad, out);

    int axis = 2;
    for (; axis >= 0 && ++w->tap[axis] == g->kernel[axis]; axis--)
        w->tap[axis] = 0;
    w->channel += axis < 0 ? w->k->src_at.channel : 0;
    w->place = axis < 0 ? 0 : w->place + 1;
    return w->mask[slot];
}

/* Interleaving the two halves of the vectors log2(WORDS) times transposes them. */
INLINE void transpose(vi x[WORDS])
{
    vi order = (lane_numbers() >> 1) + (lane_numbers() & 1) * WORDS;
    UNROLL
    for (int size = 1; size < WORDS; size *= 2) {
        vi next[WORDS];
#pragma GCC unroll 16
        for (int i = 0; i < WORDS; i++)
            next[i] = lookup(x[i / 2], x[i / 2 + WORDS / 2], order + i % 2 * (WORDS / 2));
#pragma GCC unroll 16
        for (int i = 0; i < WORDS; i++)
            x[i] = next[i];
    }
}

INLINE void read_along_as(opc_type type, const opc_window *w, int v, int64_t tap, int count,
                          vi *out)
{
    const void *data = w->job->input[w->k->src];
    for (int lane = 0; lane < WORDS; lane++) {
        int64_t index =
            (int64_t)w->origin[opc_min(v * WORDS + lane, w->count - 1)] + w->channel + tap;
        out[lane] = load_some(type, data, index, count);
        prefetch(data, (index + STEPS) * size_of(type));
    }
}

void opc_window_read_along(const opc_window *w, int v, int64_t tap, int count, vi out[WORDS])
{
    FOR_TYPE(w->job->c->type, read_along_as, w, v, tap, count, out);
    transpose(out);
}
