/* The masks of scores: their shape rule and their values. */
#include "ref/core/random.h"
#include "ref/ops/softmax/weights.h"

opc_status opc_add_mask(opc_case *c, const opc_shape *mask, const opc_shape *scores,
                        const char *what)
{
    bool fits = mask->rank <= scores->rank;
    for (int i = 1; fits && i <= mask->rank; i++) {
        int64_t size = mask->dim[mask->rank - i];
        fits = size == 1 || size == scores->dim[scores->rank - i];
    }
    if (!fits)
        return opc_fail("mask=%s does not broadcast to %s%s: from the last axis on, each size must "
                        "be the same or 1",
                        opc_shape_text(mask).text, what, opc_shape_text(scores).text);
    if (mask->rank) {
        c->mask = c->inputs;
        opc_add_input(c, "mask", OPC_F32, mask, OPC_BIAS);
    }
    return OPC_OK;
}

/* One row of a mask. The positions from `first` up to `end` are live, or half of them. */
typedef struct {
    int64_t first, end;
    bool holes;
    float offset; /* of them all, which overflows exp or leaves only zeros unless it is taken off */
} pattern;

static pattern pattern_of(const opc_case *c, int64_t row, int64_t length, int64_t visible)
{
    opc_random_block random =
        opc_random(c->seed, (uint64_t)c->input[c->mask].stream, ~(uint64_t)row);
    uint64_t *bits = &random.v[0];
    int64_t place = opc_take(&random.v[1], visible);
    pattern p = {.end = length};
    if (c->fill == OPC_SPARSE) /* its few notable scores must stay */
        return (pattern){.first = place / 8, .end = length};
    if (c->fill != OPC_EXACT && !opc_take(bits, 4))
        p.offset = opc_take(bits, 2) ? 96 : -112;
    /* The first row always loses its leading half, so that a mask of one row does too. */
    switch (row ? opc_take(bits, 6) : -1) {
    case -1: p.first = visible / 2 + place / 4; break;
    case 0: break;
    case 1: p.end = place + 1; break;
    case 2: p.first = opc_take(bits, 4) ? place / 16 * 16 : visible - 1; break;
    default: p.first = place; p.holes = opc_take(bits, 2);
    }
    return p;
}

void opc_fill_mask(const opc_case *c, int from_end, int64_t causal, float *mask)
{
    const opc_tensor *tensor = &c->input[c->mask];
    int axis = tensor->shape.rank - 1 - from_end;
    opc_rows rows = opc_rows_of(&tensor->shape, axis < 0 ? 0 : 1u << axis);
    int64_t queries = axis > 0 ? tensor->shape.dim[axis - 1] : 1;
    float size = c->fill == OPC_SAME_SIGN ? 0x1p-34f : 0x1p-31f;
    if (c->fill == OPC_EXACT || c->fill == OPC_SPARSE) /* these choose their scores with care */
        size = 0;
    for (int64_t row = 0; row < rows.count; row++) {
        int64_t hidden = causal > 1 ? causal - 1 - row % queries : 0;
        pattern p = pattern_of(c, row, rows.length, opc_max(rows.length - hidden, 1));
        int64_t start = opc_row_index(&rows, row, 0), step = opc_row_index(&rows, 0, 1);
        opc_random_block block = {{0}};
        for (int64_t i = 0; i < rows.length; i++) {
            if (i % 4 == 0)
                block = opc_random(c->seed, (uint64_t)tensor->stream, (uint64_t)(start + i * step));
            uint64_t random = block.v[i % 4];
            bool live = i >= p.first && i < p.end && (i == p.first || !p.holes || random >> 63);
            mask[start + i * step] = live ? (float)(int32_t)random * size + p.offset : -INFINITY;
        }
    }
}
