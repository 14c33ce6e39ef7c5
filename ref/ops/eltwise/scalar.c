/* dst = (src0 mode src1) mode src2 ..., with each input broadcast and read at its stride. */
#include "ref/ops/eltwise/eltwise.h"

#include "ref/core/sum.h"

static opc_element source(const opc_job *job, int input, const int64_t *at)
{
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    const opc_shape *shape = &p->src.item[input];
    const int64_t *aligned = at + job->c->dst.shape.rank - shape->rank;
    int64_t from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t stride = opc_eltwise_stride(p, input, axis);
        from[axis] = shape->dim[axis] <= stride ? 0 : aligned[axis] * stride;
    }
    return opc_input_element(job, input, opc_dense_index(shape, from));
}

static int64_t wrapped(int64_t x)
{
    return (int32_t)(uint32_t)x;
}

/* The operands are s32 values, and the caller wraps the result. */
static int64_t fold_integers(opc_eltwise_mode mode, int64_t x, int64_t t)
{
    switch (mode) {
    case OPC_MODE_SUM: return x + t;
    case OPC_MODE_SUB: return x - t;
    case OPC_MODE_PROD: return x * t;
    case OPC_MODE_DIV: return t ? x / t : 0;
    case OPC_MODE_MIN: return opc_min(x, t);
    case OPC_MODE_MAX: return opc_max(x, t);
    case OPC_MODE_MOD: return t ? x % t : 0;
    case OPC_MODE_SQUARED_DIFF: return wrapped(x - t) * wrapped(x - t);
    case OPC_MODE_EQ: return x == t;
    case OPC_MODE_NE: return x != t;
    case OPC_MODE_LT: return x < t;
    case OPC_MODE_LE: return x <= t;
    case OPC_MODE_GT: return x > t;
    case OPC_MODE_GE: return x >= t;
    case OPC_MODE_AND: return x && t;
    case OPC_MODE_OR: return x || t;
    default: return !x != !t;
    }
}

static opc_element integer_result(const opc_job *job, const int64_t *at)
{
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    int64_t x = 0;
    for (int i = 0; i < p->src.count; i++) {
        int64_t t = wrapped((int64_t)opc_eltwise_coeff(p, i) * (int64_t)source(job, i, at).value);
        x = i ? wrapped(fold_integers(p->mode, x, t)) : t;
    }
    return opc_exactly((double)x);
}

/*
 * What accumulate=f16 adds to a sum's range. A kernel in `half` converts a source and its
 * coefficient before it multiplies them. Small whole numbers add up exactly.
 */
static opc_range in_halves(const opc_job *job, const int64_t *at, double sum)
{
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    opc_format half = opc_sum_format(job->c, &job->model);
    double total = 0, moved = 0;
    bool whole = true;
    for (int i = 0; i < p->src.count; i++) {
        double t = fabs(source(job, i, at).value), coeff = fabs(opc_eltwise_coeff(p, i));
        double t_error =
            job->c->type == OPC_F16 && t >= half.normal ? 0 : opc_format_error(&half, t);
        double most = (t + t_error) * (coeff + (coeff == 1 ? 0 : opc_format_error(&half, coeff)));
        total += most;
        moved += most - t * coeff;
        whole &= t == rint(t) && coeff == rint(coeff) && fmax(t, coeff) <= half.whole;
    }
    if (whole && total - moved <= half.whole)
        return (opc_range){sum, sum};
    opc_sum_bound bound = opc_sum_bound_of(&half, p->src.count - !p->coeffs.count, 0);
    return opc_with_loss(opc_bounded_sum(sum, total, &bound), moved);
}

/* The value is rounded once, at the end, and a device rounds at each step: the range holds both. */
static opc_element float_result(const opc_job *job, const int64_t *at)
{
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    const opc_eltwise_plan *plan = job->state;
    opc_element x = opc_exactly(0);
    bool met_nan = false;
    for (int i = 0; i < p->src.count; i++) {
        opc_element t = source(job, i, at), coeff = opc_exactly(opc_eltwise_coeff(p, i));
        const double values[OPC_VARIABLES] = {x.value, t.value, coeff.value};
        const opc_range ranges[OPC_VARIABLES] = {x.range, t.range, coeff.range};
        x.value = opc_formula_value(&plan->fold[i], values, false);
        x.range = opc_formula_range(&plan->fold[i], ranges, &job->model, false);
        met_nan |= isnan(t.value);
    }
    x.range = opc_hull(x.range, opc_exactly(opc_to_f32(x.value)).range);
    if (job->c->accumulate == OPC_ACCUMULATE_F16)
        x.range = opc_hull(x.range, in_halves(job, at, x.value));
    return met_nan && opc_eltwise_selects(p) ? opc_met_nan(job->c, x) : x;
}

opc_element opc_eltwise_scalar(const opc_job *job, const int64_t *at)
{
    return job->c->integer ? integer_result(job, at) : float_result(job, at);
}
