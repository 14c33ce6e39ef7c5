/* How a source is read as a kernel goes through dst. */
#ifndef OPC_INDEX_MAP_H
#define OPC_INDEX_MAP_H

#include "ref/core/layout.h"

/*
 * Axes are the six of opc_geometry. The source's coordinate on axis i is dst's on dst_axis[i],
 * times stride[i], modulo the source's size. An axis that is never stepped along has a stride of 0.
 */
typedef struct {
    const opc_tensor *tensor;
    int64_t dst_axis[OPC_MAX_RANK], stride[OPC_MAX_RANK];
} opc_index_map;

/* Takes the tensors' own axes. */
static inline void opc_index_map_set(opc_index_map *map, int axis, const opc_tensor *dst,
                                     int dst_axis, int64_t stride)
{
    int place = opc_geometry_axis(map->tensor->shape.rank, axis);
    map->dst_axis[place] = opc_geometry_axis(dst->shape.rank, dst_axis);
    map->stride[place] = map->tensor->shape.dim[axis] > stride ? stride : 0;
}

#endif
