/*
 * Signs as bits, 32 taps to a word, with a mask of the taps that count. A sum of products of signs
 * is the number of those taps, less twice the number whose signs differ.
 */
#include "ref/ops/conv/conv.h"
#include "ref/simd/contraction/contraction.h"

static void pack_source(opc_workspace *w)
{
    const opc_case *c = w->window.job->c;
    int32_t pad_value = (int32_t)opc_conv_of(c)->pad_value;
    /* As a signed word, an f32 above zero lies between 1 and Inf. */
    int32_t highest = opc_is_integer(c->type) ? INT32_MAX : 0x7f800000;
    int vectors = w->window.vectors;
    for (int k = 0; k < w->steps; k++) {
        vi tap[COLUMNS / WORDS], signs[COLUMNS / WORDS] = {0}, counted[COLUMNS / WORDS] = {0};
        for (int i = 0; i < 32 && 32 * k + i < w->taps; i++) {
            const vi *inside = opc_window_read(&w->window, pad_value, tap);
            vi bit = words((int32_t)(1u << i));
            for (int v = 0; v < vectors; v++) {
                signs[v] |= (tap[v] > 0) & (tap[v] <= highest) & bit;
                counted[v] |= pad_value ? bit : inside[v] & bit;
            }
        }
        for (int v = 0; v < vectors; v++) {
            w->panel[v * PITCH + k] = signs[v];
            w->panel[(vectors + v) * PITCH + k] = counted[v];
            vu before = w->tap || k ? (vu)w->column_sums[v] : (vu){0};
            w->column_sums[v] = (vi)(before + (vu)popcount(counted[v]));
        }
    }
}

static void pack_filter(opc_workspace *w, int64_t filter, int row)
{
    (void)filter;
    const int8_t *weights = w->filter[row];
    char *bits = (char *)w->weights.words[row];
    for (int k = 0, taps = w->taps; k < taps; k += VECTOR_BYTES) {
        uint64_t positive = ~byte_signs(load_bytes(weights + k, taps - k));
        memcpy(bits + k / 8, &positive, VECTOR_BYTES / 8);
    }
}

static void multiply(const opc_workspace *w, opc_microtile tile, int64_t second)
{
    (void)w, (void)second;
    opc_multiply_bits(&tile);
}

static void put(const opc_workspace *w, const opc_outputs *o, opc_epilogue *epilogue)
{
    const int32_t *differing = (const int32_t *)o->sums;
    const int32_t *counted = (const int32_t *)w->column_sums;
    int32_t *out = epilogue->exact.word + o->place;
    for (int i = 0, count = o->count; i < count; i += WORDS)
        store_words(out + i, (vi)((vu)load_words(counted + i) - 2 * (vu)load_words(differing + i)));
}

opc_status TIERED(opc_binary_conv_simd)(opc_pass *pass)
{
    opc_contraction k = opc_conv_contraction(pass->job->c);
    return opc_run_product(pass, &k,
                           &(opc_product){.taps_per_step = 32,
                                          .panels = 2,
                                          .products = 1,
                                          .halves = 1,
                                          .pack_source = pack_source,
                                          .pack_filter = pack_filter,
                                          .multiply = multiply,
                                          .put = put});
}
