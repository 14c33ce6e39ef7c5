/*
 * ref/core/range.c, a block at a time; the reasons for each rule are given there. Where that code
 * returns early, this computes both sides and chooses.
 */
#include "ref/simd/range.h"

#include <assert.h>

#define ZERO doubles(0)

INLINE vmask is_point(vrange r)
{
    return eq(r.lo, r.hi);
}

INLINE vmask is_unit(vrange r)
{
    return is_point(r) & eq(absolute(r.lo), doubles(1));
}

INLINE vmask is_infinite(vd x)
{
    return eq(absolute(x), doubles(INFINITY));
}

INLINE vmask holds_zero(vrange r)
{
    return le(r.lo, ZERO) & le(ZERO, r.hi);
}

INLINE vrange span(vd a, vd b)
{
    return hull(point(a), point(b));
}

INLINE vd ulp(vd x)
{
    vd binade = (vd)((vl)x & INT64_C(0x7ff) << 52);
    return lower(higher(binade, doubles(0x1p-126)), doubles(0x1p127)) * 0x1p-23;
}

INLINE vd ceil_f32(vd x)
{
    vd nearest = to_f32(x);
    return choose(lt(nearest, x), to_f32(nearest + ulp(x)), nearest);
}

INLINE vd floor_f32(vd x)
{
    return -ceil_f32(-x);
}

INLINE vd toward_zero(vd x)
{
    vd size = absolute(floor_f32(lower(absolute(x), doubles(FLT_MAX))));
    return choose(is_infinite(x), x, with_sign(size, x));
}

void opc_rounded_oddly(vrange *r, const opc_model *model)
{
    vrange nearest = {to_f32(r->lo), to_f32(r->hi)};
    if (model->truncates)
        nearest = hull(nearest, (vrange){toward_zero(r->lo), toward_zero(r->hi)});
    if (model->finite_only)
        nearest = open_where(~(is_finite(nearest.lo) & is_finite(nearest.hi)), nearest);
    *r = nearest;
}

INLINE vrange flushed(vrange r, const opc_model *model)
{
    if (!model->flushes)
        return r;
    return (vrange){choose(lt(ZERO, r.lo) & lt(r.lo, doubles(FLT_MIN)), ZERO, r.lo),
                    choose(lt(r.hi, ZERO) & lt(doubles(-FLT_MIN), r.hi), ZERO, r.hi)};
}

INLINE vrange negated(vrange r)
{
    return (vrange){-r.hi, -r.lo};
}

INLINE vrange magnitude(vrange r)
{
    vrange ends = span(absolute(r.lo), absolute(r.hi));
    return (vrange){choose(holds_zero(r), ZERO, ends.lo), ends.hi};
}

INLINE vrange within_ulps(vrange y, double ulps, const opc_model *model)
{
    if (model->truncates)
        y = (vrange){lower(y.lo, doubles(DBL_MAX)), higher(y.hi, doubles(-DBL_MAX))};
    vd at_lo = ulp(y.lo), at_hi = ulp(y.hi);
    vd below = choose(lt(ZERO, y.lo), lower(at_hi, 2 * at_lo), at_lo);
    vd above = choose(lt(y.hi, ZERO), lower(at_lo, 2 * at_hi), at_hi);
    vrange allowed = {ceil_f32(y.lo - ulps * below), floor_f32(y.hi + ulps * above)};
    return flushed(hull(rounded(y, model), allowed), model);
}

/* The f32 values within a function's limit, or else just the rounding of a prescribed result. */
INLINE vrange allowed(opc_primitive f, vrange y, vmask prescribed, const opc_model *model)
{
    vrange near = within_ulps(y, opc_ulps(f, model), model);
    return any(prescribed) ? choose_range(prescribed, rounded(y, model), near) : near;
}

INLINE vmask is_prescribed(opc_primitive f, vrange x, vrange y)
{
    vmask special = is_infinite(x.lo) | (eq(x.lo, doubles(1)) & eq(y.lo, ZERO));
    return is_point(x) & (f == OPC_ACOS ? special : special | eq(x.lo, ZERO));
}

