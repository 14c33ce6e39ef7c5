#include "ref/core/range.h"

#include <assert.h>
#include <float.h>
#include <string.h>

#include "ref/core/relaxed.h"

static double lower(double a, double b)
{
    return b < a ? b : a;
}

static double higher(double a, double b)
{
    return b > a ? b : a;
}

static opc_range point(double x)
{
    return (opc_range){x, x};
}

static bool is_point(opc_range r)
{
    return r.lo == r.hi;
}

static bool is_unit(opc_range r)
{
    return is_point(r) && fabs(r.lo) == 1;
}

static bool holds_zero(opc_range r)
{
    return r.lo <= 0 && r.hi >= 0;
}

opc_range opc_hull(opc_range a, opc_range b)
{
    if (!isnan(a.lo) != !isnan(b.lo))
        return OPC_OPEN;
    return (opc_range){lower(a.lo, b.lo), higher(a.hi, b.hi)};
}

static opc_range span(double a, double b)
{
    return opc_hull(point(a), point(b));
}

/* The gap between the f32 values around x; at a power of two, the gap above. */
static double ulp(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&x, &bits, sizeof x);
    return lower(higher(x, 0x1p-126), 0x1p127) * 0x1p-23;
}

static double ceil_f32(double x)
{
    double nearest = opc_to_f32(x);
    return nearest < x ? opc_to_f32(nearest + ulp(x)) : nearest;
}

static double floor_f32(double x)
{
    return -ceil_f32(-x);
}

static double toward_zero(double x)
{
    if (isinf(x))
        return x;
    return copysign(floor_f32(lower(fabs(x), FLT_MAX)), x);
}

opc_range opc_rounded(opc_range r, const opc_model *model)
{
    opc_range nearest = {opc_to_f32(r.lo), opc_to_f32(r.hi)};
    if (model->truncates)
        nearest = opc_hull(nearest, (opc_range){toward_zero(r.lo), toward_zero(r.hi)});
    if (model->finite_only && !(fabs(nearest.lo) <= FLT_MAX && fabs(nearest.hi) <= FLT_MAX))
        return OPC_OPEN;
    return nearest;
}

opc_range opc_fusable(opc_range r, const opc_model *model)
{
    return opc_hull(r, opc_rounded(r, model));
}

opc_range opc_flushed_below(opc_range r, double normal)
{
    if (r.lo > 0 && r.lo < normal)
        r.lo = 0;
    if (r.hi < 0 && r.hi > -normal)
        r.hi = 0;
    return r;
}

static opc_range flushed(opc_range r, const opc_model *model)
{
    return model->flushes ? opc_flushed_below(r, FLT_MIN) : r;
}

static opc_range negated(opc_range r)
{
    return (opc_range){-r.hi, -r.lo};
}

static opc_range magnitude(opc_range r)
{
    opc_range ends = span(fabs(r.lo), fabs(r.hi));
    return holds_zero(r) ? (opc_range){0, ends.hi} : ends;
}

opc_range opc_within_ulps(opc_range y, double ulps, const opc_model *model)
{
    /* Rounding toward zero ends at FLT_MAX, also where the result overflows f64. */
    if (model->truncates)
        y = (opc_range){lower(y.lo, DBL_MAX), higher(y.hi, -DBL_MAX)};
    /* A result just inside the next binade has twice the ULP, and may reach further out. */
    double below = y.lo > 0 ? lower(ulp(y.hi), 2 * ulp(y.lo)) : ulp(y.lo);
    double above = y.hi < 0 ? lower(ulp(y.lo), 2 * ulp(y.hi)) : ulp(y.hi);
    opc_range allowed = {ceil_f32(y.lo - ulps * below), floor_f32(y.hi + ulps * above)};
    return flushed(opc_hull(opc_rounded(y, model), allowed), model);
}

