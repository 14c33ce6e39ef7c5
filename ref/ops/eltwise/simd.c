#include "ref/ops/eltwise/eltwise.h"
#include "ref/simd/epilogue.h"
#include "ref/simd/range.h"

static void view_source(const opc_case *c, int input, opc_view *view)
{
    const opc_eltwise_params *p = opc_eltwise_of(c);
    const opc_shape *src = &p->src.item[input], *dst = &c->dst.shape;
    opc_view_axis axes[OPC_MAX_RANK];
    int64_t pitch = 1;
    for (int i = dst->rank - 1, own = src->rank - 1; i >= 0; i--, own--) {
        int64_t size = own < 0 ? 1 : src->dim[own], stride = opc_eltwise_stride(p, input, own);
        axes[i] =
            (opc_view_axis){dst->dim[i], dst->dim[i], size > stride ? pitch * stride : 0, NULL};
        pitch *= size;
    }
    opc_view_init(view, axes, dst->rank, pitch);
}

static void read_source(const opc_view *views, int input, opc_span span, const opc_job *job,
                        opc_exact_block *out)
{
    opc_view_read(&views[input], job->c->type, job->input[input], span.index, span.count,
                  out->word);
    store_words(out->word + span.count, words(0));
}

/* An f64 quotient of two s32 values truncates as the true one does. A zero divisor gives 0. */
INLINE vu quotient(vi x, vi t)
{
    vi by_minus_one = t == -1, divisor = choose_words(by_minus_one | (t == 0), words(1), t);
    vi q = narrow_ints(widen_ints(x, 0) / widen_ints(divisor, 0),
                       widen_ints(x, 1) / widen_ints(divisor, 1));
    return (vu)(choose_words(by_minus_one, (vi)(-(vu)x), q) & (t != 0));
}

INLINE vi fold_pair(opc_eltwise_mode mode, vi x, vi t)
{
    vu a = (vu)x, b = (vu)t;
    switch (mode) {
    case OPC_MODE_SUM: return (vi)(a + b);
    case OPC_MODE_SUB: return (vi)(a - b);
    case OPC_MODE_PROD: return (vi)(a * b);
    case OPC_MODE_DIV: return (vi)quotient(x, t);
    case OPC_MODE_MIN: return least(x, t);
    case OPC_MODE_MAX: return most(x, t);
    case OPC_MODE_MOD: return (vi)(a - quotient(x, t) * b) & (t != 0);
    case OPC_MODE_SQUARED_DIFF: return (vi)((a - b) * (a - b));
    case OPC_MODE_EQ: return -(x == t);
    case OPC_MODE_NE: return -(x != t);
    case OPC_MODE_LT: return -(x < t);
    case OPC_MODE_LE: return -(x <= t);
    case OPC_MODE_GT: return -(x > t);
    case OPC_MODE_GE: return -(x >= t);
    case OPC_MODE_AND: return -((x != 0) & (t != 0));
    case OPC_MODE_OR: return -((x | t) != 0);
    default: return -((x != 0) ^ (t != 0));
    }
}

INLINE void fold_block(opc_eltwise_mode mode, int32_t *x, const int32_t *t, int count)
{
    for (int i = 0; i < count; i += WORDS)
        store_words(x + i, fold_pair(mode, load_words(x + i), load_words(t + i)));
}

static void fold_integers(const void *views, opc_span span, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    for (int input = 0; input < p->src.count; input++) {
        opc_exact_block *t = input ? &epilogue->exact_operand : &epilogue->exact;
        read_source(views, input, span, job, t);
        int32_t coeff = (int32_t)opc_eltwise_coeff(p, input);
        for (int i = 0; i < span.count && coeff != 1; i += WORDS)
            store_words(t->word + i,
                        fold_pair(OPC_MODE_PROD, load_words(t->word + i), words(coeff)));
        if (input && p->mode == OPC_MODE_SUM)
            fold_block(OPC_MODE_SUM, epilogue->exact.word, t->word, span.count);
        else if (input)
            fold_block(p->mode, epilogue->exact.word, t->word, span.count);
    }
}

static opc_block_step fold_step(const opc_job *job, int input, int count)
{
    const opc_eltwise_plan *plan = job->state;
    return (opc_block_step){.formula = &plan->fold[input],
                            .job = job,
                            .a = (float)opc_eltwise_coeff(opc_eltwise_of(job->c), input),
                            .count = count};
}

