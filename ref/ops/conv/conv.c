#include "ref/ops/conv/conv.h"

#include <inttypes.h>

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

static opc_status prepare(opc_job *job)
{
    opc_contraction k = opc_conv_contraction(job->c);
    return opc_contraction_prepare(job, &k);
}

const opc_op opc_conv_op = {
    .index = OPC_OP_conv,
    .name = "conv",
    .summary = "Cross-correlation with zero padding, in floats or 8-bit integers",
    .example = "conv src=2x8x13x13 weights=16x4x3x3 groups=2 stride=2 pad=1 bias=1",
    .keys = keys,
    .refused_types = 1u << OPC_S32,
    .sums_products = true,
    .check = check,
    .prepare = prepare,
    .scalar = opc_conv_scalar,
};
