#include "ocl/reducer/edit.h"

static const opc_node nothing = {.kind = OPC_NODE_BLOCK};

static bool is_in_block(const opc_tree *t, const opc_spot *s)
{
    return s->parent && t->node[s->parent].kind == OPC_NODE_BLOCK &&
           s->parent != t->function[s->function].parameters;
}

bool opc_delete_statement(opc_tree *t, const opc_spot *s, int which)
{
    (void)which;
    const opc_node *n = &t->node[s->node];
    /* A declaration goes with its variable's last use, and a label with its last goto. */
    if (!is_in_block(t, s) || n->kind == OPC_NODE_DECLARE || n->kind == OPC_NODE_LABEL ||
        (n->kind == OPC_NODE_BLOCK && !n->child))
        return false;
    return opc_become(t, s->node, nothing);
}

static bool is_loop(const opc_node *n)
{
    return n->kind == OPC_NODE_FOR || n->kind == OPC_NODE_DO;
}

/* Deletes the jumps and cases that belong to a loop or a switch whose body this is. */
static void delete_jumps(opc_tree *t, opc_ref body, bool of_loop)
{
    OPC_EACH_CHILD (t, body, ref) {
        const opc_node *n = &t->node[ref];
        if (n->kind == OPC_NODE_BREAK || n->kind == (of_loop ? OPC_NODE_CONTINUE : OPC_NODE_CASE))
            opc_become(t, ref, nothing);
        else if (!is_loop(n) && n->kind != OPC_NODE_SWITCH)
            delete_jumps(t, ref, of_loop);
    }
}

/* An `if` becomes one of its branches, and a loop or a switch becomes one pass of its body. */
bool opc_unwrap(opc_tree *t, const opc_spot *s, int which)
{
    opc_node_kind kind = t->node[s->node].kind;
    if (kind == OPC_NODE_IF) {
        opc_ref branch = opc_child(t, s->node, 1 + which);
        return branch && t->node[branch].child && opc_become(t, s->node, t->node[branch]);
    }
    if (which || (!is_loop(&t->node[s->node]) && kind != OPC_NODE_SWITCH))
        return false;
    opc_ref body = opc_child(t, s->node, kind == OPC_NODE_FOR ? 3 : kind == OPC_NODE_SWITCH);
    delete_jumps(t, body, kind != OPC_NODE_SWITCH);
    opc_ref first = kind == OPC_NODE_FOR ? t->node[opc_child(t, s->node, 0)].child : 0;
    opc_ref parts[] = {first, body};
    return opc_become(t, s->node, t->node[opc_tree_add(t, nothing, 2 - !first, parts + !first)]);
}

static bool is_variable(const opc_tree *t, opc_ref ref, int64_t variable)
{
    return t->node[ref].kind == OPC_NODE_VARIABLE && t->node[ref].value == variable;
}

/* A part of a target is a target, but an index or a pointer in it is only read. */
static void replace_reads(opc_tree *t, opc_ref ref, bool is_target, int64_t variable,
                          opc_node value)
{
    opc_node_kind kind = t->node[ref].kind;
    if (is_variable(t, ref, variable)) {
        if (!is_target)
            opc_become(t, ref, value);
        return;
    }
    is_target = kind == OPC_NODE_ASSIGN || kind == OPC_NODE_ADDRESS ||
                (is_target && (kind == OPC_NODE_MEMBER || kind == OPC_NODE_SWIZZLE));
    OPC_EACH_CHILD (t, ref, child) {
        replace_reads(t, child, is_target, variable, value);
        is_target = false;
    }
}

static int count_nodes(const opc_tree *t, opc_ref ref, int most)
{
    int count = 1;
    for (opc_ref child = t->node[ref].child; child && count < most; child = t->node[child].next)
        count += count_nodes(t, child, most - count);
    return count;
}

static opc_ref copy(opc_tree *t, opc_ref ref)
{
    return opc_tree_copy(t, ref, 0, 0);
}