/* The first formula has no x, so its t can lie where the result goes. */
static void fold_exact(const void *views, opc_span span, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    for (int input = 0; input < opc_eltwise_of(job->c)->src.count; input++) {
        opc_exact_block *t = input ? &epilogue->exact_operand : &epilogue->exact;
        opc_block_step step = fold_step(job, input, span.count);
        read_source(views, input, span, job, t);
        if (!opc_exact_formula(&step, &epilogue->exact, t))
            opc_epilogue_give_up(epilogue);
    }
}

/*
 * What "x + A * t" comes to while rounding is to nearest and nothing is flushed. The product may
 * fuse with the sum or be rounded first. Returns false if a product is huge or NaN.
 */
INLINE bool add_weighted(const opc_exact_block *t, double coeff, bool first, bool last, int count,
                         opc_bounded_block *x)
{
    vmask ordinary = eq(doubles(0), doubles(0));
    for (int i = 0; i < count; i += WORDS) {
        UNROLL
        for (int half = 0; half < 2; half++) {
            int place = i + half * DOUBLES;
            vd value = coeff * widen((vf)load_words(t->word + i), half);
            vrange r = {lower(value, to_f32(value)), higher(value, to_f32(value))};
            ordinary &= lt(absolute(value), doubles(0x1p60));
            if (!first) {
                vrange before = load_range(&x->range, place);
                vd lo = add_to_odd(before.lo, r.lo), hi = add_to_odd(before.hi, r.hi);
                r = (vrange){to_f32(lower(lo, hi)), to_f32(higher(lo, hi))};
                value += load_doubles(x->value + place);
            }
            store_doubles(x->value + place, value);
            store_range(&x->range, place, last ? hull(r, point(to_f32(value))) : r);
        }
    }
    return all(ordinary);
}

static bool fold_ordinary_sum(const void *views, opc_span span, opc_epilogue *epilogue)
{
    const opc_job *job = epilogue->pass->job;
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    const opc_exact_block *t = &epilogue->exact_operand;
    bool ordinary = p->mode == OPC_MODE_SUM && !job->model.truncates && !job->model.flushes;
    for (int input = 0; input < p->src.count && ordinary; input++) {
        double coeff = opc_eltwise_coeff(p, input);
        read_source(views, input, span, job, &epilogue->exact_operand);
        ordinary = input ? add_weighted(t, coeff, false, input == p->src.count - 1, span.count,
                                        &epilogue->bounded)
                         : add_weighted(t, coeff, true, false, span.count, &epilogue->bounded);
    }
    return ordinary;
}

static void fold_bounded(const void *views, opc_span span, opc_epilogue *epilogue)
{
    if (fold_ordinary_sum(views, span, epilogue))
        return;
    const opc_job *job = epilogue->pass->job;
    opc_bounded_block *x = &epilogue->bounded;
    bool nan_may_win = job->c->nan != OPC_NAN_IGNORE && opc_eltwise_selects(opc_eltwise_of(job->c));
    vmask met[BLOCK / DOUBLES];
    for (int input = 0; input < opc_eltwise_of(job->c)->src.count; input++) {
        opc_bounded_block *t = input ? &epilogue->operand : x;
        opc_block_step step = fold_step(job, input, span.count);
        read_source(views, input, span, job, &epilogue->exact_operand);
        opc_block_widen(job, &epilogue->exact_operand, false, span.count, t);
        for (int i = 0; i < span.count && nan_may_win; i += DOUBLES)
            met[i / DOUBLES] =
                is_nan(load_doubles(t->value + i)) | (input ? met[i / DOUBLES] : (vmask){0});
        opc_block_values(&step, x->value, t->value, x->value);
        opc_block_ranges(&step, &x->range, &t->range, &x->range);
    }
    for (int i = 0; i < span.count; i += DOUBLES) {
        vd value = to_f32(load_doubles(x->value + i));
        store_range(&x->range, i, hull(load_range(&x->range, i), point(value)));
        if (nan_may_win)
            met_nan(job->c, met[i / DOUBLES], x, i);
    }
}

opc_status TIERED(opc_eltwise_simd)(opc_pass *pass)
{
    const opc_case *c = pass->job->c;
    opc_view views[OPC_MAX_SOURCES];
    for (int input = 0; input < opc_eltwise_of(c)->src.count; input++)
        view_source(c, input, &views[input]);
    if (c->integer)
        return opc_run_blocks(pass, false, fold_integers, views);
    return opc_run_blocks(pass, pass->bounded, pass->bounded ? fold_bounded : fold_exact, views);
}
