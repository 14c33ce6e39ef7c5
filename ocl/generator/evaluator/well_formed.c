/* What a compiler would refuse. */
#include "ocl/generator/evaluator/machine.h"

typedef struct enclosing {
    opc_ref node;
    const struct enclosing *outer;
} enclosing;

typedef struct {
    const opc_tree *tree;
    const opc_function *function;
    bool *in_memory, visible[OPC_MAX_VARIABLES];
    const char *fault;
} checker;

static void require(checker *c, bool holds, const char *fault)
{
    if (!holds && !c->fault)
        c->fault = fault;
}

static bool is_whole(opc_ctype type)
{
    return !type.pointer && type.width == 1 && type.scalar >= OPC_C_CHAR &&
           type.scalar <= OPC_C_SIZE;
}

static bool is_place(const opc_tree *tree, opc_ref ref)
{
    const opc_node *n = &tree->node[ref];
    if (n->kind == OPC_NODE_MEMBER || n->kind == OPC_NODE_SWIZZLE)
        return tree->node[n->child].kind != OPC_NODE_SWIZZLE && is_place(tree, n->child);
    return n->kind == OPC_NODE_INDEX ||
           (n->kind == OPC_NODE_VARIABLE && !tree->variable[n->value].length);
}

static int count_alike(const opc_tree *tree, opc_ref parent, const opc_node *like, bool deep)
{
    int count = 0;
    OPC_EACH_CHILD (tree, parent, child) {
        count += tree->node[child].kind == like->kind && tree->node[child].value == like->value;
        count += deep ? count_alike(tree, child, like, true) : 0;
    }
    return count;
}

static bool has_target(const opc_tree *tree, const opc_node *jump, const enclosing *around)
{
    opc_node label = {OPC_NODE_LABEL, .value = jump->value};
    for (; around; around = around->outer) {
        int kind = tree->node[around->node].kind;
        if (jump->kind == OPC_NODE_GOTO
                ? count_alike(tree, around->node, &label, false)
                : kind == OPC_NODE_FOR || kind == OPC_NODE_DO ||
                      (kind == OPC_NODE_SWITCH && jump->kind == OPC_NODE_BREAK))
            return true;
    }
    return false;
}

static void check_operation(checker *c, opc_ref ref)
{
    const opc_node *n = &c->tree->node[ref];
    const opc_operation_info *info = &opc_operations[n->operation];
    opc_ctype type[3] = {{0}};
    int count = 0;
    OPC_EACH_CHILD (c->tree, ref, child)
        type[count++ % 3] = c->tree->node[child].type;
    require(c, count == info->operands || (n->operation == OPC_FN_MATH && count && count < 3),
            "an operation has the wrong number of operands");
    bool agree = true;
    if (n->operation == OPC_FN_CHOOSE)
        agree = is_whole(type[0]) && opc_same_ctype(type[1], n->type) &&
                opc_same_ctype(type[2], n->type);
    else if (info->class == OPC_OPERATOR && type[0].pointer)
        agree = (n->operation == OPC_FN_ADD || n->operation == OPC_FN_SUB) && is_whole(type[1]);
    else if (n->operation == OPC_FN_AS)
        agree = opc_ctype_size(c->tree, type[0]) == opc_ctype_size(c->tree, n->type);
    else if (info->class == OPC_CONVERSION)
        agree = type[0].pointer == n->type.pointer &&
                (n->type.pointer || type[0].width == n->type.width);
    else if (info->class == OPC_READS || info->class == OPC_ATOMIC)
        agree = n->operation == OPC_FN_READ_IMAGE || type[info->class == OPC_READS].pointer;
    else if (info->class <= OPC_BUILT_IN && n->operation != OPC_FN_SHUFFLE &&
             n->operation != OPC_FN_DOT)
        for (int i = 1; i < count && i < 3; i++)
            agree &= opc_same_ctype(type[0], type[i]) ||
                     (type[0].width == type[i].width &&
                      (n->operation == OPC_FN_SELECT || n->operation == OPC_FN_UPSAMPLE));
    require(c, agree, "the types of an operation's operands do not agree");
}

static void check_call(checker *c, const opc_node *n)
{
    const opc_tree *tree = c->tree;
    const opc_function *f = &tree->function[n->value];
    opc_ref given = n->child, taken = tree->node[f->parameters].child;
    for (; given && taken; given = tree->node[given].next, taken = tree->node[taken].next)
        require(
            c, opc_same_ctype(tree->node[given].type, tree->variable[tree->node[taken].value].type),
            "an argument has the wrong type");
    require(c, f->body && !f->dimensions && f != c->function && given == taken,
            "a call does not match its helper");
}

