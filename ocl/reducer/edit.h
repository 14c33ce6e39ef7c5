/*
 * Edits that make a tree smaller. They need not keep its meaning, nor even keep it valid: the
 * evaluator refuses what is not, and gives the rest their new right answers.
 */
#ifndef OPC_EDIT_H
#define OPC_EDIT_H

#include "ocl/generator/tree.h"

/* Where an edit may apply. Edits change nodes in place, so a spot outlasts them until a tidy. */
typedef struct {
    opc_ref node, parent; /* the parent is 0 for a function's body */
    int function;
    bool is_target; /* it is assigned to, or its address is taken */
} opc_spot;

/* Returns false, and changes nothing, if it does not apply. `which` picks among its forms. */
typedef bool opc_edit(opc_tree *tree, const opc_spot *spot, int which);

/* statements.c */
opc_edit opc_delete_statement, opc_unwrap, opc_forward_value, opc_make_scalar, opc_inline_call,
    opc_drop_parameter;

/* expressions.c */
opc_edit opc_make_literal, opc_hoist_operand, opc_halve_literal, opc_drop_qualifier;

/* Replaces what rounds by one of its operands, and fractions by 1. */
void opc_drop_rounding(opc_tree *tree);

/* launches.c */
#define OPC_RANGE_EDITS 12
#define OPC_SETTING_EDITS 9
opc_edit opc_shrink_range, opc_drop_setting;

/* Gives a node another's contents. It keeps its own place among its siblings. */
static inline bool opc_become(opc_tree *tree, opc_ref ref, opc_node node)
{
    node.next = tree->node[ref].next;
    tree->node[ref] = node;
    return true;
}

static inline bool opc_is_statement(const opc_node *node)
{
    return node->kind >= OPC_NODE_BLOCK;
}

#endif
