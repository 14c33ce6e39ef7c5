/*
 * Interval arithmetic over what an OpenCL device may compute in f32. docs/tolerances.md derives it.
 *
 * A range has three forms: [lo, hi]; NaN at both ends, where the result must be a NaN; and open,
 * -Inf to +Inf, where it may be anything, NaN included. What depends on an open value is open.
 * The ends are f32 values, except after a product or a sum: there they also hold the unrounded
 * result, which a fused addition would see.
 */
#ifndef OPC_RANGE_H
#define OPC_RANGE_H

#include <math.h>

#include "ref/core/formula.h"

typedef struct opc_call_watcher opc_call_watcher;

/* What a device is allowed. All false is a full-profile device with IEEE 754 arithmetic. */
typedef struct {
    bool flushes;              /* f32 subnormals may become zero, going in or out of arithmetic */
    bool truncates;            /* rounds toward zero */
    bool finite_only;          /* has no Inf or NaN */
    bool embedded;             /* its ULP limits; and f16 subnormals may flush in a load or store */
    bool f32_coordinates;      /* linear resampling may compute its coordinates in f32 */
    bool flushes_f16;          /* as `flushes`, but only in `half` arithmetic */
    bool truncates_f16;        /* as `truncates`, but only there */
    bool relaxed;              /* the limits of -cl-fast-relaxed-math: see opc_relaxed_model() */
    bool regroups;             /* relaxed, and the case has several operations; a job sets it */
    bool first_rules;          /* judged as release 1.0 did, for its golden datasets */
    opc_call_watcher *watcher; /* or NULL. Only the scalar code heeds it */
} opc_model;

/* The device under -cl-fast-relaxed-math, which also promises finite values and allows flushing. */
static inline opc_model opc_relaxed_model(opc_model model)
{
    model.relaxed = model.flushes = model.finite_only = model.f32_coordinates = true;
    return model;
}

static inline opc_model opc_profile_model(opc_profile profile)
{
    if (profile == OPC_RELAXED)
        return opc_relaxed_model((opc_model){0});
    bool portable = profile == OPC_PORTABLE;
    return (opc_model){.flushes = portable, .f32_coordinates = portable};
}

typedef struct {
    double lo, hi;
} opc_range;

/* Sees each primitive of a formula with its first argument `x`, and may change its result `y`. */
struct opc_call_watcher {
    opc_range (*watch)(opc_call_watcher *watcher, opc_primitive f, opc_range x, opc_range y);
};

#define OPC_OPEN ((opc_range){-INFINITY, INFINITY})

static inline bool opc_is_open(opc_range r)
{
    return r.lo == -INFINITY && r.hi == INFINITY;
}

/* The largest relative error of one rounding. */
static inline double opc_unit_roundoff(const opc_model *model)
{
    return model->truncates ? 0x1p-23 : 0x1p-24;
}

/* The limit for a primitive, with a margin for SLEEF's own error in f64. */
static inline double opc_ulps(opc_primitive primitive, const opc_model *model)
{
    const opc_primitive_info *info = &opc_primitives[primitive];
    return (model->embedded ? info->embedded_ulps : info->full_ulps) * (1 + 0x1p-24);
}

/* The limit for exp(x). Only in the relaxed model does it grow with |x|. */
static inline double opc_exp_ulps(double x, const opc_model *model)
{
    return opc_ulps(OPC_EXP, model) + (model->relaxed ? 2 * fabs(x) : 0);
}

/* A number together with a NaN is open. */
opc_range opc_hull(opc_range a, opc_range b);

/* Adds zero to a range with an end whose magnitude is below `normal`. */
opc_range opc_flushed_below(opc_range r, double normal);

/* Rounds both ends to f32. */
opc_range opc_rounded(opc_range r, const opc_model *model);

/* Both the range and its rounding. */
opc_range opc_fusable(opc_range r, const opc_model *model);

/* The f32 values within `ulps` of a true result in y. */
opc_range opc_within_ulps(opc_range y, double ulps, const opc_model *model);

/* One operation of a formula. `away` is the tie rule of OPC_ROUND. */
opc_range opc_range_apply1(opc_primitive f, opc_range x, const opc_model *model, bool away);
opc_range opc_range_apply2(opc_primitive f, opc_range x, opc_range y, const opc_model *model);

opc_range opc_formula_range(const opc_formula *formula, const opc_range variable[OPC_VARIABLES],
                            const opc_model *model, bool away);

#endif