/* Puts the value of `x = value` in place of x, up to the next assignment to x in the same block. */
static bool forward(opc_tree *t, opc_ref statement)
{
    enum { LARGEST = 64 }; /* nodes: more would not fit a line */
    const opc_node s = t->node[statement];
    bool declares = s.kind == OPC_NODE_DECLARE && s.child;
    if (!declares && (s.kind != OPC_NODE_ASSIGN || t->node[s.child].kind != OPC_NODE_VARIABLE))
        return false;
    int64_t variable = declares ? s.value : t->node[s.child].value;
    opc_ref value = opc_child(t, statement, !declares);
    if (t->variable[variable].length || count_nodes(t, value, LARGEST) >= LARGEST)
        return false;
    for (opc_ref later = s.next; later; later = t->node[later].next) {
        /* Shared nodes could be replaced twice, and so come to hold themselves. */
        opc_become(t, later, t->node[copy(t, later)]);
        replace_reads(t, later, false, variable, t->node[value]);
        opc_node *n = &t->node[later];
        if (n->kind != OPC_NODE_ASSIGN || !is_variable(t, n->child, variable))
            continue;
        if (declares)
            opc_become(t, later,
                       (opc_node){OPC_NODE_DECLARE, .type = s.type, t->node[n->child].next,
                                  .value = variable});
        break;
    }
    return opc_become(t, statement, nothing);
}

bool opc_forward_value(opc_tree *t, const opc_spot *s, int which)
{
    (void)which;
    return is_in_block(t, s) && forward(t, s->node);
}

/* Returns false if the array is used other than by an index. */
static bool drop_indices(opc_tree *t, opc_ref ref, int64_t array, bool for_real)
{
    const opc_node *n = &t->node[ref];
    if (n->kind == OPC_NODE_INDEX && is_variable(t, n->child, array))
        return !for_real ||
               opc_become(t, ref, (opc_node){OPC_NODE_VARIABLE, .type = n->type, .value = array});
    OPC_EACH_CHILD (t, ref, child)
        if (!drop_indices(t, child, array, for_real))
            return false;
    return !is_variable(t, ref, array);
}

/* A private array becomes one variable. */
bool opc_make_scalar(opc_tree *t, const opc_spot *s, int which)
{
    (void)which;
    const opc_node *n = &t->node[s->node];
    opc_ref body = t->function[s->function].body;
    if (n->kind != OPC_NODE_DECLARE || !t->variable[n->value].length || n->child ||
        !drop_indices(t, body, n->value, false))
        return false;
    t->variable[n->value].length = 0;
    return drop_indices(t, body, n->value, true);
}

static opc_ref find_call(const opc_tree *t, opc_ref ref)
{
    opc_ref call = t->node[ref].kind == OPC_NODE_CALL ? ref : 0;
    for (opc_ref child = t->node[ref].child; child && !call; child = t->node[child].next)
        call = opc_is_statement(&t->node[child]) ? 0 : find_call(t, child);
    return call;
}

static bool changes(const opc_tree *t, opc_ref ref, bool is_target, int64_t variable)
{
    opc_node_kind kind = t->node[ref].kind;
    if (is_variable(t, ref, variable))
        return is_target;
    is_target = kind == OPC_NODE_ASSIGN || kind == OPC_NODE_ADDRESS ||
                (is_target && (kind == OPC_NODE_MEMBER || kind == OPC_NODE_SWIZZLE));
    OPC_EACH_CHILD (t, ref, child) {
        if (changes(t, child, is_target, variable))
            return true;
        is_target = false;
    }
    return false;
}

