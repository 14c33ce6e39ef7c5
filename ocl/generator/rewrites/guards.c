/* Other ways to write a condition, and code that never runs. */
#include "ocl/generator/rewrites/rewrites.h"

/* Dead code goes at the end of a loop's body, or else after a value. */
bool opc_is_dead_end(const opc_builder *b, opc_ref node)
{
    return NODE(node)->kind == OPC_NODE_FOR ||
           (!IS("break") && NODE(node)->kind == OPC_NODE_DECLARE &&
            NODE(node)->role == OPC_ROLE_POSITION) ||
           (!IS("break") && NODE(node)->kind == OPC_NODE_DECLARE && NODE(node)->role &&
            !HOLDS(b->function->body, FOR));
}

void opc_add_dead_code(opc_builder *b, opc_ref site)
{
    if (NODE(site)->kind == OPC_NODE_FOR) {
        opc_cursor end = {.block = CHILD(site, 3)};
        OPC_EACH_CHILD (b->tree, end.block, statement)
            end.last = statement;
        opc_begin_at(b, end);
    } else {
        opc_go_after(b, site);
    }
    opc_ref never = CHOSEN("dead_varies") ? OP(LT, QUERY(LOCAL_ID, b->work.lane_axis), opc_never(b))
                                          : opc_never(b);
    if (IS("loop"))
        opc_begin_loop(b, 0, 0, never, 0, false);
    else
        opc_begin_if(b, never, false);
    if (IS("barrier")) {
        opc_barrier(b, OPC_LOCAL_FENCE);
    } else if (IS("store") || IS("loop")) {
        opc_ref byte = AT(opc_buffer_pointer(b, b->result, TYPE(UCHAR)), INT(0));
        UPDATE(byte, ADD, LIKE(byte, 1));
    } else {
        opc_append(b, opc_statement(b, IS("break") ? OPC_NODE_BREAK : OPC_NODE_RETURN, 0, 0));
    }
}

bool opc_is_simple_if(const opc_builder *b, opc_ref node)
{
    bool captures = IS("switch") || IS("loop");
    return NODE(node)->kind == OPC_NODE_IF && !NODE(CHILD(node, 2))->child &&
           !opc_has_effects(b->tree, NODE(node)->child) &&
           !(captures && (HOLDS(node, BREAK) || HOLDS(node, CONTINUE)));
}

void opc_respell_if(opc_builder *b, opc_ref site)
{
    opc_ref old = opc_take_out(b, site), condition = CHILD(old, 0);
    int label = ++b->labels;
    if (IS("nested") || IS("repeated")) {
        bool splits = IS("nested") && opc_is_operation(b, condition, OPC_FN_BOTH);
        opc_begin_if(b,
                     splits         ? CHILD(condition, 0)
                     : IS("nested") ? OP(NOT, opc_never(b))
                                    : condition,
                     false);
        opc_begin_if(b, splits ? CHILD(condition, 1) : condition, false);
    } else if (IS("inverted")) {
        opc_ref branch = opc_begin_if(b, OP(NOT, condition), false);
        opc_end(b);
        opc_begin_else(b, branch);
    } else if (IS("switch")) {
        opc_begin_switch(b, OP(ADD, OP(NOT, condition), opc_never(b)));
        PUT(CASE, 1, 0);
        PUT(BREAK, 0, 0);
        PUT(CASE, OPC_DEFAULT_CASE, 0);
    } else if (IS("goto")) {
        opc_jump_if(b, OP(NOT, condition), OPC_NODE_GOTO, label);
    } else {
        opc_ref once = NEW_INT("once");
        opc_begin_loop(b, once, condition, once, opc_never(b), false);
    }
    opc_append(b, CHILD(old, 1));
    if (IS("goto"))
        PUT(LABEL, label, 0);
}

/* Whether an operand can be evaluated where it was not before. */
static bool is_harmless(const opc_builder *b, opc_ref ref)
{
    return NODE(ref)->kind <= OPC_NODE_VARIABLE;
}

bool opc_is_pure_choice(const opc_builder *b, opc_ref node)
{
    opc_ctype type = NODE(node)->type;
    if (!opc_same_ctype(type, TYPE(INT)) && !opc_same_ctype(type, TYPE(FLOAT)))
        return false;
    if (opc_is_operation(b, node, OPC_FN_CHOOSE))
        return !IS("ternary") && is_harmless(b, CHILD(node, 1)) && is_harmless(b, CHILD(node, 2));
    return (opc_is_operation(b, node, OPC_FN_MIN) || opc_is_operation(b, node, OPC_FN_MAX)) &&
           !opc_has_effects(b->tree, node);
}

void opc_respell_choice(opc_builder *b, opc_ref site)
{
    bool is_ternary = opc_is_operation(b, site, OPC_FN_CHOOSE);
    opc_ref x = CHILD(site, is_ternary), y = CHILD(site, is_ternary + 1);
    opc_ref takes_x = is_ternary                              ? CHILD(site, 0)
                      : opc_is_operation(b, site, OPC_FN_MIN) ? OP(LT, x, y)
                                                              : OP(GT, x, y);
    opc_ref mask = OP_TO(NODE(x)->type, AS, OP(SUB, OP(NOT, takes_x), INT(1)));
    opc_tree_replace(b->tree, site,
                     IS("select") ? OP(SELECT, y, x, takes_x)
                     : IS("mask") ? OP(BITSELECT, y, x, mask)
                                  : OP(CHOOSE, takes_x, x, y));
}
