/* Where a tensor's elements lie in a packed buffer, and what lies between them. */
#ifndef OPC_LAYOUT_H
#define OPC_LAYOUT_H

#include "ref/core/tensor.h"

/*
 * Every tensor seen as N, C and four spatial axes, the missing ones first and of size 1. Element
 * (n, c, s) lies at
 *
 *     origin + (n / n_block) * pitch[0] + (n % n_block) * c_block
 *            + (c / c_block) * pitch[1] + (c % c_block) + sum of s[i] * pitch[2 + i]
 */
typedef struct {
    int64_t size[OPC_MAX_RANK];
    int64_t pitch[OPC_MAX_RANK];
    int64_t n_block, c_block;
    int64_t origin;
    int64_t elements; /* with halos and spare lanes; -1 past OPC_MAX_ELEMENTS */
} opc_geometry;

opc_geometry opc_geometry_of(const opc_tensor *tensor);

/* The place of a tensor's own axis among the six of its geometry. */
static inline int opc_geometry_axis(int rank, int axis)
{
    return axis < 2 ? axis : axis + OPC_MAX_RANK - rank;
}

static inline size_t opc_packed_size(const opc_tensor *tensor)
{
    return (size_t)opc_geometry_of(tensor).elements * opc_size_of(tensor->type);
}

/* Whether the packed buffer and the dense one are the same bytes. */
bool opc_is_dense(const opc_tensor *tensor);

/*
 * The byte that fills what a kernel must not read (NaN in the float types) or has not yet written.
 * They differ, so that copying one buffer's padding into another's shows.
 */
int opc_input_poison(opc_type type);
int opc_output_poison(opc_type type);

/* These leave the padding alone. */
void opc_scatter(const opc_tensor *tensor, const void *dense, void *packed);
void opc_gather(const opc_tensor *tensor, const void *packed, void *dense);

void opc_pack_input(const opc_tensor *tensor, const void *dense, void *packed);

/* An output as a kernel must leave it: halo untouched, spare lanes zero. */
void opc_pack_output(const opc_tensor *tensor, const void *dense, void *packed);

/* Signs as bits: 1 for +1, lowest bit first, no gaps. Writes ceil(count / 8) bytes. */
void opc_pack_signs(const int8_t *signs, int64_t count, uint8_t *bits);

#endif
