/*
 * Floats: two products in f64, of the values and of their magnitudes. A product of two
 * f32 values is exact there, so fusing it with the addition changes nothing.
 */
#include "ref/simd/contraction/contraction.h"

#include "ref/core/block_format.h"
#include "ref/simd/element.h"
#include "ref/simd/range.h"

static const opc_contraction_bounds *bounds_of(const opc_workspace *w)
{
    return w->window.job->state;
}

/* opc_factor_magnitude(). */
INLINE vd magnitude(vd x, const opc_factor_rule *rule)
{
    vd size = absolute(x);
    vmask small = lt(size, doubles(rule->normal));
    if (__builtin_expect(!any(small | ~le(size, doubles(rule->max))), 1))
        return size;
    vd counted = choose(lt(doubles(rule->max), size), doubles(INFINITY), size);
    counted = choose(small, lower(size * rule->boost, doubles(rule->ceiling)), counted);
    return choose(is_finite(x), counted, doubles(0));
}

static void share_largest(vi *sizes, int steps)
{
    for (int first = 0; first < steps; first += OPC_Q8_VALUES) {
        vd largest = doubles(0);
        for (int k = first; k < first + OPC_Q8_VALUES; k++)
            largest = higher(largest, (vd)sizes[k]);
        for (int k = first; k < first + OPC_Q8_VALUES; k++)
            sizes[k] = (vi)largest;
    }
}

/* `second` is how far the magnitudes lie after the values, or 0 if there are none. */
INLINE void store_source(vi *values, int second, vi tap, const opc_factor_rule *rule)
{
    UNROLL
    for (int half = 0; half < 2; half++) {
        vd x = widen((vf)tap, half);
        values[half * PITCH] = (vi)x;
        if (second)
            values[half * PITCH + second] = (vi)magnitude(x, rule);
    }
}

static void pack_source(opc_workspace *w)
{
    opc_factor_rule rule = bounds_of(w)->src;
    int vectors = w->window.vectors, second = w->window.job->exact ? 0 : 2 * vectors * PITCH;
    bool along = opc_taps_lie_along(w->window.k);
    vi *values = w->panel, tap[COLUMNS / WORDS];
    for (int v = 0; v < vectors && along; v++)
        for (int k = 0; k < w->steps; k += WORDS) {
            int count = (int)opc_min(w->steps - k, WORDS);
            opc_window_read_along(&w->window, v, w->tap + k, count, tap);
            for (int i = 0; i < count; i++)
                store_source(values + 2 * v * PITCH + k + i, second, tap[i], &rule);
        }
    for (int k = 0; k < w->steps && !along; k++) {
        opc_window_read(&w->window, 0, tap);
        for (int v = 0; v < vectors; v++)
            store_source(values + 2 * v * PITCH + k, second, tap[v], &rule);
    }
    for (int v = 0; v < 2 * vectors && bounds_of(w)->quantises; v++)
        share_largest(values + second + v * PITCH, w->steps);
}

INLINE void store_weights(opc_workspace *w, int row, int k, vf values, vf sizes,
                          const opc_factor_rule *rule)
{
    UNROLL
    for (int half = 0; half < 2; half++, k += DOUBLES) {
        store_doubles(&w->weights.doubles[0][row][k], widen(values, half));
        store_doubles(&w->weights.doubles[1][row][k], magnitude(widen(sizes, half), rule));
    }
}

INLINE void pack_filter_as(opc_type type, opc_workspace *w, int row)
{
    opc_factor_rule rule = bounds_of(w)->weights;
    const void *weights = w->filter[row];
    int64_t ahead = ROWS * w->window.k->shape.taps;
    for (int k = 0, taps = w->taps; k < taps; k += WORDS) {
        vf some = (vf)load_some(type, weights, k, taps - k);
        prefetch(weights, (k + ahead) * size_of(type));
        store_weights(w, row, k, some, some, &rule);
    }
}

static void pack_filter(opc_workspace *w, int64_t filter, int row)
{
    if (!w->tap && !w->window.job->exact) {
        int64_t own = filter - w->first_filter;
        opc_filter_bound bound = opc_filter_bound_of(w->window.job, w->first_bound + own);
        w->bound.gamma[own] = bound.gamma;
        w->bound.underflow[own] = bound.underflow;
        w->bound.fragile[own] = bound.fragile;
    }
    const opc_tensor *weights = &w->window.job->c->input[w->window.k->weights];
    if (!weights->format) {
        FOR_TYPE(weights->type, pack_filter_as, w, row);
        return;
    }
    opc_factor_rule rule = bounds_of(w)->weights;
    const opc_block_format *format = weights->format;
    int64_t ahead = (ROWS * w->window.k->shape.taps + w->tap) / format->values * format->bytes;
    for (int line = 0; line < format->bytes * opc_ceil_div(STEPS, format->values) + 64; line += 64)
        prefetch(w->filter[row], ahead + line);
    for (int k = 0; k < w->taps; k += 32) {
        vf values[32 / WORDS], sizes[32 / WORDS];
        opc_unpack_blocks(format, w->filter[row], w->tap + k, values, sizes);
        for (int v = 0; v < 32 / WORDS; v++)
            store_weights(w, row, k + v * WORDS, values[v], sizes[v], &rule);
    }
}

