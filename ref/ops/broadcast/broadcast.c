#include "ref/ops/broadcast/broadcast.h"

#define FIELD(name) OPC_PARAM(opc_broadcast_params, name)

static bool spell_out_axes(const opc_case *c, opc_numbers *axes)
{
    for (; axes->count < c->dst.shape.rank - c->input[0].shape.rank; axes->count++)
        axes->item[axes->count] = axes->count;
    return false;
}

static const opc_key keys[] = {
    {"src", OPC_KEY_SHAPE, FIELD(src), "The input's shape", .fallback = NULL},
    {"dst", OPC_KEY_SHAPE, FIELD(dst), "The output's shape, of that rank or more",
     .fallback = NULL},
    {"axes", OPC_KEY_NUMBERS, FIELD(axes),
     "The axes of dst that src lacks, from 0; by default the leading ones", .fallback = "none",
     .spell_out = spell_out_axes},
    {0},
};

/* Gives the inserted axes as a set of bits. */
static opc_status check_axes(const opc_broadcast_params *p, unsigned *inserted)
{
    if (p->axes.count != p->dst.rank - p->src.rank)
        return opc_fail("axes names %d axes, but src=%s lacks %d of dst=%s", p->axes.count,
                        opc_shape_text(&p->src).text, p->dst.rank - p->src.rank,
                        opc_shape_text(&p->dst).text);
    return opc_axis_set("axes", &p->axes, "dst", p->dst.rank, inserted);
}

static opc_status check(opc_case *c)
{
    opc_broadcast_params *p = (opc_broadcast_params *)c->params;
    if (p->dst.rank < p->src.rank)
        return opc_fail("dst=%s must have at least the rank of src=%s",
                        opc_shape_text(&p->dst).text, opc_shape_text(&p->src).text);
    unsigned leading = (1u << (p->dst.rank - p->src.rank)) - 1, inserted = leading;
    if (p->axes.count)
        OPC_TRY(check_axes(p, &inserted));

    p->axes.count = 0;
    p->expanded.rank = p->dst.rank;
    for (int axis = 0, next = 0; axis < p->dst.rank; axis++) {
        bool lacks = inserted >> axis & 1;
        p->source_axis[axis] = lacks ? -1 : next;
        p->expanded.dim[axis] = lacks ? 1 : p->src.dim[next++];
        if (lacks && inserted != leading)
            p->axes.item[p->axes.count++] = axis;
    }
    opc_add_source(c, "src", &p->src);
    c->dst.shape = p->dst;
    c->copies = true;
    return OPC_OK;
}

const opc_op opc_broadcast_op = {
    .index = OPC_OP_broadcast,
    .name = "broadcast",
    .summary = "Repeats a tensor along new and existing axes (Expand and Tile)",
    .example = "broadcast src=3x4 dst=2x3x5x8 axes=0,2",
    .keys = keys,
    .check = check,
    .scalar = opc_broadcast_scalar,
};