/* C99 annex F fixes the results at these arguments, and OpenCL allows no error there. */
static bool is_prescribed(opc_primitive f, opc_range x, opc_range y)
{
    return is_point(x) && ((x.lo == 0 && f != OPC_ACOS) || isinf(x.lo) || (x.lo == 1 && y.lo == 0));
}

/* Adds the peak or trough of sin or cos that may lie between the ends. */
static opc_range with_extremes(opc_primitive f, opc_range x, opc_range y)
{
    if (!(x.hi > x.lo))
        return y;
    if (x.hi - x.lo > 3)
        return opc_hull(y, (opc_range){-1, 1});
    opc_primitive slope = f == OPC_SIN ? OPC_COS : OPC_SIN;
    double sign = f == OPC_SIN ? 1 : -1;
    double first = sign * opc_apply1(slope, x.lo, false);
    double last = sign * opc_apply1(slope, x.hi, false);
    if (first > 0 && last < 0)
        y.hi = 1;
    if (first < 0 && last > 0)
        y.lo = -1;
    return y;
}

opc_range opc_range_apply1(opc_primitive f, opc_range x, const opc_model *model, bool away)
{
    if (opc_is_open(x))
        return x;
    if (f == OPC_NEG)
        return negated(x);
    if (f == OPC_ABS)
        return magnitude(flushed(x, model));
    x = flushed(opc_rounded(x, model), model);
    if (opc_is_open(x))
        return x;
    if (f == OPC_SQR || f == OPC_COSH)
        x = magnitude(x);

    double at_lo = opc_apply1(f, x.lo, away);
    opc_range y = span(at_lo, is_point(x) ? at_lo : opc_apply1(f, x.hi, away));
    if (f == OPC_ROUND)
        return y;
    if (f == OPC_SQR)
        return opc_fusable(flushed(y, model), model);
    if (isnan(y.lo) && holds_zero(x)) /* asin or acos, with both ends outside the domain */
        return OPC_OPEN;
    if (f == OPC_SIN || f == OPC_COS)
        y = with_extremes(f, x, y);
    if (model->relaxed)
        return opc_rounded(opc_relaxed_function(f, x, y, model), model);
    if (is_prescribed(f, x, y))
        return opc_rounded(y, model);
    return opc_within_ulps(y, opc_ulps(f, model), model);
}

/* a + b, rounded to odd, so that rounding it again to f32 gives what one rounding would. */
static double add_to_odd(double a, double b)
{
    double sum = a + b;
    double b_part = sum - a;
    double error = (a - (sum - b_part)) + (b - b_part);
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if ((error > 0 || error < 0) && !(bits & 1))
        bits += (error > 0) == (sum > 0) ? 1 : UINT64_MAX;
    memcpy(&sum, &bits, sizeof sum);
    return sum;
}

static opc_range added(opc_range x, opc_range y, const opc_model *model)
{
    opc_range sum = span(add_to_odd(x.lo, y.lo), add_to_odd(x.hi, y.hi));
    if (!isnan(sum.lo) && (isnan(x.lo + y.hi) || isnan(x.hi + y.lo)))
        return OPC_OPEN;
    return opc_rounded(flushed(sum, model), model);
}

static opc_range corners(opc_primitive f, opc_range x, opc_range y)
{
    if (is_point(x) && is_point(y))
        return point(opc_apply2(f, x.lo, y.lo));
    return opc_hull(span(opc_apply2(f, x.lo, y.lo), opc_apply2(f, x.lo, y.hi)),
                    span(opc_apply2(f, x.hi, y.lo), opc_apply2(f, x.hi, y.hi)));
}

static opc_range powered(opc_range x, opc_range y, const opc_model *model)
{
    opc_range result = corners(OPC_POW, x, y);
    /* A range does not keep the sign of a zero, on which an odd negative power turns. */
    if (holds_zero(x))
        result = opc_hull(
            result, opc_hull(corners(OPC_POW, point(0.0), y), corners(OPC_POW, point(-0.0), y)));
    bool prescribed = (is_point(x) && (x.lo == 0 || x.lo == 1 || isinf(x.lo))) ||
                      (is_point(y) && (y.lo == 0 || isinf(y.lo)));
    if (prescribed)
        return opc_rounded(result, model);
    return opc_within_ulps(result, opc_ulps(OPC_POW, model), model);
}

