/*
 * Floats: two products in f64, of the values and of their magnitudes. A product of two
 * f32 values is exact there, so fusing it with the addition changes nothing.
 */
#include "ref/simd/contraction/contraction.h"

#include "ref/simd/element.h"
#include "ref/simd/range.h"

/* opc_factor_magnitude(). */
INLINE vd magnitude(vd x, bool flushes)
{
    vd size = choose(is_finite(x), absolute(x), doubles(0));
    return flushes ? choose(lt(size, doubles(FLT_MIN)), size * 0x1p25, size) : size;
}

static void pack_source(opc_workspace *w)
{
    bool exact = w->window.job->exact, flushes = w->window.job->model.flushes;
    int vectors = w->window.vectors;
    vi *values = w->panel, *sizes = values + 2 * vectors * PITCH;
    for (int k = 0; k < w->steps; k++) {
        vi tap[COLUMNS / WORDS];
        opc_window_read(&w->window, 0, tap);
        for (int v = 0; v < vectors; v++) {
            UNROLL
            for (int half = 0; half < 2; half++) {
                vd x = widen((vf)tap[v], half);
                values[(2 * v + half) * PITCH + k] = (vi)x;
                if (!exact)
                    sizes[(2 * v + half) * PITCH + k] = (vi)magnitude(x, flushes);
            }
        }
    }
}

INLINE void pack_filter_as(opc_type type, opc_workspace *w, int64_t filter, int row)
{
    const opc_job *job = w->window.job;
    const char *weights = job->input[w->window.k->weights];
    int64_t all = w->window.k->shape.taps, first = filter * all + w->tap;
    bool flushes = job->model.flushes;
    for (int k = 0, taps = w->taps; k < taps; k += WORDS) {
        vf some = (vf)load_some(type, weights, first + k, taps - k);
        prefetch(weights, (first + k + ROWS * all) * size_of(type));
        UNROLL
        for (int half = 0; half < 2; half++) {
            vd x = widen(some, half);
            store_doubles(&w->weights.doubles[0][row][k + half * DOUBLES], x);
            store_doubles(&w->weights.doubles[1][row][k + half * DOUBLES], magnitude(x, flushes));
        }
    }
}

static void pack_filter(opc_workspace *w, int64_t filter, int row)
{
    FOR_TYPE(w->window.job->c->type, pack_filter_as, w, filter, row);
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
    bool flushes = w->window.job->model.flushes;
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
                    total[half] = add_product(total[half], magnitude(x, flushes),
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

/* A sum is never -0, so adding a zero for an absent bias changes nothing. */
static void put(const opc_workspace *w, const opc_outputs *o, opc_epilogue *epilogue)
{
    const opc_job *job = w->window.job;
    const double *sums = (const double *)o->sums + o->column;
    const double *totals = sums + o->second * DOUBLES;
    int count = o->count, place = o->place;
    const opc_contraction *k = w->window.k;
    double bias = k->bias >= 0 ? opc_load(OPC_F32, job->input[k->bias], o->filter) : 0;
    if (job->exact) {
        for (int i = 0; i < count; i += WORDS)
            store_words(
                epilogue->exact.word + place + i,
                (vi)narrow(load_doubles(sums + i) + bias, load_doubles(sums + i + DOUBLES) + bias));
        return;
    }
    opc_filter_bound bound = ((const opc_filter_bound *)job->state)[o->filter];
    double bias_size = opc_factor_magnitude(bias, &job->model);
    for (int i = 0; i < count; i += DOUBLES) {
        vd sum = load_doubles(sums + i) + bias, total = load_doubles(totals + i) + bias_size;
        vd error = choose(lt(doubles(0), total), total * bound.gamma + bound.underflow, doubles(0));
        vrange range = sum_range(sum, total, error);
        if (bound.fragile)
            range = open_where(~lt(absolute(sum), doubles(INFINITY)), range);
        store_doubles(epilogue->bounded.value + place + i, sum);
        store_range(&epilogue->bounded.range, place + i, range);
    }
}

opc_status opc_run_contraction(opc_pass *pass, const opc_contraction *k)
{
    if (pass->job->c->integer)
        return opc_contract_bytes(pass, k);
    bool thin = k->shape.filters <= 2;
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