INLINE vrange with_extremes(opc_primitive f, vrange x, vrange y)
{
    vmask wide = lt(x.lo, x.hi);
    if (!any(wide))
        return y;
    opc_primitive slope = f == OPC_SIN ? OPC_COS : OPC_SIN;
    double sign = f == OPC_SIN ? 1 : -1;
    vd first = sign * opc_vector_function(slope, x.lo);
    vd last = sign * opc_vector_function(slope, x.hi);
    vrange turned = {choose(wide & lt(first, ZERO) & lt(ZERO, last), doubles(-1), y.lo),
                     choose(wide & lt(ZERO, first) & lt(last, ZERO), doubles(1), y.hi)};
    return choose_range(lt(doubles(3), x.hi - x.lo), hull(y, (vrange){doubles(-1), doubles(1)}),
                        turned);
}

/* For an x that is rounded and flushed. */
INLINE vrange function_of(opc_primitive f, vrange x, const opc_model *model, bool away)
{
    if (f == OPC_SQR || f == OPC_COSH)
        x = magnitude(x);
    vd at_lo = apply_unary(f, x.lo, away);
    vd at_hi = all(is_point(x)) ? at_lo : choose(is_point(x), at_lo, apply_unary(f, x.hi, away));
    vrange y = span(at_lo, at_hi);
    if (f == OPC_ROUND)
        return y;
    if (f == OPC_SQR)
        return fusable(flushed(y, model), model);
    vmask outside = is_nan(y.lo) & holds_zero(x);
    if (f == OPC_SIN || f == OPC_COS)
        y = with_extremes(f, x, y);
    return open_where(outside, allowed(f, y, is_prescribed(f, x, y), model));
}

INLINE vrange apply1(opc_primitive f, vrange x, const opc_model *model, bool away)
{
    vmask open = is_open(x);
    if (f == OPC_NEG)
        return negated(x);
    if (f == OPC_ABS)
        return open_where(open, magnitude(flushed(x, model)));
    x = flushed(rounded(x, model), model);
    return open_where(open | is_open(x), function_of(f, x, model, away));
}

INLINE vrange added(vrange x, vrange y, const opc_model *model)
{
    vrange sum = span(add_to_odd(x.lo, y.lo), add_to_odd(x.hi, y.hi));
    vmask open = ~is_nan(sum.lo) & unordered(x.lo + y.hi, x.hi + y.lo);
    return open_where(open, rounded(flushed(sum, model), model));
}

INLINE vrange corners(opc_primitive f, vrange x, vrange y)
{
    vd first = apply_binary(f, x.lo, y.lo);
    vmask points = is_point(x) & is_point(y);
    if (all(points))
        return point(first);
    return choose_range(points, point(first),
                        hull(span(first, apply_binary(f, x.lo, y.hi)),
                             span(apply_binary(f, x.hi, y.lo), apply_binary(f, x.hi, y.hi))));
}

static vrange powered(vrange x, vrange y, const opc_model *model)
{
    vrange result = corners(OPC_POW, x, y);
    if (any(holds_zero(x))) {
        vrange at_zero =
            hull(corners(OPC_POW, point(ZERO), y), corners(OPC_POW, point(doubles(-0.0)), y));
        result = choose_range(holds_zero(x), hull(result, at_zero), result);
    }
    vmask prescribed = (is_point(x) & (eq(x.lo, ZERO) | eq(x.lo, doubles(1)) | is_infinite(x.lo))) |
                       (is_point(y) & (eq(y.lo, ZERO) | is_infinite(y.lo)));
    return allowed(OPC_POW, result, prescribed, model);
}

