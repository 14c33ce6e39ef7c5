#include "ref/core/layout.h"

opc_geometry opc_geometry_of(const opc_tensor *tensor)
{
    static const struct {
        int n_block, c_block;
        int order[OPC_MAX_RANK]; /* the axes, fastest first */
    } layouts[] = {
        [OPC_PLAIN] = {1, 1, {5, 4, 3, 2, 1, 0}},
        [OPC_CHANNELS_LAST] = {1, 1, {1, 5, 4, 3, 2, 0}},
        [OPC_C16] = {1, 16, {5, 4, 3, 2, 1, 0}},
        [OPC_N4C32] = {4, 32, {5, 4, 3, 2, 0, 1}},
    };
    opc_geometry g = {.size = {1, 1, 1, 1, 1, 1},
                      .n_block = layouts[tensor->layout].n_block,
                      .c_block = layouts[tensor->layout].c_block};
    int64_t halo[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        int place = opc_geometry_axis(tensor->shape.rank, axis);
        g.size[place] = tensor->shape.dim[axis];
        halo[place] = tensor->halo[axis];
    }

    g.elements = g.n_block * g.c_block;
    for (int i = 0; i < OPC_MAX_RANK; i++) {
        int axis = layouts[tensor->layout].order[i];
        int64_t block = axis == 0 ? g.n_block : axis == 1 ? g.c_block : 1;
        int64_t extent = opc_ceil_div(g.size[axis], block) + 2 * halo[axis];
        g.pitch[axis] = g.elements;
        if (__builtin_mul_overflow(g.elements, extent, &g.elements) ||
            g.elements > OPC_MAX_ELEMENTS) {
            g.elements = -1;
            break;
        }
        g.origin += halo[axis] * g.pitch[axis];
    }
    return g;
}

bool opc_is_dense(const opc_tensor *tensor)
{
    return tensor->layout == OPC_PLAIN &&
           opc_geometry_of(tensor).elements == opc_elements(&tensor->shape);
}

int opc_input_poison(opc_type type)
{
    return opc_is_integer(type) ? 0x5b : 0xff;
}

int opc_output_poison(opc_type type)
{
    return opc_is_integer(type) ? 0xa5 : 0xfd;
}

static inline __attribute__((always_inline)) void copy_spaced(char *to, int64_t to_step,
                                                              const char *from, int64_t from_step,
                                                              int64_t count, size_t size)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step * (int64_t)size, from + i * from_step * (int64_t)size, size);
}

static inline __attribute__((always_inline)) void copy_row(char *to, int64_t to_step,
                                                           const char *from, int64_t from_step,
                                                           int64_t count, int64_t size)
{
    if (to_step == 1 && from_step == 1)
        memcpy(to, from, (size_t)(count * size));
    else if (size == 4)
        copy_spaced(to, to_step, from, from_step, count, 4);
    else if (size == 2)
        copy_spaced(to, to_step, from, from_step, count, 2);
    else
        copy_spaced(to, to_step, from, from_step, count, 1);
}

typedef enum { SCATTER, GATHER, ZERO } transfer;

typedef struct {
    opc_geometry g;
    transfer how;
    const char *from;
    char *to;
    int64_t size; /* of an element */
} mover;

static mover mover_of(const opc_tensor *tensor, transfer how, const void *from, void *to)
{
    mover m = {opc_geometry_of(tensor), how, from, to, opc_types[tensor->type].size};
    /* A matrix's row is one run, like a row of an image. */
    if (tensor->matrices && tensor->shape.rank == 2) {
        m.g.size[5] = m.g.size[1];
        m.g.size[1] = 1;
    }
    /* Rows with no halo between them are moved as one. */
    for (int axis = 4; axis >= 2 && m.g.pitch[axis] == m.g.size[5] * m.g.pitch[5]; axis--) {
        m.g.size[5] *= m.g.size[axis];
        m.g.size[axis] = 1;
    }
    return m;
}

