#include "ref/ops/binary_conv/binary_conv.h"

static const opc_key keys[] = {
    OPC_CONV_GEOMETRY_KEYS,
    OPC_CONV_KEY(pad_value, OPC_KEY_INT, "The sign of a padded tap: -1, 0 or 1", .fallback = "-1",
                 .min = -1, .max = 1),
    {0},
};

static opc_status check(opc_case *c)
{
    OPC_TRY(opc_conv_check_geometry(c));
    opc_add_source(c, "src", &opc_conv_of(c)->src);
    opc_add_input(c, "weights", OPC_S8, &opc_conv_of(c)->weights, OPC_SIGNS);
    c->integer = true;
    return OPC_OK;
}

const opc_op opc_binary_conv_op = {
    .index = OPC_OP_binary_conv,
    .name = "binary_conv",
    .summary = "Convolution of the source's signs with weights of +1 and -1",
    .example = "binary_conv src=1x40x7x7 weights=8x40x3x3 pad=1 pad_value=0",
    .keys = keys,
    .check = check,
    .scalar = opc_binary_conv_scalar,
};
