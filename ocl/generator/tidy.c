/* Folds expressions, and removes what has no bearing on the result. */
#include <stdlib.h>

#include "ocl/generator/arithmetic.h"

static bool is_integer(opc_ctype type)
{
    return !type.pointer && type.scalar >= OPC_C_CHAR && type.scalar <= OPC_C_ULONG;
}

static bool is_number(const opc_tree *tree, opc_ref ref)
{
    return ref && tree->node[ref].kind == OPC_NODE_LITERAL && is_integer(tree->node[ref].type);
}

static bool equals(const opc_tree *tree, opc_ref ref, int64_t value)
{
    return is_number(tree, ref) && tree->node[ref].value == value;
}

static bool gives_truth(const opc_node *n)
{
    return n->kind == OPC_NODE_OPERATION &&
           ((n->operation >= OPC_FN_LT && n->operation <= OPC_FN_NE) ||
            n->operation == OPC_FN_NOT || n->operation == OPC_FN_BOTH ||
            n->operation == OPC_FN_EITHER);
}

static opc_ref fold_numbers(opc_tree *tree, opc_ref expression)
{
    opc_node n = tree->node[expression];
    opc_cell x[3] = {0}, y;
    int count = 0;
    OPC_EACH_CHILD (tree, expression, child) {
        if (!is_number(tree, child) || count == 3)
            return expression;
        x[count++] = (opc_cell)tree->node[child].value;
    }
    opc_scalar from = tree->node[n.child].type.scalar;
    bool folds = opc_operations[n.operation].class == OPC_OPERATOR || n.operation == OPC_FN_CAST ||
                 n.operation == OPC_FN_MIN || n.operation == OPC_FN_MAX;
    if (!count || !folds || opc_calculate(&n, from, x, &y) != OPC_DEFINED)
        return expression;
    return opc_tree_add(tree, (opc_node){OPC_NODE_LITERAL, .type = n.type, .value = (int64_t)y}, 0,
                        NULL);
}

/* `neutral` leaves the other operand as it is, and `absorbing` decides the result. */
static opc_ref fold_pair(opc_tree *tree, opc_ref expression, int64_t neutral, int64_t absorbing)
{
    opc_ref a = opc_child(tree, expression, 0), b = opc_child(tree, expression, 1);
    for (int turn = 0; turn < 2; turn++) {
        opc_ref number = turn ? a : b, other = turn ? b : a;
        if (equals(tree, number, neutral) &&
            (!gives_truth(&tree->node[expression]) || gives_truth(&tree->node[other])))
            return other;
        if (absorbing != neutral && equals(tree, number, absorbing) &&
            !opc_has_effects(tree, other))
            return number;
    }
    return fold_numbers(tree, expression);
}

opc_ref opc_tree_fold(opc_tree *tree, opc_ref expression)
{
    const opc_node *n = &tree->node[expression];
    if (n->kind != OPC_NODE_OPERATION || !n->child)
        return expression;
    opc_ref a = n->child, b = tree->node[a].next;
    switch (n->operation) {
    case OPC_FN_ADD:
    case OPC_FN_XOR:
    case OPC_FN_OR: return fold_pair(tree, expression, 0, 0);
    case OPC_FN_MUL:
    case OPC_FN_BOTH: return fold_pair(tree, expression, 1, 0);
    case OPC_FN_EITHER: return fold_pair(tree, expression, 0, 1);
    case OPC_FN_SUB:
    case OPC_FN_SHL:
    case OPC_FN_SHR: return equals(tree, b, 0) ? a : fold_numbers(tree, expression);
    case OPC_FN_DIV: return equals(tree, b, 1) ? a : fold_numbers(tree, expression);
    case OPC_FN_REM:
        return equals(tree, b, 1) && !opc_has_effects(tree, a) ? opc_tree_literal(tree, n->type, 0)
                                                               : fold_numbers(tree, expression);
    case OPC_FN_CHOOSE:
        return !is_number(tree, a) ? expression : tree->node[a].value ? b : tree->node[b].next;
    case OPC_FN_CAST:
    case OPC_FN_CONVERT:
    case OPC_FN_AS:
        return opc_same_ctype(n->type, tree->node[a].type) ? a : fold_numbers(tree, expression);
    default: return fold_numbers(tree, expression);
    }
}