/* For operands that are rounded and flushed. */
INLINE vrange function_of_two(opc_primitive f, vrange x, vrange y, const opc_model *model)
{
    if (f == OPC_ADD || f == OPC_SUB)
        return added(x, f == OPC_SUB ? negated(y) : y, model);
    if (f == OPC_POW)
        return powered(x, y, model);
    vrange ends = corners(f, x, y);
    switch (f) {
    case OPC_MUL: return fusable(flushed(ends, model), model);
    case OPC_DIV:
        return open_where(holds_zero(y) & ~is_point(y),
                          within_ulps(ends, opc_ulps(f, model), model));
    case OPC_FMOD:
        return open_where(lt(x.lo, x.hi) | lt(y.lo, y.hi), rounded(flushed(ends, model), model));
    case OPC_EQ:
    case OPC_NE:
        return choose_range(le(x.lo, y.hi) & le(y.lo, x.hi) & ~(is_point(x) & is_point(y)),
                            (vrange){ZERO, doubles(1)}, ends);
    default: return ends;
    }
}

INLINE vrange apply2(opc_primitive f, vrange x, vrange y, const opc_model *model)
{
    if (f == OPC_MUL && any(is_unit(x) | is_unit(y))) {
        vmask fuses = is_unit(x) | is_unit(y);
        x = choose_range(fuses, x, rounded(x, model));
        y = choose_range(fuses, y, rounded(y, model));
    } else if (f != OPC_ADD && f != OPC_SUB) {
        x = rounded(x, model);
        y = rounded(y, model);
    }
    x = flushed(x, model);
    y = flushed(y, model);
    return open_where(is_open(x) | is_open(y), function_of_two(f, x, y, model));
}

/* Element i is at place i & mask of the block, so a constant is one vector. */
typedef struct {
    const opc_range_block *block;
    int mask;
    bool
        given; /* an input or a constant: one f32 value, unless it is open or the model truncates */
} operand;

INLINE vrange at(operand x, int i)
{
    return load_range(x.block, i & x.mask);
}

INLINE vmask is_subnormal(vd x)
{
    return lt(ZERO, absolute(x)) & lt(absolute(x), doubles(FLT_MIN));
}

/*
 * What apply2() comes to for the common primitives, while rounding is to nearest and nothing is
 * huge, NaN or flushed. Except in a sum, y must be given. Returns how many elements it did.
 */
INLINE int apply_ordinary(opc_primitive f, operand x, operand y, bool flushes, int count,
                          opc_range_block *out)
{
    bool adds = f == OPC_ADD || f == OPC_SUB;
    int i = 0;
    for (; i < count; i += DOUBLES) {
        vrange a = at(x, i), b = at(y, i), r;
        if (!adds && !x.given) {
            if (f == OPC_MUL && any(is_unit(a) | is_unit(b)))
                break;
            a = (vrange){to_f32(a.lo), to_f32(a.hi)};
        }
        if (f == OPC_SUB)
            b = negated(b);
        vd first = adds ? add_to_odd(a.lo, b.lo) : apply_binary(f, a.lo, b.lo);
        vd last = adds ? add_to_odd(a.hi, b.hi) : apply_binary(f, a.hi, b.lo);
        r = (vrange){lower(first, last), higher(first, last)};
        if (!all(lt(absolute(a.lo) + absolute(a.hi) + (absolute(b.lo) + absolute(b.hi)),
                    doubles(0x1p60))))
            break;
        if (flushes && any(is_subnormal(a.lo) | is_subnormal(a.hi) | is_subnormal(b.lo) |
                           is_subnormal(b.hi) | is_subnormal(r.lo) | is_subnormal(r.hi)))
            break;
        if (adds)
            r = (vrange){to_f32(r.lo), to_f32(r.hi)};
        else if (f == OPC_MUL)
            r = (vrange){lower(r.lo, to_f32(r.lo)), higher(r.hi, to_f32(r.hi))};
        store_range(out, i, r);
    }
    return i;
}

