/* More barriers, other places for them, and values that pass between work-items. */
#include "ocl/generator/rewrites/rewrites.h"

/* The value goes to another work-item's cell, which moves it to its owner's. */
static void exchange_in_memory(opc_builder *b, opc_ref x)
{
    bool global = IS("global") || (IS("atomic") && opc_pick(b, 2));
    int fence = global ? OPC_GLOBAL_FENCE : OPC_LOCAL_FENCE;
    opc_ctype type = global || IS("atomic") ? TYPE(INT) : NODE(x)->type;
    opc_ref cells = global ? opc_group_scratch(b)
                           : opc_local_array(b, "cells", type, b->work.lanes * b->work.teams);
    opc_ref me = opc_declare(b, "me", opc_place_in_group(b));
    opc_ref mirror = opc_declare(b, "mirror", OP(SUB, OP(SUB, opc_group_size(b), INT(1)), me));
    SET(AT(cells, me), OP_TO(type, AS, x));
    opc_barrier(b, fence);
    opc_ref theirs = opc_declare(b, "theirs",
                                 IS("atomic") ? OP(ATOMIC_XCHG, OP(ADD, cells, mirror), INT(0))
                                              : AT(cells, mirror));
    opc_barrier(b, fence);
    if (IS("atomic"))
        PUT(EFFECT, 0, OP(ATOMIC_OR, OP(ADD, cells, me), theirs));
    else
        SET(AT(cells, me), theirs);
    opc_barrier(b, fence);
    SET(x, OP_TO(NODE(x)->type, AS, AT(cells, mirror)));
    opc_barrier(b, fence);
}

/*
 * Each work-item stores a vector at an odd place in local memory, and reads it again. Halves carry
 * a small number, and the value is spoilt if that is wrong.
 */
static void exchange_vectors(opc_builder *b, opc_ref x)
{
    static const int widths[] = {2, 3, 4, 8, 16};
    int items = b->work.lanes * b->work.teams,
        width = widths[opc_pick(b, items > 256 ? 1 : OPC_COUNT(widths))];
    bool halves = IS("halves");
    opc_ref cells =
        opc_local_array(b, "cells", halves ? TYPE(USHORT) : NODE(x)->type, items * width + 1);
    cells = OP(ADD, halves ? opc_point_as(b, TYPE(HALF), cells) : cells, INT(1));
    opc_ref me = opc_declare(b, "me", opc_place_in_group(b)), components[OPC_MAX_WIDTH] = {0};
    opc_ref mirror = OP(SUB, OP(SUB, opc_group_size(b), INT(1)), me);
    opc_ref sent = halves ? CAST(FLOAT, OP(AND, me, INT(255))) : x;
    for (int i = 0; i < width; i++)
        components[i] = i == width - 1 ? sent : LIKE(sent, i);
    opc_ref v = opc_vector(b, width, components);
    PUT(EFFECT, 0,
        opc_operate(b, halves ? OPC_FN_VSTORE_HALF : OPC_FN_VSTORE,
                    (opc_ref[3]){v, mirror, cells}));
    opc_barrier(b, OPC_LOCAL_FENCE);
    v = opc_operate_to(b, NODE(v)->type, halves ? OPC_FN_VLOAD_HALF : OPC_FN_VLOAD,
                       (opc_ref[3]){mirror, cells});
    opc_ref back = opc_components(b, v, width - 1, 1, 1);
    SET(x, halves ? OP(CHOOSE, OP(EQ, back, sent), x, LIKE(x, 0)) : back);
    opc_barrier(b, OPC_LOCAL_FENCE);
}

/* What the queries say of a sub-group must agree with a count of its work-items. */
static opc_ref miscount(opc_builder *b)
{
    opc_ref size = SUB_GROUP_QUERY(SUB_GROUP_SIZE),
            counted = opc_declare(b, "counted", OP(SUB_GROUP_ADD, INT(1)));
    opc_ref before = opc_declare(b, "before", OP(SUB_GROUP_SCAN, INT(1)));
    opc_ref beyond = OP(GE, SUB_GROUP_QUERY(SUB_GROUP_ID), SUB_GROUP_QUERY(NUM_SUB_GROUPS));
    return OP(OR, OP(OR, OP(SUB, size, counted), beyond),
              OP(SUB, before, OP(ADD, SUB_GROUP_QUERY(SUB_GROUP_LOCAL_ID), INT(1))));
}