typedef struct {
    opc_tree *tree;
    bool changed;
    opc_ref body; /* of the function at hand */
    bool called[OPC_MAX_FUNCTIONS], read[OPC_MAX_VARIABLES];
    uint8_t declarations[OPC_MAX_VARIABLES];
} tidier;

/* A variable that only feeds itself is not read: `own` is the one being assigned, or -1. */
static void note_uses(tidier *t, opc_ref ref, int own)
{
    const opc_tree *tree = t->tree;
    const opc_node *n = &tree->node[ref];
    if (n->kind == OPC_NODE_VARIABLE && n->value != own)
        t->read[n->value] = true;
    if (n->kind == OPC_NODE_DECLARE && t->declarations[n->value] < 2)
        t->declarations[n->value]++;
    if (n->kind == OPC_NODE_ASSIGN && !opc_has_effects(tree, ref))
        own = opc_assigned_variable(tree, n->child);
    if (n->kind == OPC_NODE_CALL && !t->called[n->value]) {
        t->called[n->value] = true;
        note_uses(t, tree->function[n->value].body, -1);
    }
    OPC_EACH_CHILD (tree, ref, child)
        note_uses(t, child, own);
}

static void become(tidier *t, opc_ref place, opc_ref with)
{
    bool together = t->tree->node[place].together;
    opc_tree_replace(t->tree, place, with);
    t->tree->node[place].together = together;
    t->changed = true;
}

static bool is_empty(const opc_tree *tree, opc_ref block)
{
    return !tree->node[block].child;
}

/* Simplifies a statement whose children are tidy. False if it can go. */
static bool is_needed(tidier *t, opc_ref ref)
{
    opc_tree *tree = t->tree;
    opc_node *n = &tree->node[ref];
    switch (n->kind) {
    case OPC_NODE_DECLARE:
        if (t->read[n->value])
            return true;
        n->kind = OPC_NODE_EFFECT;
        n->role = OPC_ROLE_NONE;
        return n->child && opc_has_effects(tree, n->child);
    case OPC_NODE_ASSIGN: {
        int variable = opc_assigned_variable(tree, n->child);
        return variable < 0 || t->read[variable];
    }
    case OPC_NODE_EFFECT: return opc_has_effects(tree, n->child);
    case OPC_NODE_IF:
        if (is_number(tree, n->child)) {
            become(t, ref, opc_child(tree, ref, tree->node[n->child].value ? 1 : 2));
            return true;
        }
        return !is_empty(tree, opc_child(tree, ref, 1)) ||
               !is_empty(tree, opc_child(tree, ref, 2)) || opc_has_effects(tree, n->child);
    case OPC_NODE_LABEL: return opc_tree_holds(tree, t->body, OPC_NODE_GOTO, n->value);
    default: return true;
    }
}

/* A block's statements can join those around it, unless a variable would be declared twice. */
static bool can_open(const tidier *t, opc_ref block)
{
    OPC_EACH_CHILD (t->tree, block, child) {
        const opc_node *n = &t->tree->node[child];
        if (n->kind == OPC_NODE_DECLARE && t->declarations[n->value] > 1)
            return false;
    }
    return true;
}

/* `int x; x = e;` becomes `int x = e;`. */
static void join_first_value(tidier *t, opc_node *declaration)
{
    opc_node *next = &t->tree->node[declaration->next], *place = &t->tree->node[next->child];
    if (declaration->kind != OPC_NODE_DECLARE || declaration->child ||
        next->kind != OPC_NODE_ASSIGN || place->kind != OPC_NODE_VARIABLE ||
        place->value != declaration->value ||
        opc_tree_holds(t->tree, place->next, OPC_NODE_VARIABLE, place->value))
        return;
    declaration->child = place->next;
    declaration->next = next->next;
    t->changed = true;
}

