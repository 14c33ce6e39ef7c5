#include "ocl/generator/tree.h"

#include <stdlib.h>

#include "ocl/generator/arithmetic.h"

const char *const opc_scalar_names[OPC_C_SCALARS] = {
    "void",   "char", "uchar", "short",  "ushort",           "int",      "uint", "long", "ulong",
    "size_t", "half", "float", "struct", "image1d_buffer_t", "image2d_t"};

const char *const opc_space_names[OPC_CONSTANT + 1] = {"", "private", "local", "global",
                                                       "constant"};

#define INFO(name, spelling, class, operands, precedence) \
    {spelling, OPC_##class, operands, precedence},
const opc_operation_info opc_operations[OPC_OPERATIONS] = {OPC_OPERATION_LIST(INFO)};

opc_tree *opc_tree_new(void)
{
    opc_tree *tree = malloc(sizeof *tree);
    if (tree) {
        memset(tree, 0, offsetof(opc_tree, node) + sizeof(opc_node));
        tree->node_count = 1;
    }
    return tree;
}

/* A full tree hands out a node without children, so that every walk still ends. */
static opc_ref append(opc_tree *tree, opc_node node)
{
    node.next = 0;
    if (tree->node_count >= OPC_MAX_NODES - 1) {
        tree->overflowed = true;
        tree->node_count = OPC_MAX_NODES - 1;
        node = (opc_node){OPC_NODE_LITERAL, .type = opc_scalar_type(OPC_C_INT)};
    }
    tree->node[tree->node_count] = node;
    return tree->node_count++;
}

static void link_child(opc_tree *tree, opc_ref **link, opc_ref child)
{
    if (tree->overflowed)
        return;
    **link = child;
    *link = &tree->node[child].next;
}

opc_ref opc_tree_add(opc_tree *tree, opc_node node, int count, const opc_ref *children)
{
    node.child = 0;
    opc_ref parent = append(tree, node), *link = &tree->node[parent].child;
    for (int i = 0; i < count; i++)
        link_child(tree, &link, append(tree, tree->node[children[i]]));
    return parent;
}

opc_ref opc_tree_literal(opc_tree *tree, opc_ctype type, double value)
{
    opc_cell cell = opc_is_real(type.scalar) ? opc_bits_from_float((float)value)
                    : value >= 0x1p63        ? (opc_cell)value
                                             : opc_wrap(type.scalar, (opc_cell)(int64_t)value);
    return append(tree, (opc_node){OPC_NODE_LITERAL, .type = type, .value = (int64_t)cell});
}

opc_ref opc_child(const opc_tree *tree, opc_ref parent, int n)
{
    opc_ref child = tree->node[parent].child;
    for (; child && n; n--)
        child = tree->node[child].next;
    return child;
}

void opc_tree_replace(opc_tree *tree, opc_ref place, opc_ref with)
{
    opc_node node = tree->node[with];
    node.next = tree->node[place].next;
    if (!tree->overflowed)
        tree->node[place] = node;
}

opc_ref opc_tree_copy(opc_tree *tree, opc_ref node, int variable, opc_ref with)
{
    if (with && tree->node[node].kind == OPC_NODE_VARIABLE && tree->node[node].value == variable)
        return opc_tree_copy(tree, with, 0, 0);
    opc_ref copy = opc_tree_add(tree, tree->node[node], 0, NULL), *link = &tree->node[copy].child;
    OPC_EACH_CHILD (tree, node, child)
        link_child(tree, &link, opc_tree_copy(tree, child, variable, with));
    return copy;
}

bool opc_tree_holds(const opc_tree *tree, opc_ref node, opc_node_kind kind, int64_t value)
{
    if (tree->node[node].kind == kind && (value == -1 || tree->node[node].value == value))
        return true;
    OPC_EACH_CHILD (tree, node, child)
        if (opc_tree_holds(tree, child, kind, value))
            return true;
    return false;
}

int opc_assigned_variable(const opc_tree *tree, opc_ref place)
{
    const opc_node *n = &tree->node[place], *base = &tree->node[n->child];
    if (n->kind == OPC_NODE_VARIABLE)
        return (int)n->value;
    if (n->kind == OPC_NODE_MEMBER || n->kind == OPC_NODE_SWIZZLE)
        return opc_assigned_variable(tree, n->child);
    bool in_array = n->kind == OPC_NODE_INDEX && base->kind == OPC_NODE_VARIABLE &&
                    tree->variable[base->value].length;
    return in_array ? (int)base->value : -1;
}

bool opc_same_expression(const opc_tree *tree, opc_ref a, opc_ref b)
{
    const opc_node *x = &tree->node[a], *y = &tree->node[b];
    if (x->kind != y->kind || x->value != y->value || !opc_same_ctype(x->type, y->type) ||
        (x->kind == OPC_NODE_OPERATION && x->operation != y->operation))
        return false;
    for (a = x->child, b = y->child; a && b; a = tree->node[a].next, b = tree->node[b].next)
        if (!opc_same_expression(tree, a, b))
            return false;
    return a == b;
}

bool opc_has_effects(const opc_tree *tree, opc_ref expression)
{
    const opc_node *n = &tree->node[expression];
    if (n->kind == OPC_NODE_CALL ||
        (n->kind == OPC_NODE_OPERATION && opc_operations[n->operation].class > OPC_READS))
        return true;
    OPC_EACH_CHILD (tree, expression, child)
        if (opc_has_effects(tree, child))
            return true;
    return false;
}

int opc_scalar_size(opc_scalar scalar)
{
    static const int8_t sizes[OPC_C_SCALARS] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 8, 2, 4};
    return sizes[scalar];
}

size_t opc_ctype_alignment(const opc_tree *tree, opc_ctype type)
{
    if (type.scalar != OPC_C_STRUCT)
        return opc_ctype_size(tree, type);
    const opc_struct *s = &tree->structure[type.width];
    int64_t most = 1;
    for (int i = 0; i < s->count; i++)
        most = opc_max(most, (int64_t)opc_ctype_alignment(tree, s->member[i].type));
    return (size_t)most;
}

size_t opc_member_offset(const opc_tree *tree, int structure, int member)
{
    const opc_struct *s = &tree->structure[structure];
    int64_t offset = 0;
    for (int i = 0;; i++) {
        offset = opc_round_up(offset, (int64_t)opc_ctype_alignment(tree, s->member[i].type));
        if (i == member)
            return (size_t)offset;
        offset += (int64_t)opc_ctype_size(tree, s->member[i].type);
    }
}

size_t opc_ctype_size(const opc_tree *tree, opc_ctype type)
{
    if (type.scalar != OPC_C_STRUCT)
        return (size_t)opc_scalar_size(type.scalar) * (type.width == 3 ? 4 : type.width);
    const opc_struct *s = &tree->structure[type.width];
    size_t end = opc_member_offset(tree, type.width, s->count - 1) +
                 opc_ctype_size(tree, s->member[s->count - 1].type);
    return (size_t)opc_round_up((int64_t)end, (int64_t)opc_ctype_alignment(tree, type));
}
