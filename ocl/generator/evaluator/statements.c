/*
 * The evaluator's statements. A work-item that jumps is marked with where it is bound, and skips
 * all statements until the one that takes it in again.
 */
#include "ocl/generator/evaluator/machine.h"

/* A label's number follows these. */
enum { RUNNING, BREAKING, CONTINUING, RETURNING, TO_LABEL };

static opc_items copy_of(opc_evaluator *e, opc_items items)
{
    opc_items copy = opc_new_items(e, items.count);
    memcpy(copy.item, items.item, (size_t)items.count * sizeof *items.item);
    copy.count = items.count;
    return copy;
}

static void keep_running(const opc_evaluator *e, opc_items *items)
{
    int kept = 0;
    OPC_EACH_ITEM (*items, i)
        if (e->jump[items->item[i]] == RUNNING)
            items->item[kept++] = items->item[i];
    items->count = kept;
}

static void take_in(opc_evaluator *e, opc_items items, int64_t bound)
{
    OPC_EACH_ITEM (items, i)
        if (e->jump[items.item[i]] == bound)
            e->jump[items.item[i]] = RUNNING;
}

void opc_declare_variable(opc_evaluator *e, int variable, opc_items items, const opc_cell *value)
{
    const opc_variable *v = &e->tree->variable[variable];
    size_t cells = (size_t)opc_cells_of(e->tree, v->type);
    if (e->in_memory[variable]) {
        opc_object *object = opc_variable_object(e, variable);
        OPC_EACH_ITEM (items, i) {
            memset(object->type + items.item[i] * object->size, 0, object->size);
            if (value)
                opc_access_memory(e, OPC_WRITING, items.item[i],
                                  opc_pointer(OPC_MAX_BUFFERS + variable, 0), v->type, true,
                                  (opc_cell *)value + i * cells);
        }
        return;
    }
    opc_register *r = &e->registers[variable];
    if (!r->cell) {
        r->cell = opc_evaluator_alloc(e, cells * (size_t)e->most_items, sizeof *r->cell);
        r->is_set = opc_evaluator_alloc(e, cells * (size_t)e->most_items, sizeof *r->is_set);
    }
    OPC_EACH_ITEM (items, i)
        for (size_t j = 0; j < cells; j++) {
            r->cell[items.item[i] * cells + j] = value ? value[i * cells + j] : 0;
            r->is_set[items.item[i] * cells + j] = value;
        }
}

/* The statement of a block that has this kind and value; or 0. */
static opc_ref find(const opc_tree *tree, opc_ref block, opc_node_kind kind, int64_t value)
{
    OPC_EACH_CHILD (tree, block, child)
        if (tree->node[child].kind == kind && tree->node[child].value == value)
            return child;
    return 0;
}

/*
 * A block with labels or cases. Each work-item has its own next statement, and those that are
 * furthest behind go first, so that all meet again after a loop of gotos.
 */
static void run_scattered(opc_evaluator *e, opc_ref block, opc_items items, opc_cell *next)
{
    const opc_tree *tree = e->tree;
    OPC_EACH_CHILD (tree, block, child)
        if (tree->node[child].kind == OPC_NODE_DECLARE)
            opc_declare_variable(e, (int)tree->node[child].value, items, NULL);
    opc_items here = opc_new_items(e, items.count);
    for (opc_ref ref = tree->node[block].child; ref;) {
        here.count = 0;
        OPC_EACH_ITEM (items, i)
            if (next[i] == (opc_cell)ref)
                here.item[here.count++] = items.item[i];
        if (here.count)
            opc_execute(e, ref, here);
        bool jumped = false;
        OPC_EACH_ITEM (items, i) {
            int64_t *jump = &e->jump[items.item[i]];
            if (next[i] != (opc_cell)ref)
                continue;
            next[i] =
                (opc_cell)(*jump >= TO_LABEL ? find(tree, block, OPC_NODE_LABEL, *jump - TO_LABEL)
                           : *jump           ? 0
                                             : tree->node[ref].next);
            jumped |= *jump && next[i];
            *jump = next[i] ? RUNNING : *jump;
        }
        ref = jumped ? tree->node[block].child : tree->node[ref].next;
    }
}

static void run_block(opc_evaluator *e, opc_ref block, opc_items items)
{
    const opc_tree *tree = e->tree;
    OPC_EACH_CHILD (tree, block, child) {
        if (tree->node[child].kind != OPC_NODE_LABEL)
            continue;
        opc_cell *next = opc_push(e, (size_t)items.count);
        OPC_EACH_ITEM (items, i)
            next[i] = (opc_cell)tree->node[block].child;
        run_scattered(e, block, items, next);
        return;
    }
    for (opc_ref child = tree->node[block].child; child && items.count;
         child = tree->node[child].next) {
        int64_t jumps = e->jumps;
        opc_execute(e, child, items);
        if (e->jumps != jumps) {
            items = copy_of(e, items);
            keep_running(e, &items);
        }
    }
}

static void run_switch(opc_evaluator *e, const opc_node *n, opc_items items)
{
    opc_ref block = e->tree->node[n->child].next;
    opc_ref otherwise = find(e->tree, block, OPC_NODE_CASE, OPC_DEFAULT_CASE);
    opc_cell *next = opc_value_of(e, n->child, items);
    OPC_EACH_ITEM (items, i) {
        opc_ref found = find(e->tree, block, OPC_NODE_CASE, (int64_t)next[i]);
        next[i] = (opc_cell)(found ? found : otherwise);
    }
    run_scattered(e, block, items, next);
    take_in(e, items, BREAKING);
}