static void tidy_node(tidier *t, opc_ref ref);

static void tidy_block(tidier *t, opc_ref block)
{
    opc_node *node = t->tree->node;
    bool reachable = true;
    for (opc_ref *link = &node[block].child, ref; (ref = *link);) {
        join_first_value(t, &node[ref]);
        tidy_node(t, ref);
        reachable |= node[ref].kind == OPC_NODE_LABEL || node[ref].kind == OPC_NODE_CASE;
        if (!is_needed(t, ref) || (!reachable && node[ref].kind != OPC_NODE_DECLARE)) {
            *link = node[ref].next;
            t->changed = true;
        } else if (node[ref].kind == OPC_NODE_BLOCK && can_open(t, ref)) {
            opc_ref *end = &node[ref].child;
            while (*end)
                end = &node[*end].next;
            *end = node[ref].next;
            *link = node[ref].child;
        } else {
            reachable &= node[ref].kind < OPC_NODE_GOTO;
            link = &node[ref].next;
        }
    }
}

static void tidy_node(tidier *t, opc_ref ref)
{
    if (t->tree->node[ref].kind == OPC_NODE_BLOCK) {
        tidy_block(t, ref);
        return;
    }
    OPC_EACH_CHILD (t->tree, ref, child)
        tidy_node(t, child);
    opc_ref folded = opc_tree_fold(t->tree, ref);
    if (folded != ref)
        become(t, ref, folded);
}

static bool tidy_once(opc_tree *tree)
{
    tidier t = {.tree = tree};
    for (int i = 0; i < tree->function_count; i++)
        if (tree->function[i].dimensions && tree->function[i].body)
            note_uses(&t, tree->function[i].body, -1);
    for (int i = 0; i < tree->function_count; i++) {
        opc_function *f = &tree->function[i];
        if (!f->dimensions && !t.called[i])
            f->body = 0;
        if (!f->body)
            continue;
        /* A helper keeps its parameters, so an assignment to one must find it declared. */
        if (f->dimensions)
            tidy_block(&t, f->parameters);
        t.body = f->body;
        tidy_block(&t, f->body);
    }
    return t.changed;
}

static opc_ref move(opc_tree *tree, const opc_node *old, opc_ref ref)
{
    if (!ref)
        return 0;
    opc_ref copy = opc_tree_add(tree, old[ref], 0, NULL), *link = &tree->node[copy].child;
    for (opc_ref child = old[ref].child; child && !tree->overflowed; child = old[child].next) {
        *link = move(tree, old, child);
        link = &tree->node[*link].next;
    }
    return copy;
}

/* Numbers the nodes anew, which drops those out of reach and gives shared ones a copy each. */
static opc_status renumber(opc_tree *tree)
{
    size_t bytes = (size_t)tree->node_count * sizeof(opc_node);
    opc_node *old = malloc(bytes);
    if (!old)
        return opc_no_memory();
    memcpy(old, tree->node, bytes);
    tree->node_count = 1;
    for (opc_function *f = tree->function; f < tree->function + tree->function_count; f++) {
        f->parameters = f->body ? move(tree, old, f->parameters) : 0;
        f->body = move(tree, old, f->body);
    }
    for (int i = 0; i < tree->variable_count; i++)
        tree->variable[i].table = move(tree, old, tree->variable[i].table);
    free(old);
    return OPC_OK;
}

opc_status opc_tree_tidy(opc_tree *tree)
{
    if (!tree->overflowed)
        OPC_TRY(renumber(tree));
    bool changed = false;
    while (!tree->overflowed && tidy_once(tree))
        changed = true;
    if (tree->overflowed)
        return opc_fail("the kernel is past the generator's limit of size");
    return changed ? renumber(tree) : OPC_OK;
}
