/* The host's side of the `vector` variants. */
#ifndef OPC_WALK_H
#define OPC_WALK_H

#include "ocl/plan.h"
#include "ocl/view.h"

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
    static const opc_variant vector = {"vector", cases_, example_, takes_, tiles_, plan_, false}; \
    static const opc_variant vector_half = {                                                      \
        "vector_half", "f16 in or out; " cases_, example_ " type=f16", takes_half, tiles_, plan_, \
        true}

/* Generic programs have vectors of 4, unless they are convert's. */
extern const opc_tile opc_vector_tiles[];

/* Sets WIDTH, and REPEAT: how many vectors a work-item takes. */
typedef struct {
    int width, repeat;
} opc_vectors;

opc_vectors opc_plan_vectors(opc_plan *plan);

/* Whether kernels/walk.cl can go through dst and these sources. */
bool opc_can_walk(const opc_case *c, const opc_view *views, int count);

/* Adds the vectors, walk.cl, its arguments, and the launch. `room` is the op's most sources. */
void opc_plan_walk(opc_plan *plan, const opc_view *views, int count, int room, const char *kernel);

/* The whole plan of an op that only moves the elements of its one source. */
void opc_plan_copy_vectors(opc_plan *plan, const opc_view *view);

#endif
