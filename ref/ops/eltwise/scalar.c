/* dst = (src0 mode src1) mode src2 ..., with each input broadcast and read at its stride. */
#include "ref/ops/eltwise/eltwise.h"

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

/* The value is rounded once, at the end, and a device rounds at each step: the range holds both. */
static opc_element float_result(const opc_job *job, const int64_t *at)
{
    const opc_eltwise_params *p = opc_eltwise_of(job->c);
    const opc_eltwise_plan *plan = job->state;
    opc_element x = opc_exactly(0);
    for (int i = 0; i < p->src.count; i++) {
        opc_element t = source(job, i, at), coeff = opc_exactly(opc_eltwise_coeff(p, i));
        const double values[OPC_VARIABLES] = {x.value, t.value, coeff.value};
        const opc_range ranges[OPC_VARIABLES] = {x.range, t.range, coeff.range};
        x.value = opc_formula_value(&plan->fold[i], values, false);
        x.range = opc_formula_range(&plan->fold[i], ranges, &job->model, false);
    }
    x.range = opc_hull(x.range, opc_exactly(opc_to_f32(x.value)).range);
    return x;
}

opc_element opc_eltwise_scalar(const opc_job *job, const int64_t *at)
{
    return job->c->integer ? integer_result(job, at) : float_result(job, at);
}
