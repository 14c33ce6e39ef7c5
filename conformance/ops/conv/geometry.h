/* The moves and edge classes that ops with a sliding window share. */
#ifndef OPC_CONV_GEOMETRY_H
#define OPC_CONV_GEOMETRY_H

#include "conformance/cases/draft.h"
#include "ref/ops/conv/conv.h"

static inline opc_conv_params *opc_conv_draft(opc_draft *d)
{
    return (opc_conv_params *)d->c.params;
}

void opc_conv_resize(opc_draft *d, const opc_shape *dst);
int64_t opc_conv_extent(const opc_case *c, opc_tile_axis axis);
bool opc_conv_set_extent(opc_draft *d, opc_tile_axis axis, int64_t extent);

void opc_conv_draw_channels(opc_draft *d);
void opc_conv_draw_groups(opc_draft *d);
void opc_conv_draw_kernel(opc_draft *d);
void opc_conv_draw_steps(opc_draft *d);
void opc_conv_draw_pads(opc_draft *d);

#define OPC_CONV_MOVES                                                                       \
    opc_conv_draw_channels, opc_conv_draw_groups, opc_conv_draw_kernel, opc_conv_draw_steps, \
        opc_conv_draw_pads

/* Gives the case a few outputs, each with at least this many terms and no padding. */
void opc_conv_deepen(opc_draft *d, int64_t terms);

extern const opc_edge_class opc_conv_geometry_classes[];

#endif
