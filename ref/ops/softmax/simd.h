/* weights.h, on vectors. */
#ifndef OPC_SOFTMAX_SIMD_H
#define OPC_SOFTMAX_SIMD_H

#include "ref/ops/softmax/weights.h"
#include "ref/simd/row.h"

#define opc_weigh_vectors TIERED(opc_weigh_vectors)

/* opc_weigh(), for arrays with opc_row_room(). */
opc_weights opc_weigh_vectors(const double *score, int64_t count, double *weight);

/* Which scores of the vector at place i are notable. */
INLINE vmask are_notable(const double *score, int64_t i, int64_t count, double max)
{
    return lt(max - load_doubles(score + i), doubles(OPC_NOTABLE)) & is_before(i, count);
}

/* For doubles that are not negative. */
INLINE double largest_of(vd x)
{
    double largest = 0;
    for (int i = 0; i < DOUBLES; i++)
        largest = x[i] > largest ? x[i] : largest;
    return largest;
}

#endif
