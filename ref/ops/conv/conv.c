#include "ref/ops/conv/conv.h"

#include <inttypes.h>
#include <stdlib.h>

static const opc_key keys[] = {
    OPC_CONV_GEOMETRY_KEYS,
    OPC_CONV_KEY(bias, OPC_KEY_INT, "1 adds a bias to each output channel", .fallback = "0",
                 .max = 1),
    OPC_CONV_KEY(src_zero, OPC_KEY_INT, "Zero point of an s8 or u8 source", .fallback = "0",
                 .min = INT8_MIN, .max = UINT8_MAX),
    {0},
};

static opc_status check(opc_case *c)
{
    const opc_conv_params *p = opc_conv_of(c);
    const opc_type_info *type = &opc_types[c->type];
    if (c->type == OPC_S32)
        return opc_fail("type=s32 has no convolution; the types are f32, f16, bf16, s8 and u8");
    if (p->src_zero && !type->integer)
        return opc_fail("src_zero=%" PRId64 " needs type s8 or u8, not %s", p->src_zero,
                        type->name);
    if ((double)p->src_zero < type->min || (double)p->src_zero > type->max)
        return opc_fail("src_zero=%" PRId64 " is outside the range of %s", p->src_zero, type->name);
    OPC_TRY(opc_conv_check_geometry(c));

    opc_add_source(c, "src", &p->src);
    opc_add_input(c, "weights", type->integer ? OPC_S8 : c->type, &p->weights, OPC_WEIGHTS);
    if (p->bias)
        opc_add_input(c, "bias", type->integer ? OPC_S32 : OPC_F32,
                      &(opc_shape){1, {p->weights.dim[0]}}, OPC_BIAS);
    c->terms += p->bias;
    c->sums = true;
    return OPC_OK;
}

static bool sums_exactly(const opc_job *job)
{
    const opc_case *c = job->c;
    opc_grid grid[3] = {[OPC_CONV_BIAS] = {INFINITY, 0}};
    for (int i = 0; i <= OPC_CONV_WEIGHTS + opc_conv_of(c)->bias; i++) {
        grid[i] = opc_grid_of(&c->input[i], job->input[i]);
        if (grid[i].quantum < FLT_MIN)
            return false;
    }
    opc_grid src = grid[OPC_CONV_SRC], weights = grid[OPC_CONV_WEIGHTS], bias = grid[OPC_CONV_BIAS];
    double taps = (double)opc_conv_of(c)->geometry.taps;
    return opc_sums_exactly(fmin(src.quantum * weights.quantum, bias.quantum),
                            taps * src.largest * weights.largest + bias.largest);
}

/* A term whose weight is zero adds no rounding, which is what makes fill=sparse sharp. */
static opc_filter_bound bound_of(const opc_job *job, int64_t filter)
{
    const opc_conv_params *p = opc_conv_of(job->c);
    const opc_model *model = &job->model;
    int64_t taps = p->geometry.taps;
    opc_census weights =
        opc_census_of(job->c->type, job->input[OPC_CONV_WEIGHTS], filter * taps, taps);
    int64_t terms = weights.nonzero + p->bias;
    bool subnormal = weights.subnormal, non_finite = weights.non_finite;
    opc_filter_bound bound = {.fragile = model->flushes ? subnormal || non_finite
                                                        : non_finite && p->geometry.padded};
    if (terms > 1 || model->flushes || model->truncates) {
        bound.gamma = opc_gamma((double)terms, model);
        bound.underflow = 2 * (double)terms * opc_underflow(model);
    }
    return bound;
}

static opc_status prepare(opc_job *job)
{
    if (job->c->integer || sums_exactly(job))
        return OPC_OK;
    int64_t filters = job->c->dst.shape.dim[1];
    opc_filter_bound *bounds = malloc((size_t)filters * sizeof *bounds);
    if (!bounds)
        return opc_no_memory();
#pragma omp parallel for if (filters * job->c->terms > OPC_THREAD_WORK)
    for (int64_t filter = 0; filter < filters; filter++)
        bounds[filter] = bound_of(job, filter);
    job->state = bounds;
    job->sharp = false;
    return OPC_OK;
}

const opc_op opc_conv_op = {
    .index = OPC_OP_conv,
    .name = "conv",
    .summary = "Cross-correlation with zero padding, in floats or 8-bit integers",
    .example = "conv src=2x8x13x13 weights=16x4x3x3 groups=2 stride=2 pad=1 bias=1",
    .keys = keys,
    .check = check,
    .prepare = prepare,
    .scalar = opc_conv_scalar,
};
