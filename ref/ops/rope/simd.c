/* Every output is own * cos + sign * partner * sin. Views read those factors in dst's order. */
#include <stdlib.h>

#include "ref/ops/rope/rope.h"
#include "ref/simd/epilogue.h"
#include "ref/simd/range.h"

/* Each array has an entry for every element of a row. The sign is 0 past `dims`. */
typedef struct {
    opc_view partners, tables, signs;
    int32_t *partner, *pair;
    int8_t *sign;
} rotation;

typedef struct {
    vd sum, total, lost;
} terms;

INLINE vmask may_flush(vd size, double below)
{
    return lt(doubles(0), size) & lt(size, doubles(below));
}

INLINE terms term_of(const opc_rope_bound *bound, vd x, vd factor)
{
    vd size = absolute(x * factor);
    vmask flushes =
        may_flush(absolute(x), bound->src_flush) | may_flush(absolute(factor), bound->table_flush);
    return (terms){x * factor, choose(lt(size, doubles(INFINITY)), size, doubles(0)),
                   choose(flushes, size, doubles(0))};
}

/* opc_with_loss() of opc_bounded_sum(). */
INLINE vrange range_of(const opc_sum_bound *bound, terms t)
{
    vd error = choose(lt(doubles(0), t.total), t.total * bound->gamma + bound->underflow, t.total);
    return open_where(~(lt(t.total + error, doubles(bound->max)) & lt(t.lost, doubles(INFINITY))),
                      (vrange){t.sum - error - t.lost, t.sum + error + t.lost});
}

INLINE vd half_of(const opc_exact_block *block, int i, int half)
{
    return widen((vf)load_words(block->word + i), half);
}

static void rotate_span(const void *context, opc_span span, opc_epilogue *epilogue)
{
    const rotation *r = context;
    const opc_job *job = epilogue->pass->job;
    const opc_rope_bound bound = *(const opc_rope_bound *)job->state;
    const void *src = job->input[OPC_ROPE_SRC];
    opc_exact_block own, partner, cosine, sine, sign;
    opc_read_elements(job->c->type, src, span.index, span.count, own.word);
    opc_view_read(&r->partners, job->c->type, src, span.index, span.count, partner.word);
    opc_view_read(&r->tables, OPC_F32, job->input[OPC_ROPE_COS], span.index, span.count,
                  cosine.word);
    opc_view_read(&r->tables, OPC_F32, job->input[OPC_ROPE_SIN], span.index, span.count, sine.word);
    opc_view_read(&r->signs, OPC_S8, r->sign, span.index, span.count, sign.word);

    opc_bounded_block *out = &epilogue->bounded;
    opc_block_widen(job, &own, false, span.count, out);
    for (int i = 0; i < span.count; i += WORDS) {
        UNROLL
        for (int half = 0; half < 2; half++) {
            int place = i + half * DOUBLES;
            vd by = widen_ints(load_words(sign.word + i), half), x = half_of(&own, i, half);
            terms a = term_of(&bound, x, half_of(&cosine, i, half));
            terms b = term_of(&bound, by * half_of(&partner, i, half), half_of(&sine, i, half));
            terms both = {a.sum + b.sum, a.total + b.total, a.lost + b.lost};
            vmask copied = eq(by, doubles(0));
            store_doubles(out->value + place, choose(copied, x, both.sum));
            store_range(
                &out->range, place,
                choose_range(copied, load_range(&out->range, place), range_of(&bound.sum, both)));
        }
    }
}

static void pair_up(const opc_rope_params *p, rotation *r)
{
    int32_t pairs = (int32_t)(p->rotated / 2), apart = p->mode == OPC_ROPE_HALVES ? pairs : 1;
    for (int32_t i = 0; i < pairs; i++) {
        int32_t first = p->mode == OPC_ROPE_HALVES ? i : 2 * i, second = first + apart;
        r->partner[first] = second;
        r->partner[second] = first;
        r->pair[first] = r->pair[second] = i;
        r->sign[first] = -1;
        r->sign[second] = 1;
    }
}

opc_status TIERED(opc_rope_simd)(opc_pass *pass)
{
    const opc_rope_params *p = opc_rope_of(pass->job->c);
    int64_t count = opc_elements(&p->src), length = p->src.dim[p->src.rank - 1];
    int64_t rows = count / length, positions = p->src.dim[p->src.rank - 2], pairs = p->rotated / 2;
    rotation r = {.partner = calloc((size_t)length + WORDS, 2 * sizeof(int32_t) + sizeof(int8_t))};
    if (!r.partner)
        return opc_no_memory();
    r.pair = r.partner + length + WORDS;
    r.sign = (int8_t *)(r.pair + length + WORDS);
    pair_up(p, &r);
    opc_view_init(&r.partners,
                  (opc_view_axis[]){{rows, rows, length, NULL}, {length, length, 1, r.partner}}, 2,
                  count);
    opc_view_init(&r.tables,
                  (opc_view_axis[]){{rows, positions, pairs, NULL}, {length, length, 1, r.pair}}, 2,
                  positions * pairs);
    opc_view_init(&r.signs, &(opc_view_axis){count, length, 1, NULL}, 1, length);
    opc_status status = opc_run_blocks(pass, true, rotate_span, &r);
    free(r.partner);
    return status;
}