/* `count` elements, from these positions on and with these steps. */
static inline __attribute__((always_inline)) void move_run(const mover *m, int64_t dense,
                                                           int64_t dense_step, int64_t packed,
                                                           int64_t packed_step, int64_t count)
{
    static const char zero[4];
    int64_t size = m->size;
    if (m->how == GATHER)
        copy_row(m->to + dense * size, dense_step, m->from + packed * size, packed_step, count,
                 size);
    else if (m->how == SCATTER)
        copy_row(m->to + packed * size, packed_step, m->from + dense * size, dense_step, count,
                 size);
    else
        copy_row(m->to + packed * size, packed_step, zero, 0, count, size);
}

/*
 * Channels that lie side by side in the packed buffer are moved together, so that each of its cache
 * lines is visited once. There are at most 32, so that their dense rows stay in the cache too.
 */
static void move_channels(const mover *m, int64_t n, int64_t c, int64_t end)
{
    const opc_geometry *g = &m->g;
    int64_t width = g->size[5], step = g->pitch[5];
    int64_t plane = g->size[2] * g->size[3] * g->size[4] * width;
    int64_t together = step < 8 ? 1 : g->c_block > 1 ? g->c_block : 32;
    int64_t image = g->origin + n / g->n_block * g->pitch[0] + n % g->n_block * g->c_block;
    for (int64_t count; c < end; c += count) {
        count = opc_min(together - c % together, end - c);
        int64_t dense = (n * g->size[1] + c) * plane;
        int64_t first = image + c / g->c_block * g->pitch[1] + c % g->c_block;
        for (int64_t w = 0; w < g->size[2]; w++)
            for (int64_t z = 0; z < g->size[3]; z++)
                for (int64_t y = 0; y < g->size[4]; y++, dense += width) {
                    int64_t packed = first + w * g->pitch[2] + z * g->pitch[3] + y * g->pitch[4];
                    if (count == 1)
                        move_run(m, dense, 1, packed, step, width);
                    for (int64_t x = 0; count > 1 && x < width; x++)
                        move_run(m, dense + x, plane, packed + x * step, 1, count);
                }
    }
}

static void move_tensor(const opc_tensor *tensor, transfer how, const void *from, void *to)
{
    if (opc_is_dense(tensor)) {
        memcpy(to, from, opc_bytes(tensor));
        return;
    }
    mover m = mover_of(tensor, how, from, to);
    for (int64_t n = 0; n < m.g.size[0]; n++)
        move_channels(&m, n, 0, m.g.size[1]);
}

void opc_scatter(const opc_tensor *tensor, const void *dense, void *packed)
{
    move_tensor(tensor, SCATTER, dense, packed);
}

void opc_gather(const opc_tensor *tensor, const void *packed, void *dense)
{
    move_tensor(tensor, GATHER, packed, dense);
}

void opc_pack_input(const opc_tensor *tensor, const void *dense, void *packed)
{
    if (opc_packed_size(tensor) > opc_bytes(tensor))
        memset(packed, opc_input_poison(tensor->type), opc_packed_size(tensor));
    opc_scatter(tensor, dense, packed);
}

void opc_pack_output(const opc_tensor *tensor, const void *dense, void *packed)
{
    memset(packed, opc_output_poison(tensor->type), opc_packed_size(tensor));
    opc_scatter(tensor, dense, packed);
    mover m = mover_of(tensor, ZERO, NULL, packed);
    const opc_geometry *g = &m.g;
    for (int64_t n = 0; n < opc_round_up(g->size[0], g->n_block); n++)
        move_channels(&m, n, n < g->size[0] ? g->size[1] : 0, opc_round_up(g->size[1], g->c_block));
}

void opc_pack_signs(const int8_t *signs, int64_t count, uint8_t *bits)
{
    memset(bits, 0, (size_t)opc_ceil_div(count, 8));
    for (int64_t i = 0; i < count; i++)
        bits[i / 8] |= (uint8_t)((signs[i] > 0) << (i % 8));
}
