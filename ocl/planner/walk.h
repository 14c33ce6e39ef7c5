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
#define OPC_VECTOR_VARIANTS(cases_, example_, takes_, tiles_, plan_)                             \
    static bool takes_half(const opc_case *c)                                                    \
    {                                                                                            \
        return opc_has_f16(c) && takes_(c);                                                      \
    }                                                                                            \
    static const opc_variant vector = {                                                          \
        "vector", cases_, example_, takes_, tiles_, plan_, .parameters = opc_vector_parameters}; \
    static const opc_variant vector_half = {"vector_half",                                       \
                                            "f16 in or out; " cases_,                            \
                                            example_ " type=f16",                                \
                                            takes_half,                                          \
                                            tiles_,                                              \
                                            plan_,                                               \
                                            OPC_HAS_HALF,                                        \
                                            .parameters = opc_vector_parameters}

extern const opc_parameter opc_vector_parameters[];

/* Most generic programs have vectors of 4. */
extern const opc_tile opc_vector_tiles[];

/* Sets WIDTH, and REPEAT: how many vectors a work-item takes. */
typedef struct {
    int width, repeat;
} opc_vectors;

opc_vectors opc_plan_vectors(opc_planner *planner);

/*
 * A number that a kernel follows as it goes through dst: a position in a buffer, or a coordinate.
 * It is `origin` plus a pitch for each of the six axes of dst's opc_geometry.
 */
typedef struct {
    int64_t origin, pitch[OPC_MAX_RANK];
    int64_t period[OPC_MAX_RANK]; /* unless it is 0, dst's coordinate counts modulo this */
    int64_t jumps; /* the bitwise or of what the kernel adds multiples of, which may misalign it */
    bool is_coordinate; /* nothing is read there, so it need not be aligned */
} opc_stream;

#define OPC_MAX_STREAMS (OPC_MAX_SOURCES + 1)

/* start + step * dst's coordinate on one of its own axes. */
opc_stream opc_coordinate_stream(const opc_case *c, int axis, int64_t start, int64_t step);

/* Where a source of dst's rank has the element at dst's coordinates. */
opc_stream opc_position_stream(const opc_tensor *source);

/* The same for a source of any rank. */
opc_stream opc_mapped_stream(const opc_index_map *map);

/*
 * For a case that opc_is_unblocked(): adds the vectors, walk.cl, its arguments, and the launch.
 * `count` is the same for all of an op's cases. The kernel counts streams from STREAM_SOURCE.
 */
void opc_plan_streams(opc_planner *planner, const opc_stream *streams, int count,
                      const char *kernel);

/* Whether kernels/walk.cl can go through dst and these sources. */
bool opc_can_walk(const opc_case *c, const opc_index_map *maps, int count);

/* opc_plan_streams(), with a stream for each map. `room` is the op's most sources. */
void opc_plan_walk(opc_planner *planner, const opc_index_map *maps, int count, int room,
                   const char *kernel);

/* The whole plan of an op that only moves the elements of its one source. */
void opc_plan_copy_vectors(opc_planner *planner, const opc_index_map *map);

/* The same with a work-item for each output. The kernel gets the tensor SRC and the map's DST_AXIS.
 */
void opc_plan_copy_elements(opc_planner *planner, const opc_index_map *map, const char *file,
                            const char *kernel);

#endif