void opc_exchange(opc_builder *b, opc_ref site)
{
    opc_ref x = opc_go_after(b, site);
    opc_ref size = SUB_GROUP_QUERY(SUB_GROUP_SIZE), me = SUB_GROUP_QUERY(SUB_GROUP_LOCAL_ID);
    if (IS("sub_group_branch") || IS("sub_group_loop")) {
        /* Sub-groups take different ways, but each stays together. */
        opc_ref turns = OP(REM, SUB_GROUP_QUERY(SUB_GROUP_ID), INT(2 + opc_pick(b, 2)));
        if (IS("sub_group_branch"))
            opc_begin_if(b, turns, false);
        else
            opc_begin_count(b, "i", INT(0), turns, INT(1), false);
        opc_ref last = opc_declare(
            b, "last",
            opc_pick(b, 2) ? OP(SUB_GROUP_MAX, me)
                           : OP(SUB_GROUP_BROADCAST, me, CAST(UINT, OP(SUB, size, INT(1)))));
        SET(x, OP(CHOOSE, OP(GE, last, me), x, LIKE(x, 0)));
    } else if (IS("sub_group_count")) {
        opc_ref wrong = miscount(b);
        SET(x, OP(CHOOSE, wrong, LIKE(x, 0), x));
    } else if (IS("sub_group_shuffle")) {
        opc_ref mirror = CAST(UINT, OP(SUB, OP(SUB, size, INT(1)), me));
        SET(x, OP(SUB_GROUP_SHUFFLE, x, mirror));
        opc_pause(b);
        SET(x, OP(SUB_GROUP_SHUFFLE, x, mirror));
    } else if (IS("sub_group_broadcast")) {
        opc_ref own = opc_declare(b, "own", LIKE(x, 0)),
                i = opc_begin_count(b, "i", INT(0), size, INT(1), false);
        opc_ref heard = opc_declare(b, "heard", OP(SUB_GROUP_BROADCAST, x, CAST(UINT, i)));
        SET(own, OP(CHOOSE, OP(EQ, i, me), heard, own));
        opc_end(b);
        SET(x, own);
    } else if (IS("vectors") || IS("halves")) {
        exchange_vectors(b, x);
    } else {
        exchange_in_memory(b, x);
    }
}

bool opc_is_meeting_place(const opc_builder *b, opc_ref node)
{
    const opc_node *n = NODE(node);
    if (IS("both_arms"))
        return n->together && n->kind >= OPC_NODE_ASSIGN && n->kind <= OPC_NODE_FOR &&
               !opc_has_collective(b, node) && !HOLDS(node, RETURN);
    return n->together && n->kind >= OPC_NODE_DECLARE && n->kind <= OPC_NODE_FOR;
}

void opc_add_barrier(opc_builder *b, opc_ref site)
{
    opc_ref is_odd = OP(AND, QUERY(GROUP_ID, b->work.lane_axis), INT(1));
    if (IS("both_arms")) {
        opc_ref old = opc_take_out(b, site), branch = opc_begin_if(b, is_odd, false);
        opc_append(b, opc_tree_copy(b->tree, old, 0, 0));
        opc_barrier(b, OPC_LOCAL_FENCE);
        opc_end(b);
        opc_begin_else(b, branch);
        opc_barrier(b, OPC_LOCAL_FENCE);
        opc_append(b, old);
        return;
    }
    opc_go_after(b, site);
    if (IS("loop"))
        opc_begin_count(b, "i", INT(0),
                        OP(ADD, opc_pick(b, 2) ? is_odd : opc_never(b), INT(opc_pick(b, 3))),
                        INT(1), true);
    else if (IS("branch"))
        opc_begin_if(b, opc_pick(b, 2) ? is_odd : OP(NOT, opc_never(b)), true);
    opc_barrier(b, OPC_LOCAL_FENCE);
}

bool opc_is_barrier(const opc_builder *b, opc_ref node)
{
    return NODE(node)->kind == OPC_NODE_EFFECT &&
           opc_is_operation(b, NODE(node)->child, OPC_FN_BARRIER);
}

void opc_widen_fence(opc_builder *b, opc_ref site)
{
    if (IS("both")) {
        NODE(NODE(site)->child)->value = OPC_LOCAL_FENCE | OPC_GLOBAL_FENCE;
        return;
    }
    opc_ref old = opc_take_out(b, site), fence = opc_tree_copy(b->tree, old, 0, 0);
    NODE(NODE(fence)->child)->operation = OPC_FN_MEM_FENCE;
    opc_append(b, fence);
    opc_append(b, old);
}

void opc_wrap_barrier(opc_builder *b, opc_ref site)
{
    opc_ref old = opc_take_out(b, site);
    if (IS("helper")) {
        old = opc_statement(b, OPC_NODE_EFFECT, 0, opc_make_helper(b, old));
    } else if (IS("loop")) {
        opc_begin_count(b, "once", opc_never(b), INT(1), INT(1), true);
    } else if (IS("branch")) {
        opc_begin_if(b, OP(EQ, opc_never(b), INT(0)), true);
    } else {
        opc_begin_switch(b, opc_never(b));
        PUT(CASE, 1, 0);
        opc_barrier(b, OPC_GLOBAL_FENCE);
        PUT(CASE, 0, 0);
    }
    opc_append(b, old);
}
