#include "ref/ops/concat/concat.h"

#include <stdio.h>

#define FIELD(name) OPC_PARAM(opc_concat_params, name)

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPES, FIELD(src), "The shapes of 2 to 8 inputs, equal but for the axis",
     .fallback = NULL},
    {"axis", OPC_KEY_INT, FIELD(axis), "The axis that they are joined along, from 0",
     .fallback = "1", .max = OPC_MAX_RANK - 1, .names_axes = true},
    {0},
};

static opc_status check(opc_case *c)
{
    const opc_concat_params *p = opc_concat_of(c);
    const opc_shape *first = &p->src.item[0];
    if (p->src.count < 2)
        return opc_fail("src has %d shape, but needs 2 to %d, joined by commas", p->src.count,
                        OPC_MAX_SOURCES);
    if (p->axis >= first->rank)
        return opc_fail("axis=%d, but src0=%s has axes 0 to %d", (int)p->axis,
                        opc_shape_text(first).text, first->rank - 1);
    c->dst.shape = *first;
    c->dst.shape.dim[p->axis] = 0;
    for (int i = 0; i < p->src.count; i++) {
        opc_shape rest = p->src.item[i];
        rest.dim[p->axis] = first->dim[p->axis];
        if (!opc_same_shape(&rest, first))
            return opc_fail("src%d=%s may differ from src0=%s only on axis=%d", i,
                            opc_shape_text(&p->src.item[i]).text, opc_shape_text(first).text,
                            (int)p->axis);
        char name[16];
        snprintf(name, sizeof name, "src%d", i);
        opc_add_source(c, name, &p->src.item[i]);
        c->dst.shape.dim[p->axis] += opc_concat_length(p, i);
    }
    c->copies = true;
    return OPC_OK;
}

/* Along the axis, dst holds src0, then src1, and so on. */
static opc_element scalar(const opc_job *job, const int64_t *at)
{
    const opc_concat_params *p = opc_concat_of(job->c);
    int64_t from[OPC_MAX_RANK];
    memcpy(from, at, sizeof from);
    int source = 0;
    while (from[p->axis] >= opc_concat_length(p, source))
        from[p->axis] -= opc_concat_length(p, source++);
    return opc_input_element(job, source, opc_dense_index(&p->src.item[source], from));
}

const opc_op opc_concat_op = {
    .index = OPC_OP_concat,
    .name = "concat",
    .summary = "Joins 2 to 8 tensors along an axis",
    .example = "concat src=2x3x5,2x1x5,2x4x5",
    .keys = keys,
    .check = check,
    .scalar = scalar,
};
