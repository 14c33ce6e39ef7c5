#include "ref/ops/binary_conv/binary_conv.h"

#include <inttypes.h>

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

static opc_status check_signs(const opc_case *c, int input, const void *dense)
{
    const opc_tensor *tensor = &c->input[input];
    const int8_t *signs = dense;
    int64_t count = tensor->role == OPC_SIGNS ? opc_elements(&tensor->shape) : 0;
    for (int64_t i = 0; i < count; i++)
        if (signs[i] != 1 && signs[i] != -1)
            return opc_fail("%s holds %d at position %" PRId64 ", but each must be 1 or -1",
                            tensor->name, signs[i], i);
    return OPC_OK;
}

const opc_op opc_binary_conv_op = {
    .index = OPC_OP_binary_conv,
    .name = "binary_conv",
    .summary = "Convolution of the source's signs with weights of +1 and -1",
    .example = "binary_conv src=1x40x7x7 weights=8x40x3x3 pad=1 pad_value=0",
    .keys = keys,
    .check = check,
    .check_values = check_signs,
    .scalar = opc_binary_conv_scalar,
};