static int ordinary_part(opc_primitive f, operand x, operand y, const opc_block_step *step,
                         opc_range_block *out)
{
    bool flushes = step->job->model.flushes;
    int count = step->count;
    if (step->job->model.truncates)
        return 0;
    if (f == OPC_MUL && x.given)
        return apply_ordinary(OPC_MUL, y, x, flushes, count, out);
    switch (f) {
    case OPC_ADD: return apply_ordinary(OPC_ADD, x, y, flushes, count, out);
    case OPC_SUB: return apply_ordinary(OPC_SUB, x, y, flushes, count, out);
    case OPC_MUL: return y.given ? apply_ordinary(OPC_MUL, x, y, flushes, count, out) : 0;
    case OPC_MIN: return y.given ? apply_ordinary(OPC_MIN, x, y, flushes, count, out) : 0;
    case OPC_MAX: return y.given ? apply_ordinary(OPC_MAX, x, y, flushes, count, out) : 0;
    default: return 0;
    }
}

static void apply(opc_primitive f, operand x, operand y, const opc_block_step *step,
                  opc_range_block *out)
{
    const opc_model model = step->job->model;
    for (int i = ordinary_part(f, x, y, step, out), count = step->count; i < count; i += DOUBLES) {
        store_range(out, i,
                    f < OPC_ADD ? apply1(f, at(x, i), &model, step->away)
                                : apply2(f, at(x, i), at(y, i), &model));
    }
}

static void run_code(const opc_block_step *step, const opc_range_block *x, const opc_range_block *t,
                     opc_range_block *out)
{
    const opc_formula *formula = step->formula;
    opc_range_block results[OPC_FORMULA_DEPTH], constants[OPC_FORMULA_DEPTH];
    operand stack[OPC_FORMULA_DEPTH];
    int top = -1;
    for (int i = 0; i < formula->length; i++) {
        opc_primitive f = formula->code[i].primitive;
        if (f == OPC_X || f == OPC_T) {
            stack[++top] = (operand){f == OPC_X ? x : t, -1, f == OPC_T};
        } else if (f <= OPC_NUMBER) {
            top++;
            store_range(&constants[top], 0, point(doubles((float)opc_step_constant(step, i))));
            stack[top] = (operand){&constants[top], 0, true};
        } else {
            assert(top >= (f >= OPC_ADD));
            operand y = stack[top];
            top -= f >= OPC_ADD;
            opc_range_block *to = i == formula->length - 1 ? out : &results[top];
            apply(f, stack[top], y, step, to);
            stack[top] = (operand){to, -1, false};
        }
    }
    assert(top == 0);
    for (int i = 0; i < step->count && stack[0].block != out; i += DOUBLES)
        store_range(out, i, at(stack[0], i));
}

/* The relaxed limits are rare enough to leave to the scalar code. */
static void each_element(const opc_block_step *step, const opc_range_block *x,
                         const opc_range_block *t, opc_range_block *out)
{
    for (int i = 0; i < step->count; i++) {
        const opc_range variables[OPC_VARIABLES] = {
            {x->lo[i], x->hi[i]}, {t->lo[i], t->hi[i]}, {step->a, step->a}, {step->b, step->b}};
        opc_range r = opc_formula_range(step->formula, variables, &step->job->model, step->away);
        out->lo[i] = r.lo;
        out->hi[i] = r.hi;
    }
}

void opc_block_ranges(const opc_block_step *step, const opc_range_block *x,
                      const opc_range_block *t, opc_range_block *out)
{
    if (step->job->model.relaxed) {
        each_element(step, x, t, out);
        return;
    }
    if (!step->formula->negative_only) {
        run_code(step, x, t, out);
        return;
    }
    const opc_model model = step->job->model;
    opc_range_block negative;
    for (int i = 0; i < step->count; i += DOUBLES) {
        vrange r = flushed(rounded(load_range(x, i), &model), &model);
        store_range(out, i, r);
        store_range(&negative, i, (vrange){r.lo, lower(r.hi, ZERO)});
    }
    run_code(step, &negative, t, &negative);
    for (int i = 0; i < step->count; i += DOUBLES) {
        vrange r = load_range(out, i), y = load_range(&negative, i);
        y = choose_range(lt(ZERO, r.hi), hull(y, (vrange){ZERO, r.hi}), y);
        store_range(out, i, choose_range(lt(ZERO, r.lo) | is_open(r), r, y));
    }
}
