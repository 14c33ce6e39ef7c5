/* Cases with sizes on both sides of each variant's tiles. */
#ifndef OPC_TILES_H
#define OPC_TILES_H

#include "conformance/cases/draft.h"

/* How far the case runs along the axis. */
int64_t opc_tile_extent(const opc_case *c, opc_tile_axis axis);

/*
 * Whether the case is `offset` (-1, 0 or 1) from a whole number of some tile: of a variant that
 * takes it, or of the output's layout.
 */
bool opc_is_at_tile(const opc_case *c, int offset);

/* Emits such cases for each tile of each variant. */
void opc_emit_at_tiles(opc_draft *d, int offset);

#endif
