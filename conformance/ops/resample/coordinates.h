/* The moves and edge classes that resample and resample_bwd share. */
#ifndef OPC_RESAMPLE_COORDINATES_H
#define OPC_RESAMPLE_COORDINATES_H

#include "conformance/cases/draft.h"
#include "ref/ops/resample/resample.h"

void opc_resample_resize(opc_draft *d, const opc_shape *dst);

extern const opc_move opc_resample_moves[];
extern const opc_edge_class opc_resample_coordinate_classes[];

#endif
