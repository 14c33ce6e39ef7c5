#include "ref/ops/conv/conv.h"

static const opc_key keys[] = {
    OPC_CONV_GEOMETRY_KEYS,
    OPC_CONV_BIAS_KEY,
    OPC_CONV_KEY(src_zero, OPC_KEY_INT, "Zero point of an s8 or u8 source", .fallback = "0",
                 .min = INT8_MIN, .max = UINT8_MAX),
    {0},
};

static opc_status check(opc_case *c)
{
    const opc_conv_params *p = opc_conv_of(c);
    OPC_TRY(opc_check_src_zero(c, p->src_zero));
    OPC_TRY(opc_conv_check_geometry(c));
    opc_add_source(c, "src", &p->src);
    opc_add_input(c, "weights", c->integer ? OPC_S8 : c->type, &p->weights, OPC_WEIGHTS);
    if (p->bias)
        opc_add_bias(c, p->weights.dim[0]);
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
    .accumulates = true,
    .precisions = OPC_FLOAT_PRECISIONS,
    .check = check,
    .prepare = prepare,
    .scalar = opc_conv_scalar,
};
