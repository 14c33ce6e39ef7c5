/* What the generators share of the ops that work on whole rows. A row's length is OPC_TILE_TAPS. */
#ifndef OPC_CASES_ROW_H
#define OPC_CASES_ROW_H

#include "conformance/cases/draft.h"

/* A move, for an op that refuses integers. */
void opc_draw_float_source(opc_draft *d);

/* The `extent` of a generator whose rows have the case's `terms`. */
int64_t opc_row_length(const opc_case *c, opc_tile_axis axis);

/* Gives an axis this size, and makes the others small if it is long. */
void opc_stretch_axis(opc_shape *shape, int axis, int64_t size);

/* A mask that is whole along `axis`, most of the time, and otherwise broadcasts at random. */
opc_shape opc_draw_mask(opc_draft *d, const opc_shape *scores, int axis);

/* Keeps which of a mask's axes broadcast, for scores of another shape. */
void opc_fit_mask(opc_shape *mask, const opc_shape *scores);

extern const opc_edge_class opc_row_classes[];

/* The shared classes that an op without integer sources and exact ties cannot be in. */
#define OPC_WITHOUT_TIES "half_ties", "ties_even", "ties_away", "wrap", "byte_extremes"

#endif
