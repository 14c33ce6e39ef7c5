/* Finds the weights of a chunk's taps, and unpacks those of block formats. */
#include "ref/core/block_format.h"
#include "ref/simd/contraction/contraction.h"
#include "ref/simd/element.h"

static bool taps_are_neighbours(const opc_contraction *k)
{
    int64_t pitch = 1;
    for (int axis = 2; axis >= 0; pitch *= k->shape.kernel[axis--])
        if (k->shape.kernel[axis] > 1 && k->weights_at.axis[axis] != pitch)
            return false;
    return k->shape.channels <= 1 || k->weights_at.channel == pitch;
}

static void locate_taps(opc_workspace *w)
{
    const opc_contraction *k = w->window.k;
    for (int i = 0; i < w->taps; i++) {
        int64_t tap = w->tap + i, offset = 0;
        for (int axis = 2; axis >= 0; axis--)
            if (k->shape.kernel[axis] > 1) {
                offset += tap % k->shape.kernel[axis] * k->weights_at.axis[axis];
                tap /= k->shape.kernel[axis];
            }
        w->tap_offset[i] = offset + tap * k->weights_at.channel;
    }
}

/* A tap's weights for neighbouring filters are near each other, so they are read together. */
INLINE void gather_as(opc_type type, opc_workspace *w, const char *first, int rows)
{
    int64_t size = size_of(type), pitch = w->window.k->weights_at.item * size;
    for (int i = 0, taps = w->taps; i < taps; i++) {
        const char *tap = first + w->tap_offset[i] * size;
        prefetch(tap, 2 * ROWS * pitch);
        UNROLL
        for (int row = 0; row < rows; row++)
            memcpy((char *)w->gathered[row] + i * size, tap + row * pitch, (size_t)size);
    }
}

void opc_find_filters(opc_workspace *w, int64_t first, int rows)
{
    const opc_contraction *k = w->window.k;
    const opc_job *job = w->window.job;
    const opc_tensor *tensor = &job->c->input[k->weights];
    const opc_block_format *format = tensor->format;
    const char *data = job->input[k->weights];
    int64_t size = size_of(tensor->type), pitch = k->weights_at.item;
    int64_t index =
        k->weights_at.origin + first % k->shape.filters * pitch +
        opc_group_of(job->c, k, k->weights, first / k->shape.filters) * k->weights_at.group;
    bool in_place = taps_are_neighbours(k);
    for (int row = 0; row < rows; row++)
        w->filter[row] = format     ? data + (index + row * pitch) / format->values * format->bytes
                         : in_place ? data + (index + row * pitch + w->tap) * size
                                    : (const char *)w->gathered[row];
    if (in_place)
        return;
    if (first == w->first_filter)
        locate_taps(w);
    if (rows == ROWS)
        FOR_TYPE(tensor->type, gather_as, w, data + index * size, ROWS);
    else
        FOR_TYPE(tensor->type, gather_as, w, data + index * size, rows);
}

/* Twice (0, 1/2, 1, 3/2, 2, 3, 4, 6), with bit 3 as the sign. */
INLINE vi mxfp4_codes(vi nibble)
{
    vi n = nibble & 7, negative = (nibble & 8) != 0;
    vi size = n + most(n - 4, words(0)) + ((n == 7) & 2);
    return (size ^ negative) - negative;
}

/* The codes of WORDS values, from number i of the block on. */
INLINE vi codes_at(opc_block_kind kind, const uint8_t *block, int i)
{
    switch (kind) {
    case OPC_Q4_0: return load_u8(block + 2 + (i & 15)) >> (i >> 2 & 4) & 15;
    case OPC_Q8_0: return load_s8(block + 2 + i);
    case OPC_Q4_K: return load_u8(block + 16 + (i >> 1 & 96) + (i & 31)) >> (i >> 3 & 4) & 15;
    case OPC_Q6_K:
        return (load_u8(block + (i >> 1 & 64) + (i & 63)) >> (i >> 4 & 4) & 15) |
               (load_u8(block + 128 + (i >> 2 & 32) + (i & 31)) >> (i >> 4 & 6) & 3) << 4;
    default: return mxfp4_codes(load_u8(block + 1 + (i & 15)) >> (i >> 2 & 4) & 15);
    }
}

INLINE vf absolute_floats(vf x)
{
    return (vf)((vi)x & INT32_MAX);
}

void opc_unpack_blocks(const opc_block_format *format, const uint8_t *blocks, int64_t first,
                       vf values[32 / WORDS], vf magnitudes[32 / WORDS])
{
    const uint8_t *block = blocks + (first >> __builtin_ctz(format->values)) * format->bytes;
    int i = (int)first & (format->values - 1);
    float scale = 0, offset = 0;
    for (int v = 0; v < 32 / WORDS; v++, i += WORDS) {
        if (!(i & (format->group - 1))) {
            opc_block_scales s = format->scales(block, i);
            scale = s.d * (float)s.scale;
            offset = s.dmin * (float)s.min;
        }
        vf code = __builtin_convertvector(codes_at(format->kind, block, i), vf);
        values[v] = scale * (code - (float)format->zero) - offset;
        magnitudes[v] = absolute_floats(scale * (code + (float)format->zero)) + fabsf(offset);
    }
}
