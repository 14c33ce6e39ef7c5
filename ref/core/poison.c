#include "ref/core/poison.h"

#include <stdlib.h>

#include "ref/core/layout.h"

static uint32_t repeated(opc_type type, int byte)
{
    return (uint32_t)(byte & 0xff) * 0x01010101u >> (32 - 8 * opc_types[type].size);
}

uint32_t opc_initial_bits(const opc_result *result, int64_t index)
{
    opc_type type = result->c.dst_type;
    if (result->prior)
        return opc_load_bits(type, result->prior, index);
    uint32_t poison = repeated(type, opc_output_poison(type));
    if (!opc_accepts(result, index, poison))
        return poison;
    uint32_t complement = repeated(type, ~opc_output_poison(type));
    if (!opc_accepts(result, index, complement))
        return complement;
    /* An interval that holds both, and is not open, lacks NaN or an end of its type. */
    bool integer = opc_is_integer(type);
    if (!integer && !opc_accepts(result, index, opc_encode(type, NAN)))
        return opc_encode(type, NAN);
    uint32_t least = opc_encode(type, integer ? opc_types[type].min : -INFINITY);
    uint32_t most = opc_encode(type, integer ? opc_types[type].max : INFINITY);
    return opc_accepts(result, index, least) ? most : least;
}

/* Writes over a dense buffer of poison. Few elements need a close look. */
static void replace_accepted(const opc_result *result, void *dense)
{
    enum { CHUNK = 65536 };
    opc_type type = result->c.dst_type;
    const opc_tier *tier = opc_best_tier();
    uint32_t poison = repeated(type, opc_output_poison(type));
    int64_t count = opc_elements(&result->c.dst.shape);
#pragma omp parallel for schedule(static) if (opc_use_threads((double)count))
    for (int64_t begin = 0; begin < count; begin += CHUNK) {
        OPC_DEFAULT_FLOATS;
        int64_t end = opc_min(begin + CHUNK, count);
        for (int64_t i = begin; i < end; i++) {
            if (tier)
                i = tier->skip_refusing(result, poison, i, end);
            if (i < end)
                opc_store_bits(type, dense, i, opc_initial_bits(result, i));
        }
    }
}

opc_status opc_initial_output(const opc_result *result, void *packed)
{
    const opc_tensor *dst = &result->c.dst;
    memset(packed, opc_output_poison(dst->type), opc_packed_size(dst));
    if (result->prior) {
        opc_scatter(dst, result->prior, packed);
    } else if (opc_is_dense(dst)) {
        replace_accepted(result, packed);
    } else {
        void *dense = opc_alloc(opc_bytes(dst));
        if (!dense)
            return opc_no_memory();
        memset(dense, opc_output_poison(dst->type), opc_bytes(dst));
        replace_accepted(result, dense);
        opc_scatter(dst, dense, packed);
        free(dense);
    }
    return OPC_OK;
}

/* The first byte that is not `poison`, or -1. */
static int64_t find_stray(const uint8_t *guard, size_t bytes, int poison)
{
    if (!bytes || (guard[0] == poison && !memcmp(guard, guard + 1, bytes - 1)))
        return -1;
    int64_t i = 0;
    while (guard[i] == poison)
        i++;
    return i;
}

void opc_judge_guards(const opc_guarded_buffer *b, opc_verdict *verdict)
{
    if (b->initial && memcmp(b->data, b->initial, b->bytes) != 0) {
        size_t i = 0;
        while (b->data[i] == b->initial[i])
            i++;
        opc_verdict_add(verdict, OPC_INPUT_CHANGED, "%s changed at buffer position %zu", b->name,
                        i / opc_size_of(b->type));
    }
    int64_t stray = find_stray(b->data - b->before, b->before, b->poison);
    if (stray >= 0)
        opc_verdict_add(verdict, OPC_OUT_OF_BOUNDS,
                        "the guard was written %zu bytes before the start of %s",
                        b->before - (size_t)stray, b->name);
    stray = find_stray(b->data + b->bytes, b->after, b->poison);
    if (stray >= 0)
        opc_verdict_add(verdict, OPC_OUT_OF_BOUNDS,
                        "the guard was written %zu bytes after the end of %s", (size_t)stray,
                        b->name);
}
