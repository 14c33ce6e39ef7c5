/* The host's side of the `vector` variants. */
#ifndef OPC_WALK_H
#define OPC_WALK_H

#include "ocl/planner/index_map.h"
#include "ocl/planner/planner.h"

/* Whether neither the sources nor the output are in a blocked layout. */
bool opc_is_unblocked(const opc_case *c);

static inline bool opc_has_f16(const opc_case *c)
{
    return c->type == OPC_F16 || c->dst_type == OPC_F16;
}

/* Defines `vector` and `vector_half`, for the cases that `takes_` accepts. */
#define OPC_VECTOR_VARIANTS(cases_, example_, takes_, tiles_, plan_)                              \
    static bool takes_half(const opc_case *c)                                                     \
    {                                                                                             \
        return opc_has_f16(c) && takes_(c);                                                       \
    }                                                                                             \
    static const opc_variant vector = {"vector", cases_, example_, takes_,                        \
                                       tiles_,   plan_,  0,        opc_vector_parameters};        \
    static const opc_variant vector_half = {                                                      \
        "vector_half", "f16 in or out; " cases_, example_ " type=f16", takes_half, tiles_, plan_, \
        OPC_HAS_HALF,  opc_vector_parameters}

extern const opc_parameter opc_vector_parameters[];

/* Most generic programs have vectors of 4. */
extern const opc_tile opc_vector_tiles[];

/* Sets WIDTH, and REPEAT: how many vectors a work-item takes. */
typedef struct {
    int width, repeat;
} opc_vectors;

opc_vectors opc_plan_vectors(opc_planner *planner);

/* Whether kernels/walk.cl can go through dst and these sources. */
bool opc_can_walk(const opc_case *c, const opc_index_map *maps, int count);

/* Adds the vectors, walk.cl, its arguments, and the launch. `room` is the op's most sources. */
void opc_plan_walk(opc_planner *planner, const opc_index_map *maps, int count, int room,
                   const char *kernel);

/* The whole plan of an op that only moves the elements of its one source. */
void opc_plan_copy_vectors(opc_planner *planner, const opc_index_map *map);

/* The same with a work-item for each output. The kernel gets the tensor SRC and the map's DST_AXIS.
 */
void opc_plan_copy_elements(opc_planner *planner, const opc_index_map *map, const char *file,
                            const char *kernel);

#endif
