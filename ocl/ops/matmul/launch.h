/* What matmul's variants share. */
#ifndef OPC_MATMUL_LAUNCH_H
#define OPC_MATMUL_LAUNCH_H

#include "ocl/planner/planner.h"
#include "ref/ops/matmul/matmul.h"

/* The output as a kernel sees it. Matrices that meet the same weights may have become one. */
typedef struct {
    int64_t matrices, rows, columns;
} opc_matmul_sizes;

opc_matmul_sizes opc_matmul_sizes_of(const opc_case *c);

/*
 * Adds the shared kernel files and their arguments, and no buffer. `weights` tells where the
 * variant has the weights: in the case's own tensor, or in a copy of another pitch.
 */
void opc_plan_matmul(opc_planner *planner, const opc_tensor *weights);

/* The same with the buffers src, weights and bias, as the case has them. */
void opc_plan_matmul_inputs(opc_planner *planner);

/* Defines WIDTH as 4, and ALIGNED where every run of four in the case's own tensors is. */
void opc_plan_matmul_vectors(opc_planner *planner);

extern const opc_variant opc_matmul_tiled, opc_matmul_tiled_half, opc_matmul_gemv,
    opc_matmul_gemv_image;

static inline int opc_matmul_bias(const opc_case *c)
{
    return opc_matmul_of(c)->bias ? OPC_MATMUL_BIAS : -1;
}

#endif
