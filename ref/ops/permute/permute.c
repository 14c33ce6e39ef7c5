#include "ref/ops/permute/permute.h"

#define FIELD(name) OPC_PARAM(opc_permute_params, name)

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "The input's shape", .fallback = NULL},
    {"order", OPC_KEY_NUMBERS, FIELD(order),
     "For each axis of dst, the axis of src that it is, from 0", .names_axes = true},
    {0},
};

static opc_status check(opc_case *c)
{
    const opc_permute_params *p = (opc_permute_params *)c->params;
    unsigned named;
    if (p->order.count != p->src.rank)
        return opc_fail("order names %d axes, but src=%s has %d", p->order.count,
                        opc_shape_text(&p->src).text, p->src.rank);
    OPC_TRY(opc_axis_set("order", &p->order, "src", p->src.rank, &named));
    opc_add_source(c, "src", &p->src);
    c->dst.shape.rank = p->src.rank;
    for (int axis = 0; axis < p->src.rank; axis++)
        c->dst.shape.dim[axis] = p->src.dim[opc_permuted_axis(c, axis)];
    c->copies = true;
    return OPC_OK;
}

/* dst[i] = src[j], where j[order[axis]] = i[axis]. */
static opc_element scalar(const opc_job *job, const int64_t *at)
{
    const opc_shape *src = &job->c->input[0].shape;
    int64_t from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < src->rank; axis++)
        from[opc_permuted_axis(job->c, axis)] = at[axis];
    return opc_input_element(job, 0, opc_dense_index(src, from));
}

const opc_op opc_permute_op = {
    .index = OPC_OP_permute,
    .name = "permute",
    .summary = "Reorders the axes (Transpose)",
    .example = "permute src=2x3x5 order=0,2,1",
    .keys = keys,
    .check = check,
    .scalar = scalar,
};