static void multiply(const opc_workspace *w, opc_microtile tile, int64_t second)
{
    opc_multiply_doubles(&tile);
    if (w->window.job->exact)
        return;
    tile.weights = w->weights.doubles[1];
    tile.panel += 2 * w->window.vectors * PITCH;
    tile.sums += second;
    opc_multiply_doubles(&tile);
}

/* Where few filters share the source, as in a depthwise layer, the panel keeps it as f32. */
static void pack_thin(opc_workspace *w)
{
    for (int k = 0; k < w->steps; k++)
        opc_window_read(&w->window, 0, w->panel + k * w->window.vectors);
}

static void multiply_thin(const opc_workspace *w, opc_microtile tile, int64_t second)
{
    opc_factor_rule rule = bounds_of(w)->src;
    int pitch = w->window.vectors;
    for (int row = 0; row < tile.rows; row++)
        for (int v = 0; v < tile.vectors; v += 2) {
            vi *sums = tile.sums + row * tile.vectors + v;
            int halves = (int)opc_min(2, tile.vectors - v);
            vd sum[2] = {0}, total[2] = {0};
            UNROLL
            for (int half = 0; half < 2; half++)
                if (tile.adds && half < halves) {
                    sum[half] = (vd)sums[half];
                    total[half] = (vd)sums[second + half];
                }
            for (int k = 0; k < tile.steps; k++) {
                UNROLL
                for (int half = 0; half < 2; half++) {
                    vd x = widen((vf)tile.panel[k * pitch + v / 2], half);
                    sum[half] = add_product(sum[half], x, doubles(w->weights.doubles[0][row][k]));
                    total[half] = add_product(total[half], magnitude(x, &rule),
                                              doubles(w->weights.doubles[1][row][k]));
                }
            }
            UNROLL
            for (int half = 0; half < 2; half++)
                if (half < halves) {
                    sums[half] = (vi)sum[half];
                    sums[second + half] = (vi)total[half];
                }
        }
}

/* Each filter's number for the outputs from number `i` on. */
INLINE vd of_filters(bool along_filters, const double *each, int i)
{
    return along_filters ? load_doubles(each + i) : doubles(*each);
}

/* opc_products_result(). A sum is never -0, so adding a zero for an absent bias changes nothing. */
INLINE void put_as(bool along_filters, const opc_workspace *w, const opc_outputs *o,
                   opc_epilogue *epilogue)
{
    const opc_job *job = w->window.job;
    const opc_contraction_bounds b = *bounds_of(w);
    const vd *sums = (const vd *)o->sums, *totals = sums + o->second;
    const float *bias = w->window.k->bias < 0 ? NULL : (const float *)job->input[w->window.k->bias];
    int64_t own = o->filter - w->first_filter;
    vf added = floats(bias ? bias[o->bias] : 0);
    for (int i = 0, count = o->count, place = o->place; i < count; i += WORDS) {
        if (along_filters && bias)
            added = (vf)load_some(OPC_F32, bias, o->bias + i, count - i);
        vd sum[2] = {sums[i / DOUBLES] + widen(added, 0), sums[i / DOUBLES + 1] + widen(added, 1)};
        if (job->exact) {
            store_words(epilogue->exact.word + place + i, (vi)narrow(sum[0], sum[1]));
            continue;
        }
        UNROLL
        for (int half = 0, at = i; half < 2; half++, at += DOUBLES) {
            vd total = totals[at / DOUBLES] + magnitude(widen(added, half), &b.bias);
            vd error = total * of_filters(along_filters, w->bound.gamma + own, at) +
                       of_filters(along_filters, w->bound.underflow + own, at);
            vmask exact = le(total, doubles(b.exact_up_to));
            error = choose(lt(doubles(0), total) & ~exact, error, doubles(0));
            vmask fragile = lt(doubles(0), of_filters(along_filters, w->bound.fragile + own, at));
            vmask open = ~lt(total + error, doubles(b.max)) |
                         (fragile & ~lt(absolute(sum[half]), doubles(INFINITY)));
            store_doubles(epilogue->bounded.value + place + at, sum[half]);
            store_range(&epilogue->bounded.range, place + at,
                        open_where(open, (vrange){sum[half] - error, sum[half] + error}));
        }
    }
}

static void put(const opc_workspace *w, const opc_outputs *o, opc_epilogue *epilogue)
{
    if (o->along_filters)
        put_as(true, w, o, epilogue);
    else
        put_as(false, w, o, epilogue);
}

opc_status opc_run_contraction(opc_pass *pass, const opc_contraction *k)
{
    if (pass->job->c->integer)
        return opc_contract_bytes(pass, k);
    bool thin = k->shape.filters <= 2 && pass->job->c->precision != OPC_PRECISION_Q8;
    return opc_run_product(pass, k,
                           &(opc_product){.taps_per_step = 1,
                                          .panels = thin ? 1 : 4,
                                          .products = 2,
                                          .halves = 2,
                                          .pack_source = thin ? pack_thin : pack_source,
                                          .pack_filter = pack_filter,
                                          .multiply = thin ? multiply_thin : multiply,
                                          .put = put});
}
