/* The host's side of conv_tile.cl. */
#ifndef OPC_CONV_TILING_H
#define OPC_CONV_TILING_H

#include "ocl/planner/planner.h"

/* conv_tile.cl explains these. */
typedef struct {
    int rows, columns, terms, item_rows, item_columns, slices;
} opc_tiling;

/* The tiling that builds fastest, in work-groups of 32. */
#define OPC_SMALL_TILING 16, 32, 8, 4, 4, 1

/* The products from which a faster generic program repays its build on a processor. */
#define OPC_LARGE_PRODUCT 5e7

/*
 * Adds conv_tile.cl, and launches `kernel` with a work-group for each tile of so many matrices. A
 * device that cannot hold the wanted tiling gets a smaller one. `gap` is its LINE_GAP.
 */
void opc_plan_tiles(opc_planner *planner, const char *kernel, opc_tiling wanted, int gap,
                    int64_t matrices, int64_t rows, int64_t columns);

#endif
