/* The range of an f32 sum that a device may add up in any order, fused or not. */
#ifndef OPC_SUM_H
#define OPC_SUM_H

#include <float.h>

#include "ref/core/range.h"
#include "ref/core/tensor.h"

/* Bounds the relative error of `roundings` in a row: Ku / (1 - Ku), or Inf once Ku reaches 1/2. */
static inline double opc_gamma(double roundings, const opc_model *model)
{
    double ku = roundings * opc_unit_roundoff(model);
    /* The last factor covers the reference's own roundings in f64. */
    return ku < 0.5 ? ku / (1 - ku) * (1 + 0x1p-24) : INFINITY;
}

/* What one operation can lose to underflow, doubled for the roundings that follow it. */
static inline double opc_underflow(const opc_model *model)
{
    return model->flushes ? 0x1p-125 : model->truncates ? 0x1p-148 : 0x1p-149;
}

/*
 * `total` is the sum of the finite terms' magnitudes. If a partial sum can overflow, the order
 * decides between Inf, -Inf, NaN and a number, so the range is open.
 */
static inline opc_range opc_sum_range(double sum, double total, double error)
{
    if (!(total + error < FLT_MAX))
        return OPC_OPEN;
    return (opc_range){sum - error, sum + error};
}

/* `lost` is the sum of the magnitudes of the terms that a load may flush. */
static inline opc_range opc_with_loss(opc_range r, double lost)
{
    if (lost == 0)
        return r;
    return isfinite(lost) ? (opc_range){r.lo - lost, r.hi + lost} : OPC_OPEN;
}

/* The values of a float tensor are whole multiples of `quantum`, and none is above `largest`. */
typedef struct {
    double quantum; /* a power of two; Inf if all are zero; 0 if they span more than 24 bits */
    double largest;
} opc_grid;

opc_grid opc_grid_of(const opc_tensor *tensor, const void *data);

/* What some elements of a float type hold. `subnormal` means as an f32, which no f16 value is. */
typedef struct {
    int64_t nonzero;
    bool subnormal, non_finite;
} opc_census;

opc_census opc_census_of(opc_type type, const void *data, int64_t first, int64_t count);

/* Whether every sum of multiples of `quantum`, whose magnitudes add up to `total`, is an f32. */
static inline bool opc_sums_exactly(double quantum, double total)
{
    return quantum >= FLT_MIN && total <= quantum * 0x1p24 && total < FLT_MAX;
}

#endif
