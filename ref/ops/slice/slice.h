#ifndef OPC_SLICE_H
#define OPC_SLICE_H

#include "ref/core/op.h"

typedef struct {
    opc_shape src, dst;
    opc_numbers start, step; /* a number for each axis, or one for all */
} opc_slice_params;

static inline const opc_slice_params *opc_slice_of(const opc_case *c)
{
    return (const opc_slice_params *)c->params;
}

/* Gives `start` or `step` a number for each axis: see `spell_out` in opc_key. */
bool opc_slice_spell_out(const opc_case *c, opc_numbers *list);

/* The number that `start` or `step` gives an axis. */
static inline int64_t opc_slice_number(const opc_numbers *list, int axis)
{
    return (int64_t)list->item[list->count == 1 ? 0 : axis];
}

/* The coordinate in src that coordinate `o` of dst reads. It may lie outside. */
static inline int64_t opc_slice_source(const opc_slice_params *p, int axis, int64_t o)
{
    return opc_slice_number(&p->start, axis) + o * opc_slice_number(&p->step, axis);
}

/* Whether some output lies outside src on this axis. */
static inline bool opc_slice_pads(const opc_slice_params *p, int axis)
{
    int64_t first = opc_slice_source(p, axis, 0);
    int64_t last = opc_slice_source(p, axis, p->dst.dim[axis] - 1);
    return opc_min(first, last) < 0 || opc_max(first, last) >= p->src.dim[axis];
}

#endif
