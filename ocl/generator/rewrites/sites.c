/* Finds where rewrites apply, and what several of them need. */
#include "ocl/generator/rewrites/rewrites.h"

#define MOST_SITES 512

typedef struct {
    int count;
    opc_ref node[MOST_SITES];
} sites;

/* Inner ones first: a rewrite may move the nodes just below its site. A loop's head is no site. */
static void find_sites(const opc_builder *b, const opc_choice_row *row, opc_ref ref, sites *found)
{
    OPC_EACH_CHILD (b->tree, ref, child)
        if (NODE(ref)->kind != OPC_NODE_FOR || !NODE(child)->next)
            find_sites(b, row, child, found);
    if (found->count < MOST_SITES && row->is_site(b, ref))
        found->node[found->count++] = ref;
}

/* Data makes a better site than an index, which counts once where that counts four times. */
static int weight_of(const opc_builder *b, opc_ref site)
{
    return NODE(site)->role == OPC_ROLE_POSITION ? 1 : 4;
}

static void apply(opc_builder *b, const opc_choice_row *row)
{
    sites found = {0};
    bool picked[MOST_SITES] = {0};
    find_sites(b, row, b->function->body, &found);
    int total = 0;
    for (int i = 0; i < found.count; i++)
        total += weight_of(b, found.node[i]);
    for (int left = row->most && total ? 1 + opc_pick(b, row->most) : 0; left; left--) {
        int i = 0;
        for (int ticket = opc_pick(b, total); (ticket -= weight_of(b, found.node[i])) >= 0;)
            i++;
        picked[i] = true;
    }
    for (int i = 0; i < found.count && !b->tree->overflowed; i++)
        if (picked[i] || !row->most) {
            b->depth = 0;
            b->exact = false;
            row->rewrite(b, found.node[i]);
        }
}

opc_status opc_rewrite(opc_builder *b)
{
    for (const opc_choice_row *row = opc_choice_table; row->name; row++) {
        if (!row->rewrite || !(b->value = CHOSEN(row->name)))
            continue;
        OPC_TRY(opc_tree_tidy(b->tree));
        b->stream = opc_stream_of(row->name);
        b->position = 0;
        apply(b, row);
    }
    b->exact = false;
    return OPC_OK;
}

opc_ref opc_go_after(opc_builder *b, opc_ref statement)
{
    opc_begin_at(b, (opc_cursor){0, statement, NODE(statement)->together});
    return NODE(statement)->kind == OPC_NODE_DECLARE
               ? opc_use_variable(b, (int)NODE(statement)->value)
               : 0;
}

opc_ref opc_take_out(opc_builder *b, opc_ref statement)
{
    opc_ref old = opc_statement(b, OPC_NODE_BLOCK, 0, 0);
    opc_tree_replace(b->tree, old, statement);
    opc_tree_replace(b->tree, statement, opc_statement(b, OPC_NODE_BLOCK, 0, 0));
    opc_begin_at(b, (opc_cursor){statement, .together = NODE(old)->together});
    return old;
}

void opc_substitute(opc_builder *b, opc_ref node, int variable, opc_ref with)
{
    if (NODE(node)->kind == OPC_NODE_VARIABLE && NODE(node)->value == variable) {
        opc_tree_replace(b->tree, node, with);
        return;
    }
    OPC_EACH_CHILD (b->tree, node, child)
        opc_substitute(b, child, variable, with);
}

bool opc_has_collective(const opc_builder *b, opc_ref node)
{
    if (NODE(node)->kind == OPC_NODE_OPERATION &&
        opc_operations[NODE(node)->operation].class >= OPC_SUB_GROUP_WIDE)
        return true;
    OPC_EACH_CHILD (b->tree, node, child)
        if (opc_has_collective(b, child))
            return true;
    return false;
}

bool opc_changes(const opc_builder *b, opc_ref node, int variable)
{
    const opc_node *n = NODE(node);
    if ((n->kind == OPC_NODE_ASSIGN || n->kind == OPC_NODE_ADDRESS) &&
        opc_assigned_variable(b->tree, n->child) == variable)
        return true;
    OPC_EACH_CHILD (b->tree, node, child)
        if (opc_changes(b, child, variable))
            return true;
    return false;
}

opc_scalar opc_scalar_named(const char *name)
{
    opc_scalar scalar = OPC_C_FLOAT;
    while (scalar && strcmp(opc_scalar_names[scalar], name) != 0)
        scalar--;
    return scalar;
}

opc_ref opc_noise(opc_builder *b, int count)
{
    return OP(REM, QUERY(GLOBAL_ID, b->work.lane_axis), INT(count));
}

opc_ref opc_never(opc_builder *b)
{
    return opc_number(b, "zero", 0);
}

void opc_pause(opc_builder *b)
{
    if (CHOSEN("across_barrier") && b->cursor[b->depth - 1].together)
        opc_barrier(b, OPC_LOCAL_FENCE);
}

bool opc_is_body(const opc_builder *b, opc_ref node)
{
    return node == b->function->body;
}

bool opc_is_value(const opc_builder *b, opc_ref node)
{
    const opc_node *n = NODE(node);
    return n->kind == OPC_NODE_DECLARE && n->role >= OPC_ROLE_VALUE &&
           n->role <= OPC_ROLE_POSITION && (n->together || !CHOSEN("across_barrier"));
}

bool opc_is_whole(const opc_builder *b, opc_ref node)
{
    return opc_is_value(b, node) && NODE(node)->role != OPC_ROLE_VALUE;
}

bool opc_is_shared_value(const opc_builder *b, opc_ref node)
{
    return opc_is_value(b, node) && NODE(node)->together;
}
