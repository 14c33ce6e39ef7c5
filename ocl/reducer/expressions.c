#include <math.h>

#include "ocl/reducer/edit.h"

static bool is_number(opc_ctype type)
{
    return !type.pointer && type.scalar != OPC_C_VOID && type.scalar != OPC_C_SIZE &&
           type.scalar < OPC_C_STRUCT;
}

static bool is_value(const opc_tree *t, const opc_spot *s)
{
    return !opc_is_statement(&t->node[s->node]) && !s->is_target &&
           t->node[s->parent].kind != OPC_NODE_EFFECT;
}

/* `which` is the literal. */
bool opc_make_literal(opc_tree *t, const opc_spot *s, int which)
{
    const opc_node *n = &t->node[s->node];
    if (!is_value(t, s) || !is_number(n->type) || n->kind == OPC_NODE_LITERAL)
        return false;
    return opc_become(t, s->node, t->node[opc_tree_literal(t, n->type, which)]);
}

/* The nearest descendants that have this type, or any scalar number's, counted down by `skip`. */
static opc_ref find_operand(const opc_tree *t, opc_ref ref, opc_ctype type, bool any, int *skip)
{
    OPC_EACH_CHILD (t, ref, child) {
        const opc_node *n = &t->node[child];
        if (n->kind == OPC_NODE_LITERAL)
            continue;
        bool fits = any ? is_number(n->type) && n->type.width == 1 : opc_same_ctype(n->type, type);
        opc_ref found = !fits ? find_operand(t, child, type, any, skip) : (*skip)-- ? 0 : child;
        if (found)
            return found;
    }
    return 0;
}

/* An expression becomes its operand number `which`; one of another type gets a cast. */
bool opc_hoist_operand(opc_tree *t, const opc_spot *s, int which)
{
    const opc_node *n = &t->node[s->node];
    if (s->is_target) /* (&x)[0] is x */
        return !which && n->kind == OPC_NODE_INDEX && t->node[n->child].kind == OPC_NODE_ADDRESS &&
               opc_become(t, s->node, t->node[t->node[n->child].child]);
    if (!is_value(t, s))
        return false;
    int skip = which;
    opc_ref operand = find_operand(t, s->node, n->type, false, &skip);
    if (operand)
        return opc_become(t, s->node, t->node[operand]);
    if (!is_number(n->type) || n->type.width != 1 ||
        !(operand = find_operand(t, s->node, n->type, true, &skip)))
        return false;
    opc_node cast = {OPC_NODE_OPERATION, OPC_FN_CAST, .type = n->type};
    return opc_become(t, s->node, t->node[opc_tree_add(t, cast, 1, &operand)]);
}

/* Fewer digits: a bound or a stride of 10 or more is halved. */
bool opc_halve_literal(opc_tree *t, const opc_spot *s, int which)
{
    (void)which;
    opc_node *n = &t->node[s->node];
    if (n->kind != OPC_NODE_LITERAL || opc_is_real(n->type.scalar) || n->value < 10)
        return false;
    for (int64_t limit = (int64_t)pow(10, floor(log10((double)n->value))); n->value >= limit;)
        n->value /= 2;
    return true;
}

/* An unroll pragma, `volatile` or `restrict`. */
bool opc_drop_qualifier(opc_tree *t, const opc_spot *s, int which)
{
    (void)which;
    opc_node *n = &t->node[s->node];
    if ((n->kind == OPC_NODE_FOR || n->kind == OPC_NODE_DO) && n->value) {
        n->value = 0;
        return true;
    }
    if (n->kind != OPC_NODE_DECLARE && n->kind != OPC_NODE_VARIABLE)
        return false;
    opc_variable *v = &t->variable[n->value];
    bool had = v->is_restrict || v->is_volatile;
    v->is_restrict = v->is_volatile = false;
    return had;
}

void opc_drop_rounding(opc_tree *t)
{
    for (opc_ref ref = 1; ref < t->node_count; ref++) {
        opc_node *n = &t->node[ref];
        if (opc_is_statement(n) || n->type.pointer || !opc_is_real(n->type.scalar))
            continue;
        while (n->kind == OPC_NODE_OPERATION &&
               (n->operation == OPC_FN_MATH || n->operation == OPC_FN_DIV) &&
               opc_same_ctype(t->node[n->child].type, n->type))
            opc_become(t, ref, t->node[n->child]);
        float value = opc_float_from_bits((uint32_t)n->value);
        if (n->kind == OPC_NODE_LITERAL && 4 * value != rintf(4 * value))
            n->value = opc_bits_from_float(1);
    }
}
