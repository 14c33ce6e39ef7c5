/*
 * 8-bit integers, four taps to a word, modulo 2^32. An s8 source is moved up by 128 to be a
 * u8. The padding holds the zero point z, and the sum of (x - z) w is that of x w less z times that
 * of w.
 */
#include "ref/simd/contraction/contraction.h"
#include "ref/simd/element.h"

static int32_t source_shift(const opc_case *c)
{
    return c->type == OPC_S8 ? 128 : 0;
}

static int32_t zero_point(const opc_window *w)
{
    return (int32_t)w->k->src_zero + source_shift(w->job->c);
}

static void pack_source(opc_workspace *w)
{
    const opc_case *c = w->window.job->c;
    int32_t pad = (int32_t)w->window.k->src_zero;
    uint32_t flip = (uint32_t)source_shift(c) * 0x01010101u;
    vi *panel = w->panel, tap[4][COLUMNS / WORDS];
    for (int k = 0; k < w->steps; k++) {
        /* Past the last tap the weights are zero, and any source will do. */
        int last = (int)opc_min(4, w->taps - 4 * k) - 1;
        for (int i = 0; i <= last; i++)
            opc_window_read(&w->window, pad, tap[i]);
        const vi *second = tap[opc_min(1, last)], *third = tap[opc_min(2, last)];
        for (int v = 0, vectors = w->window.vectors; v < vectors; v++)
            panel[v * PITCH + k] = (vi)(((vu)(tap[0][v] & 0xff) | (vu)(second[v] & 0xff) << 8 |
                                         (vu)(third[v] & 0xff) << 16 | (vu)tap[last][v] << 24) ^
                                        flip);
    }
}

static void pack_filter(opc_workspace *w, int64_t filter, int row)
{
    const int8_t *weights = w->filter[row];
    bool summed = zero_point(&w->window) != 0;
    vi sums = {0};
    for (int k = 0, taps = w->taps; k < taps; k += VECTOR_BYTES) {
        vi some = load_bytes(weights + k, taps - k);
        prefetch(weights, k + ROWS * w->window.k->shape.taps);
        store_words(&w->weights.words[row][k / 4], some);
        if (summed)
            sums = add_dot(sums, words(0x01010101), some);
    }
    uint32_t *sum = &w->filter_sums[filter - w->first_filter], more = 0;
    for (int lane = 0; lane < WORDS; lane++)
        more += (uint32_t)sums[lane];
    *sum = w->tap ? *sum + more : more;
}

static void multiply(const opc_workspace *w, opc_microtile tile, int64_t second)
{
    (void)w, (void)second;
    opc_multiply_bytes(&tile);
}

/* What the zero point and the bias add to the outputs of the filters from number `i` on. */
INLINE vu additions(const opc_workspace *w, const opc_outputs *o, int i)
{
    int bias = w->window.k->bias;
    vu more = (vu)load_words(w->filter_sums + (o->filter - w->first_filter) + i) *
              -(uint32_t)zero_point(&w->window);
    if (bias >= 0)
        more += (vu)load_some(OPC_S32, w->window.job->input[bias], o->bias + i,
                              o->along_filters ? o->count - i : 1);
    return more;
}

static void put(const opc_workspace *w, const opc_outputs *o, opc_epilogue *epilogue)
{
    vu more = (vu)words((int32_t)additions(w, o, 0)[0]);
    int32_t *out = epilogue->exact.word + o->place;
    for (int i = 0, count = o->count; i < count; i += WORDS)
        store_words(out + i,
                    (vi)((vu)o->sums[i / WORDS] + (o->along_filters ? additions(w, o, i) : more)));
}

opc_status opc_contract_bytes(opc_pass *pass, const opc_contraction *k)
{
    return opc_run_product(pass, k,
                           &(opc_product){.taps_per_step = 4,
                                          .panels = 1,
                                          .products = 1,
                                          .halves = 1,
                                          .pack_source = pack_source,
                                          .pack_filter = pack_filter,
                                          .multiply = multiply,
                                          .put = put});
}
