/* The range of a sum that a device may add up in any order, fused or not. */
#ifndef OPC_SUM_H
#define OPC_SUM_H

#include <float.h>

#include "ref/core/case.h"
#include "ref/core/range.h"

/* Bounds the relative error of `roundings` in a row: Ku / (1 - Ku), or Inf once Ku reaches 1/2. */
static inline double opc_gamma_of(double roundings, double unit)
{
    double ku = roundings * unit;
    /* The last factor covers the reference's own roundings in f64. */
    return ku < 0.5 ? ku / (1 - ku) * (1 + 0x1p-24) : INFINITY;
}

/* The same for roundings to f32. */
static inline double opc_gamma(double roundings, const opc_model *model)
{
    return opc_gamma_of(roundings, opc_unit_roundoff(model));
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

/* A float format that a device may round values to. */
typedef struct {
    double unit;      /* the largest relative error of one rounding; 0 if nothing is rounded */
    double underflow; /* as opc_underflow() */
    double normal;    /* the smallest normal number */
    double max;       /* a value above this may become Inf */
    double whole;     /* it holds every whole number up to this */
    bool flushes;     /* a value below `normal` may become zero */
} opc_format;

/* What products and partial sums may be rounded to, by the case's `accumulate`. */
opc_format opc_sum_format(const opc_case *c, const opc_model *model);

/*
 * What a factor of `type` may be rounded or cut to, by the case's `precision`. Its unit is 0 where
 * the format has all the type's bits, as with `full`, and with `q8`, which is the op's to bound.
 * `flushes` and `max` hold even then; they also know that `half` arithmetic may flush its factors.
 */
opc_format opc_factor_format(const opc_case *c, const opc_model *model, opc_type type);

/* How far rounding, cutting or flushing can move x. It is Inf if x may overflow. */
static inline double opc_format_error(const opc_format *format, double x)
{
    x = fabs(x);
    if (x > format->max)
        return INFINITY;
    if (x >= format->normal)
        return x * format->unit;
    return format->flushes ? x : fmin(x, format->normal * format->unit);
}

/*
 * Whether the format holds every multiple of `quantum` up to `largest`: the factors on a grid, or
 * every partial sum of terms whose magnitudes add up to `largest`.
 */
static inline bool opc_format_holds(const opc_format *format, double quantum, double largest)
{
    return quantum >= format->normal && largest <= quantum * format->whole && largest < format->max;
}

/* A sum is off by at most gamma times the sum of its terms' magnitudes, plus `underflow`. */
typedef struct {
    double gamma, underflow, max;
} opc_sum_bound;

/*
 * For terms that each pass through at most `roundings` roundings to the sum's format, after an
 * earlier relative error of at most `before`: (1 + a)(1 + b) - 1, for factors of units a and b.
 * Under accumulate=f16 even a lone f32 term rounds once, so count a rounding for every term.
 */
static inline opc_sum_bound opc_sum_bound_of(const opc_format *format, double roundings,
                                             double before)
{
    double gamma = opc_gamma_of(roundings, format->unit);
    return (opc_sum_bound){before + gamma * (1 + before), 2 * roundings * format->underflow,
                           format->max};
}

/* As opc_sum_range(), for any format. Terms that are all zero add up to zero. */
static inline opc_range opc_bounded_sum(double sum, double total, const opc_sum_bound *bound)
{
    double error = total > 0 ? total * bound->gamma + bound->underflow : 0;
    return total + error < bound->max ? (opc_range){sum - error, sum + error} : OPC_OPEN;
}

#endif