static void check_own(checker *c, opc_ref ref, const enclosing *around)
{
    const opc_tree *tree = c->tree;
    const opc_node *n = &tree->node[ref], *first = &tree->node[n->child];
    switch (n->kind) {
    case OPC_NODE_VARIABLE: {
        const opc_variable *v = &tree->variable[n->value];
        require(c,
                v->space == OPC_PRIVATE ? c->visible[n->value]
                                        : v->space == OPC_CONSTANT || c->function->dimensions,
                "a variable is out of scope");
        break;
    }
    case OPC_NODE_INDEX:
        require(c, first->type.pointer && is_whole(tree->node[first->next].type),
                "an index is not a pointer and an integer");
        break;
    case OPC_NODE_ADDRESS:
        require(c,
                is_place(tree, n->child) && first->kind != OPC_NODE_SWIZZLE && !first->type.pointer,
                "a value has no address");
        if (opc_assigned_variable(tree, n->child) >= 0)
            c->in_memory[opc_assigned_variable(tree, n->child)] = true;
        break;
    case OPC_NODE_OPERATION: check_operation(c, ref); break;
    case OPC_NODE_CALL: check_call(c, n); break;
    case OPC_NODE_DECLARE:
        require(c, !c->visible[n->value], "a variable is declared twice");
        require(c, !n->child || opc_same_ctype(first->type, tree->variable[n->value].type),
                "a first value has the wrong type");
        c->visible[n->value] = true;
        break;
    case OPC_NODE_ASSIGN:
        require(c,
                is_place(tree, n->child) &&
                    opc_same_ctype(first->type, tree->node[first->next].type),
                "an assignment's sides do not agree");
        break;
    case OPC_NODE_IF:
    case OPC_NODE_SWITCH: require(c, is_whole(first->type), "a condition is no integer"); break;
    case OPC_NODE_CASE:
        require(c,
                around->outer && tree->node[around->outer->node].kind == OPC_NODE_SWITCH &&
                    count_alike(tree, around->node, n, false) == 1,
                "a case is repeated, or outside a switch");
        break;
    case OPC_NODE_LABEL:
        require(c, count_alike(tree, c->function->body, n, true) == 1, "a label is repeated");
        break;
    case OPC_NODE_GOTO:
    case OPC_NODE_BREAK:
    case OPC_NODE_CONTINUE:
        require(c, has_target(tree, n, around), "a jump has nowhere to go");
        break;
    case OPC_NODE_RETURN:
        require(c,
                n->child ? opc_same_ctype(first->type, c->function->result)
                         : c->function->result.scalar == OPC_C_VOID,
                "a function returns the wrong type");
        break;
    default: break;
    }
}

static void end_scope(checker *c, opc_ref block)
{
    OPC_EACH_CHILD (c->tree, block, child)
        if (c->tree->node[child].kind == OPC_NODE_DECLARE)
            c->visible[c->tree->node[child].value] = false;
}

static void check(checker *c, opc_ref ref, const enclosing *around)
{
    const opc_node *n = &c->tree->node[ref];
    OPC_EACH_CHILD (c->tree, ref, child) {
        check(c, child, &(enclosing){ref, around});
        if (n->kind != OPC_NODE_FOR || child != n->child)
            if (c->tree->node[child].kind == OPC_NODE_BLOCK)
                end_scope(c, child);
    }
    if (n->kind == OPC_NODE_FOR) {
        for (int i = 0; i <= 2; i += 2) {
            const opc_node *simple =
                &c->tree->node[opc_child(c->tree, opc_child(c->tree, ref, i), 0)];
            require(c,
                    !simple->next && simple->kind <= OPC_NODE_EFFECT &&
                        simple->kind != OPC_NODE_BLOCK && (!i || simple->kind != OPC_NODE_DECLARE),
                    "a loop's head holds more than a simple statement");
        }
        end_scope(c, n->child);
    }
    check_own(c, ref, around);
}

const char *opc_malformation(const opc_tree *tree, bool in_memory[OPC_MAX_VARIABLES])
{
    checker c = {tree, .in_memory = in_memory};
    for (int i = 0; i < tree->variable_count; i++) {
        const opc_variable *v = &tree->variable[i];
        in_memory[i] = v->length || v->space != OPC_PRIVATE ||
                       (v->type.scalar == OPC_C_STRUCT && !v->type.pointer);
    }
    require(&c, !tree->overflowed, "the tree is too large");
    for (int i = 0; i < tree->function_count && !c.fault; i++) {
        c.function = &tree->function[i];
        if (!c.function->body)
            continue;
        const enclosing outermost = {0};
        check(&c, c.function->parameters, &outermost);
        check(&c, c.function->body, &outermost);
        memset(c.visible, 0, sizeof c.visible);
    }
    return c.fault;
}