/* The helper's body goes before the statement, and its last `return` gives the call's value. */
bool opc_inline_call(opc_tree *t, const opc_spot *s, int which)
{
    (void)which;
    opc_ref call = is_in_block(t, s) ? find_call(t, s->node) : 0;
    if (!call)
        return false;
    const opc_function *helper = &t->function[t->node[call].value];
    opc_ref body = copy(t, helper->body), argument = t->node[call].child;
    OPC_EACH_CHILD (t, helper->parameters, parameter) {
        int64_t variable = t->node[parameter].value;
        if (changes(t, body, false, variable)) {
            opc_ref declare = opc_tree_add(t, t->node[parameter], 1, &argument);
            t->node[declare].next = t->node[body].child;
            t->node[body].child = declare;
        } else {
            replace_reads(t, body, false, variable, t->node[argument]);
        }
        argument = t->node[argument].next;
    }
    opc_ref *link = &t->node[body].child;
    while (*link && t->node[*link].kind != OPC_NODE_RETURN)
        link = &t->node[*link].next;
    opc_ref result = *link ? t->node[*link].child : 0;
    if (result)
        opc_become(t, call, t->node[result]);
    /* The statement stays last in the body, unless the call was all of it. */
    *link = result || t->node[s->node].child != call ? copy(t, s->node) : 0;
    opc_ref first = t->node[body].child, rest = t->node[s->node].next, last = first;
    if (!first || t->overflowed)
        return opc_become(t, s->node, nothing);
    while (t->node[last].next)
        last = t->node[last].next;
    t->node[last].next = rest;
    t->node[s->node] = t->node[first];
    return true;
}

static void unlink_child(opc_tree *t, opc_ref parent, int n)
{
    opc_ref *link = &t->node[parent].child;
    while (n-- && *link)
        link = &t->node[*link].next;
    if (*link)
        *link = t->node[*link].next;
}

static void drop_arguments(opc_tree *t, opc_ref ref, int function, int n)
{
    if (t->node[ref].kind == OPC_NODE_CALL && t->node[ref].value == function)
        unlink_child(t, ref, n);
    OPC_EACH_CHILD (t, ref, child)
        drop_arguments(t, child, function, n);
}

/* A kernel's integer becomes its value; and a buffer's start 0, in a buffer that starts there. */
static bool make_constant(opc_tree *t, const opc_function *kernel, int64_t number)
{
    const opc_variable *v = &t->variable[number];
    const opc_argument *a = &t->argument[v->argument];
    int64_t value = 0;
    if (v->type.pointer || v->type.scalar > OPC_C_ULONG || v->type.width != 1)
        return false;
    if (a->kind == OPC_ARG_VALUE)
        memcpy(&value, a->value, a->bytes);
    for (int i = 0; i < t->argument_count && a->kind == OPC_ARG_START; i++)
        if (t->argument[i].kind == OPC_ARG_MEMORY && t->argument[i].buffer == a->buffer)
            t->argument[i].kind = OPC_ARG_SUB_BUFFER;
    int unused = 64 - 8 * opc_scalar_size(v->type.scalar);
    if (opc_is_signed(v->type.scalar))
        value = (int64_t)((uint64_t)value << unused) >> unused;
    replace_reads(t, kernel->body, false, number,
                  (opc_node){OPC_NODE_LITERAL, .type = v->type, .value = value});
    return true;
}

/* A helper that uses the parameter is left malformed. Tidying drops a kernel's unused ones. */
bool opc_drop_parameter(opc_tree *t, const opc_spot *s, int which)
{
    (void)which;
    const opc_function *f = &t->function[s->function];
    if (s->parent != f->parameters)
        return false;
    if (f->dimensions)
        return make_constant(t, f, t->node[s->node].value);
    int n = 0;
    while (opc_child(t, f->parameters, n) && opc_child(t, f->parameters, n) != s->node)
        n++;
    if (!opc_child(t, f->parameters, n))
        return false;
    unlink_child(t, f->parameters, n);
    for (int i = 0; i < t->function_count; i++)
        if (t->function[i].body)
            drop_arguments(t, t->function[i].body, s->function, n);
    return true;
}
