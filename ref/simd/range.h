/* ref/core/range.h, on vectors. Each function gives the bits of its namesake there. */
#ifndef OPC_SIMD_RANGE_H
#define OPC_SIMD_RANGE_H

#include <float.h>

#include "ref/simd/block.h"

#define opc_rounded_oddly TIERED(opc_rounded_oddly)

typedef struct {
    vd lo, hi;
} vrange;

INLINE vrange load_range(const opc_range_block *block, int i)
{
    return (vrange){load_doubles(block->lo + i), load_doubles(block->hi + i)};
}

INLINE void store_range(opc_range_block *block, int i, vrange r)
{
    store_doubles(block->lo + i, r.lo);
    store_doubles(block->hi + i, r.hi);
}

INLINE vrange point(vd x)
{
    return (vrange){x, x};
}

INLINE vrange choose_range(vmask mask, vrange yes, vrange no)
{
    return (vrange){choose(mask, yes.lo, no.lo), choose(mask, yes.hi, no.hi)};
}

INLINE vrange open_where(vmask mask, vrange r)
{
    return choose_range(mask, (vrange){doubles(-INFINITY), doubles(INFINITY)}, r);
}

INLINE vmask is_open(vrange r)
{
    return eq(r.lo, doubles(-INFINITY)) & eq(r.hi, doubles(INFINITY));
}

INLINE vmask is_finite(vd x)
{
    return le(absolute(x), doubles(FLT_MAX));
}

INLINE vrange hull(vrange a, vrange b)
{
    vrange both = {lower(a.lo, b.lo), higher(a.hi, b.hi)};
    if (__builtin_expect(any(unordered(a.lo, b.lo)), 0))
        return open_where(is_nan(a.lo) ^ is_nan(b.lo), both);
    return both;
}

/* For a model that truncates, or is finite only. */
void opc_rounded_oddly(vrange *r, const opc_model *model);

INLINE vrange rounded(vrange r, const opc_model *model)
{
    if (__builtin_expect(model->truncates | model->finite_only, 0)) {
        vrange copy = r;
        opc_rounded_oddly(&copy, model);
        return copy;
    }
    return (vrange){to_f32(r.lo), to_f32(r.hi)};
}

INLINE vrange fusable(vrange r, const opc_model *model)
{
    return hull(r, rounded(r, model));
}

INLINE vd add_to_odd(vd a, vd b)
{
    vd sum = a + b, b_part = sum - a;
    vd error = (a - (sum - b_part)) + (b - b_part);
    vmask inexact = lt(doubles(0), absolute(error));
    if (!any(inexact))
        return sum;
    /* Truncating toward zero, and then setting the lowest bit, leaves an odd sum as it was. */
    typedef uint64_t bits __attribute__((vector_size(VECTOR_BYTES)));
    vl toward = (vl)choose(lt(doubles(0), error) ^ lt(doubles(0), sum), (vd)((bits)sum - 1), sum);
    return choose(inexact, (vd)(toward | 1), sum);
}

/* opc_met_nan() at place i of the block, in the lanes that `met` a NaN. */
INLINE void met_nan(const opc_case *c, vmask met, opc_bounded_block *block, int i)
{
    vrange r = load_range(&block->range, i);
    if (c->nan == OPC_NAN_PROPAGATE)
        store_range(&block->range, i, choose_range(met & ~is_open(r), point(doubles(NAN)), r));
    if (c->nan != OPC_NAN_IGNORE)
        store_doubles(block->value + i, choose(met, doubles(NAN), load_doubles(block->value + i)));
}

/* opc_sum_range(). */
INLINE vrange sum_range(vd sum, vd total, vd error)
{
    return open_where(~lt(total + error, doubles(FLT_MAX)), (vrange){sum - error, sum + error});
}

#endif