/* Keeps the work-items for which the condition holds, and adds the others to `rest`, if given. */
static void sift(opc_evaluator *e, opc_ref condition, opc_items *items, opc_items *rest)
{
    size_t used = e->used;
    const opc_cell *holds = items->count ? opc_value_of(e, condition, *items) : NULL;
    int kept = 0;
    OPC_EACH_ITEM (*items, i)
        if (holds[i])
            items->item[kept++] = items->item[i];
        else if (rest)
            rest->item[rest->count++] = items->item[i];
    items->count = kept;
    e->used = used;
}

static void run_loop(opc_evaluator *e, opc_ref loop, opc_items items)
{
    bool is_for = e->tree->node[loop].kind == OPC_NODE_FOR;
    opc_ref condition = opc_child(e->tree, loop, 1), step = opc_child(e->tree, loop, 2);
    opc_ref body = opc_child(e->tree, loop, is_for ? 3 : 0);
    opc_items inside = copy_of(e, items);
    if (is_for) {
        opc_execute(e, e->tree->node[loop].child, items);
        sift(e, condition, &inside, NULL);
    }
    while (inside.count) {
        opc_execute(e, body, inside);
        take_in(e, inside, CONTINUING);
        keep_running(e, &inside);
        if (is_for)
            opc_execute(e, step, inside);
        sift(e, condition, &inside, NULL);
    }
    take_in(e, items, BREAKING);
}

static void leave(opc_evaluator *e, const opc_node *n, opc_items items)
{
    if (n->child) {
        const opc_cell *value = opc_value_of(e, n->child, items);
        size_t cells = (size_t)opc_cells_of(e->tree, e->tree->node[n->child].type);
        OPC_EACH_ITEM (items, i)
            memcpy(e->results + items.item[i] * cells, value + i * cells, cells * sizeof *value);
    }
    if ((e->evaluation->steps += items.count) > e->machine.steps)
        opc_refuse_kernel(e, OPC_ENDLESS, "the kernel jumps without end");
    OPC_EACH_ITEM (items, i)
        e->jump[items.item[i]] =
            n->kind == OPC_NODE_GOTO ? TO_LABEL + n->value : BREAKING + n->kind - OPC_NODE_BREAK;
    e->jumps++;
}

void opc_call(opc_evaluator *e, const opc_node *call, opc_items items, opc_cell *value)
{
    const opc_tree *tree = e->tree;
    const opc_function *f = &tree->function[call->value];
    size_t cells = f->result.scalar == OPC_C_VOID ? 0 : (size_t)opc_cells_of(tree, f->result);
    opc_cell *outer = e->results, *arguments[OPC_MAX_ARGUMENTS];
    int count = 0;
    for (opc_ref given = call->child; given; given = tree->node[given].next) {
        if (count == OPC_MAX_ARGUMENTS)
            opc_refuse_kernel(e, OPC_MALFORMED, "%s has too many parameters", f->name);
        arguments[count++] = opc_value_of(e, given, items);
    }
    for (int i = 0; i < count; i++)
        opc_declare_variable(e, (int)tree->node[opc_child(tree, f->parameters, i)].value, items,
                             arguments[i]);
    e->results = opc_push(e, cells * (size_t)e->items);
    opc_execute(e, f->body, items);
    OPC_EACH_ITEM (items, i) {
        if (cells && e->jump[items.item[i]] != RETURNING)
            opc_refuse_kernel(e, OPC_UNSET, "%s ends without a result", f->name);
        memcpy(value + i * cells, e->results + items.item[i] * cells, cells * sizeof *value);
    }
    take_in(e, items, RETURNING);
    e->results = outer;
}

void opc_execute(opc_evaluator *e, opc_ref statement, opc_items items)
{
    const opc_node *n = &e->tree->node[statement];
    opc_ref second = e->tree->node[n->child].next;
    size_t used = e->used;
    if (!items.count)
        return;
    switch (n->kind) {
    case OPC_NODE_BLOCK: run_block(e, statement, items); break;
    case OPC_NODE_DECLARE:
        opc_declare_variable(e, (int)n->value, items,
                             n->child ? opc_value_of(e, n->child, items) : NULL);
        break;
    case OPC_NODE_ASSIGN:
        opc_assign_place(e, n->child, items, opc_value_of(e, second, items));
        break;
    case OPC_NODE_EFFECT: opc_value_of(e, n->child, items); break;
    case OPC_NODE_IF: {
        opc_items then = copy_of(e, items), otherwise = opc_new_items(e, items.count);
        sift(e, n->child, &then, &otherwise);
        opc_execute(e, second, then);
        opc_execute(e, e->tree->node[second].next, otherwise);
        break;
    }
    case OPC_NODE_FOR:
    case OPC_NODE_DO: run_loop(e, statement, items); break;
    case OPC_NODE_SWITCH: run_switch(e, n, items); break;
    case OPC_NODE_CASE:
    case OPC_NODE_LABEL: break;
    default: leave(e, n, items);
    }
    e->used = used;
}