/* For operands that are rounded and flushed, and not open. */
static opc_range function_of_two(opc_primitive f, opc_range x, opc_range y, const opc_model *model)
{
    switch (f) {
    case OPC_ADD: return added(x, y, model);
    case OPC_SUB: return added(x, negated(y), model);
    case OPC_MUL: return opc_fusable(flushed(corners(f, x, y), model), model);
    case OPC_DIV:
        if (holds_zero(y) && !is_point(y))
            return OPC_OPEN;
        return opc_within_ulps(corners(f, x, y), opc_ulps(f, model), model);
    case OPC_POW: return powered(x, y, model);
    case OPC_FMOD:
        if (x.lo < x.hi || y.lo < y.hi)
            return OPC_OPEN;
        return opc_rounded(flushed(corners(f, x, y), model), model);
    case OPC_EQ:
    case OPC_NE:
        if (x.lo <= y.hi && y.lo <= x.hi && !(is_point(x) && is_point(y)))
            return (opc_range){0, 1};
        return corners(f, x, y);
    default: return corners(f, x, y);
    }
}

static opc_range watched(opc_primitive f, opc_range x, opc_range y, const opc_model *model)
{
    return model->watcher ? model->watcher->watch(model->watcher, f, x, y) : y;
}

opc_range opc_range_apply2(opc_primitive f, opc_range x, opc_range y, const opc_model *model)
{
    /* A compiler may drop a factor of 1 or -1, and then fuse across the place where it stood. */
    bool fuses = f == OPC_ADD || f == OPC_SUB || (f == OPC_MUL && (is_unit(x) || is_unit(y)));
    x = flushed(fuses ? x : opc_rounded(x, model), model);
    y = flushed(fuses ? y : opc_rounded(y, model), model);
    if (opc_is_open(x) || opc_is_open(y))
        return OPC_OPEN;
    opc_range usual = function_of_two(f, x, y, model);
    return model->relaxed ? opc_relaxed_operation(f, x, y, usual, model) : usual;
}

static opc_range run_code(const opc_formula *formula, const opc_range variable[OPC_VARIABLES],
                          const opc_model *model, bool away)
{
    opc_range stack[OPC_FORMULA_DEPTH] = {{0}};
    int top = -1;
    for (int i = 0; i < formula->length; i++) {
        opc_primitive f = formula->code[i].primitive;
        if (f <= OPC_NUMBER) {
            stack[++top] =
                f == OPC_NUMBER ? point(opc_to_f32(formula->code[i].number)) : variable[f];
        } else if (f < OPC_ADD) {
            assert(top >= 0);
            stack[top] =
                watched(f, stack[top], opc_range_apply1(f, stack[top], model, away), model);
        } else {
            assert(top >= 1);
            top--;
            stack[top] = watched(f, stack[top],
                                 opc_range_apply2(f, stack[top], stack[top + 1], model), model);
        }
    }
    return stack[0];
}

opc_range opc_formula_range(const opc_formula *formula, const opc_range variable[OPC_VARIABLES],
                            const opc_model *model, bool away)
{
    if (!formula->negative_only)
        return run_code(formula, variable, model, away);

    opc_range x = flushed(opc_rounded(variable[OPC_X], model), model);
    if (x.lo > 0 || opc_is_open(x))
        return x;
    opc_range negative[OPC_VARIABLES];
    memcpy(negative, variable, sizeof negative);
    negative[OPC_X] = (opc_range){x.lo, lower(x.hi, 0)};
    opc_range result = run_code(formula, negative, model, away);
    return x.hi > 0 ? opc_hull(result, (opc_range){0, x.hi}) : result;
}
