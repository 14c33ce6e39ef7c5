/* One tap of every window is a slice of src. A block of outputs takes in one such slice at a time.
 */
#include "ref/ops/pool/pool.h"
#include "ref/simd/element.h"
#include "ref/simd/epilogue.h"
#include "ref/simd/range.h"

/* With `pitch` 0 it reads one element, wherever the tap is inside src. */
static opc_box box_of_tap(const opc_case *c, int64_t tap, int64_t pitch)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    const int64_t t[] = {tap / g->kernel[2] / g->kernel[1], tap / g->kernel[2] % g->kernel[1],
                         tap % g->kernel[2]};
    int64_t planes = g->batch * g->groups;
    pitch *= g->in[0] * g->in[1] * g->in[2];
    opc_box box = {.elements = opc_max(planes * pitch, 1)};
    opc_box_add(&box, planes, 0, 1, planes, pitch);
    for (int i = 0; i < 3; i++) {
        pitch /= g->in[i];
        opc_box_add(&box, g->out[i], t[i] * g->dilation[i] - g->pad[i], g->stride[i], g->in[i],
                    pitch);
    }
    return box;
}

static void read_tap(const opc_job *job, int64_t tap, int32_t padding, opc_span span, int32_t *out)
{
    opc_box box = box_of_tap(job->c, tap, 1);
    opc_box_read(&box, job->c->type, job->input[0], padding, span.index, span.count, out);
}

/* Gives 1 where the tap is inside src, and 0 in the padding. */
static void find_tap(const opc_job *job, int64_t tap, opc_span span, int32_t *out)
{
    opc_box box = box_of_tap(job->c, tap, 0);
    opc_box_read(&box, OPC_S32, &(int32_t){1}, 0, span.index, span.count, out);
}

INLINE void add_doubles(double *to, vd x)
{
    store_doubles(to, load_doubles(to) + x);
}

INLINE vrange mean_range(const opc_pool_bound *bound, vd sum, vd total, vd count)
{
    const opc_sum_bound *b = &bound->mean;
    vd net = lower(total, absolute(sum)), partial = (total + net) / 2;
    vd error = partial * b->gamma + (bound->exact_sum ? net : total) * bound->scaling;
    vmask overflows = ~lt(total + error, doubles(b->max));
    error = error / count + b->underflow;
    return open_where(overflows, (vrange){sum / count - error, sum / count + error});
}

static void mean_span(const void *context, opc_span span, opc_epilogue *epilogue)
{
    (void)context;
    const opc_job *job = epilogue->pass->job;
    const opc_pool_params *p = opc_pool_of(job->c);
    bool integer = opc_is_integer(job->c->type), counts = p->conv.geometry.padded && !p->count_pad;
    opc_bounded_block *out = &epilogue->bounded;
    double *sums = out->value, *totals = out->range.lo, *divisors = out->range.hi;
    int32_t *word = epilogue->exact.word, *inside = epilogue->exact_operand.word;
    for (int i = 0; i < span.count + WORDS; i++) {
        sums[i] = totals[i] = 0;
        divisors[i] = counts ? 0 : (double)job->c->terms;
    }
    for (int64_t tap = 0; tap < job->c->terms; tap++) {
        read_tap(job, tap, 0, span, word);
        if (counts)
            find_tap(job, tap, span, inside);
        for (int i = 0; i < span.count; i += WORDS) {
            UNROLL
            for (int half = 0; half < 2; half++) {
                int place = i + half * DOUBLES;
                vd x = as_doubles(load_words(word + i), half, integer);
                add_doubles(sums + place, x);
                add_doubles(totals + place, choose(is_finite(x), absolute(x), doubles(0)));
                if (counts)
                    add_doubles(divisors + place, widen_ints(load_words(inside + i), half));
            }
        }
    }
    for (int i = 0; i < span.count; i += DOUBLES) {
        vd sum = load_doubles(sums + i), count = load_doubles(divisors + i);
        store_range(&out->range, i, mean_range(job->state, sum, load_doubles(totals + i), count));
        store_doubles(out->value + i, sum / count);
    }
}

enum { NUMBER = 1, QUIET_NAN = 2, SIGNALLING_NAN = 4, INFINITE = 8 };

INLINE vi kinds_of(vi x)
{
    vi nan = nan_words(x), signalling = nan & ((x & 0x400000) == 0);
    return (~nan & NUMBER) | (nan & QUIET_NAN) | (signalling & SIGNALLING_NAN) |
           (((x & INT32_MAX) == 0x7f800000) & INFINITE);
}

static void bound_maxima(const opc_job *job, const int32_t *kinds, int count,
                         opc_epilogue *epilogue)
{
    for (int i = 0; i < count; i++) {
        opc_pool_window window = {opc_float_from_bits((uint32_t)epilogue->exact.word[i]),
                                  kinds[i] & NUMBER, kinds[i] & QUIET_NAN,
                                  kinds[i] & SIGNALLING_NAN, kinds[i] & INFINITE};
        opc_element e = opc_pool_maximum(job, &window);
        epilogue->bounded.value[i] = e.value;
        epilogue->bounded.range.lo[i] = e.range.lo;
        epilogue->bounded.range.hi[i] = e.range.hi;
    }
}

/* Only where src holds more than ordinary numbers does it matter what else a window met. */
static void maximum_span(const void *context, opc_span span, opc_epilogue *epilogue)
{
    (void)context;
    const opc_job *job = epilogue->pass->job;
    bool integer = job->c->integer;
    int32_t lowest = integer ? INT32_MIN : (int32_t)opc_bits_from_float(-INFINITY);
    int32_t *largest = epilogue->exact.word, *word = epilogue->exact_operand.word;
    opc_exact_block inside, kinds;
    for (int i = 0; i < span.count; i += WORDS) {
        store_words(largest + i, words(lowest));
        store_words(kinds.word + i, words(0));
    }
    for (int64_t tap = 0; tap < job->c->terms; tap++) {
        read_tap(job, tap, lowest, span, word);
        for (int i = 0; i < span.count; i += WORDS) {
            vi x = load_words(word + i), best = load_words(largest + i);
            store_words(largest + i,
                        integer ? most(best, x) : choose_words((vf)x > (vf)best, x, best));
        }
        if (job->exact)
            continue;
        find_tap(job, tap, span, inside.word);
        for (int i = 0; i < span.count; i += WORDS)
            store_words(kinds.word + i,
                        load_words(kinds.word + i) |
                            (kinds_of(load_words(word + i)) & -load_words(inside.word + i)));
    }
    if (!job->exact)
        bound_maxima(job, kinds.word, span.count, epilogue);
}

opc_status TIERED(opc_pool_simd)(opc_pass *pass)
{
    bool mean = opc_pool_of(pass->job->c)->mode == OPC_POOL_MEAN;
    return opc_run_blocks(pass, !pass->job->exact, mean ? mean_span : maximum_span, NULL);
}
