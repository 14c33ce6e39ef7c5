/* dst = src. Types, layouts and post-ops do the rest. */
#include "ref/core/op.h"

typedef struct {
    opc_shape src;
} convert_params;

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, OPC_PARAM(convert_params, src), "The shape, of rank 1 to 6",
     .fallback = NULL},
    {0},
};

static opc_status check(opc_case *c)
{
    c->dst.shape = ((const convert_params *)c->params)->src;
    opc_add_source(c, "src", &c->dst.shape);
    c->copies = true;
    return OPC_OK;
}

static opc_element scalar(const opc_job *job, const int64_t *at)
{
    return opc_input_element(job, 0, opc_dense_index(&job->c->dst.shape, at));
}

const opc_op opc_convert_op = {
    .index = OPC_OP_convert,
    .name = "convert",
    .summary = "Copies: with types, layouts and post-ops it is reorder, quantise and activation",
    .example = "convert src=2x16x5x5 dst_type=s8 dst_layout=c16 post=scale:100,relu",
    .keys = keys,
    .is_identity = true,
    .check = check,
    .scalar = scalar,
};
