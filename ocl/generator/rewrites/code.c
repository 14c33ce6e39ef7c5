/* How a kernel gets its sizes, its qualifiers, and helpers. */
#include "ocl/generator/rewrites/rewrites.h"

#define MOST_FREE 40 /* variables that a helper takes */

typedef struct {
    int count;
    int variable[OPC_MAX_WIDTH];
    opc_cell value[OPC_MAX_WIDTH];
} size_list;

static opc_ctype type_for(opc_builder *b, opc_cell value)
{
    static const opc_scalar scalars[] = {OPC_C_UCHAR, OPC_C_UCHAR, OPC_C_SHORT, OPC_C_USHORT,
                                         OPC_C_UINT};
    opc_scalar scalar = scalars[opc_pick(b, OPC_COUNT(scalars))];
    return opc_scalar_type(opc_wrap(scalar, value) == value ? scalar : OPC_C_INT);
}

static opc_ref struct_of_sizes(opc_builder *b, const size_list *sizes)
{
    opc_struct s = {"sizes", .count = sizes->count};
    for (int i = 0; i < sizes->count; i++) {
        memcpy(s.member[i].name, b->tree->variable[sizes->variable[i]].name,
               sizeof s.member[i].name);
        s.member[i].type = type_for(b, sizes->value[i]);
    }
    opc_ctype type = opc_new_struct(b, &s);
    if (IS("struct"))
        return opc_value_argument(b, "sizes", type, sizes->value);
    /* The second of two, so that the struct's size counts. */
    size_t size = opc_ctype_size(b->tree, type);
    int buffer = opc_add_extra_buffer(b, "sizes", OPC_U8, 2 * (int64_t)size, false);
    opc_cells_to_bytes(b->tree, type, b->tree->extra[buffer - 1 - b->c->inputs].contents + size,
                       sizes->value);
    return AT(opc_buffer_pointer(b, buffer, type), INT(1));
}

/* Gives some of the kernel's int arguments in another way. */
static void pass_together(opc_builder *b, const size_list *sizes)
{
    int width = sizes->count <= 4 ? (int)opc_max(sizes->count, 2) : sizes->count <= 8 ? 8 : 16;
    opc_ref literals[OPC_MAX_WIDTH] = {0};
    for (int i = 0; i < sizes->count; i++)
        literals[i] = INT((int64_t)sizes->value[i]);
    opc_ref all = IS("table")    ? opc_constant_array(b, "sizes", sizes->count, literals)
                  : IS("vector") ? opc_value_argument(b, "sizes", opc_vector_type(OPC_C_INT, width),
                                                      sizes->value)
                  : IS("types")  ? 0
                                 : struct_of_sizes(b, sizes);
    for (int i = 0; i < sizes->count; i++) {
        opc_ref one = IS("table")    ? AT(all, INT(i))
                      : IS("vector") ? opc_components(b, all, i, 1, 1)
                      : all          ? opc_member_of(b, all, i)
                            : opc_value_argument(b, b->tree->variable[sizes->variable[i]].name,
                                                 type_for(b, sizes->value[i]), &sizes->value[i]);
        opc_substitute(b, b->function->body, sizes->variable[i], CAST(INT, one));
    }
}

void opc_pass_sizes(opc_builder *b, opc_ref site)
{
    size_list sizes = {0};
    int most = 2 + opc_pick(b, OPC_MAX_WIDTH - 6);
    OPC_EACH_CHILD (b->tree, b->function->parameters, parameter) {
        int variable = (int)NODE(parameter)->value;
        const opc_argument *a = &b->tree->argument[b->tree->variable[variable].argument];
        opc_cell value = opc_cell_load(OPC_C_INT, a->value);
        if (a->kind == OPC_ARG_VALUE && IS("constants")) {
            opc_substitute(b, site, variable, INT((int64_t)value));
        } else if (a->kind == OPC_ARG_VALUE && sizes.count < most) {
            sizes.variable[sizes.count] = variable;
            sizes.value[sizes.count++] = value;
        }
    }
    if (sizes.count)
        pass_together(b, &sizes);
}

static void make_volatile(opc_builder *b, opc_ref ref)
{
    const opc_node *n = NODE(ref);
    if (n->kind == OPC_NODE_DECLARE && n->role && !opc_pick(b, 3))
        b->tree->variable[n->value].is_volatile = true;
    OPC_EACH_CHILD (b->tree, ref, child)
        make_volatile(b, child);
}

void opc_qualify(opc_builder *b, opc_ref site)
{
    if (IS("volatile"))
        make_volatile(b, site);
    OPC_EACH_CHILD (b->tree, b->function->parameters, parameter) {
        opc_variable *v = &b->tree->variable[NODE(parameter)->value];
        /* What other work-items write is not reached through this pointer alone. */
        v->is_restrict = IS("restrict") && v->type.pointer == OPC_GLOBAL &&
                         b->tree->argument[v->argument].buffer <= b->c->inputs;
    }
}

/* The variables that a node uses and does not declare, but for constant ones. */
typedef struct {
    int count;
    int variable[MOST_FREE];
    bool overflowed;
} free_list;

static void find_free(const opc_builder *b, opc_ref whole, opc_ref ref, free_list *found)
{
    const opc_node *n = NODE(ref);
    OPC_EACH_CHILD (b->tree, ref, child)
        find_free(b, whole, child, found);
    if (n->kind != OPC_NODE_VARIABLE || b->tree->variable[n->value].space == OPC_CONSTANT)
        return;
    for (int i = 0; i < found->count; i++)
        if (found->variable[i] == n->value)
            return;
    if (opc_tree_holds(b->tree, whole, OPC_NODE_DECLARE, n->value))
        return;
    found->overflowed |= found->count == MOST_FREE;
    if (!found->overflowed)
        found->variable[found->count++] = (int)n->value;
}

/* Whether a jump below `ref` has its target outside `whole`. */
static bool escapes(const opc_builder *b, opc_ref whole, opc_ref ref, bool may_break,
                    bool may_continue)
{
    const opc_node *n = NODE(ref);
    if ((n->kind == OPC_NODE_RETURN && !opc_is_body(b, whole)) ||
        (n->kind == OPC_NODE_BREAK && !may_break) ||
        (n->kind == OPC_NODE_CONTINUE && !may_continue) ||
        (n->kind == OPC_NODE_GOTO && !opc_tree_holds(b->tree, whole, OPC_NODE_LABEL, n->value)))
        return true;
    may_continue |= opc_is_loop(b, ref);
    OPC_EACH_CHILD (b->tree, ref, child)
        if (escapes(b, whole, child, may_break || may_continue || n->kind == OPC_NODE_SWITCH,
                    may_continue))
            return true;
    return false;
}

bool opc_is_outlinable(const opc_builder *b, opc_ref node)
{
    const opc_node *n = NODE(node);
    /* A choice without a value takes the whole body. */
    bool fits = IS("")             ? opc_is_body(b, node)
                : IS("expression") ? n->kind == OPC_NODE_DECLARE && n->role &&
                                         NODE(n->child)->kind > OPC_NODE_VARIABLE
                                   : n->kind >= OPC_NODE_ASSIGN && n->kind <= OPC_NODE_SWITCH &&
                                         (n->kind >= OPC_NODE_IF || !HOLDS(b->function->body, FOR));
    if (!fits || escapes(b, node, node, false, false))
        return false;
    free_list found = {0};
    find_free(b, node, node, &found);
    for (int i = 0; i < found.count; i++) /* a pointer has no address here */
        if (b->tree->variable[found.variable[i]].type.pointer &&
            opc_changes(b, node, found.variable[i]))
            return false;
    return !found.overflowed;
}

/* Makes a parameter that stands for a variable in `node`, and gives its argument. */
static opc_ref pass(opc_builder *b, opc_ref node, int variable)
{
    opc_variable v = b->tree->variable[variable];
    opc_ref argument = opc_use_variable(b, variable);
    bool is_plain = !v.length && !v.type.pointer && v.type.scalar < OPC_C_IMAGE_1D;
    bool by_pointer = is_plain && (opc_changes(b, node, variable) || IS("pointers"));
    if (by_pointer)
        argument = opc_address(b, argument, OPC_PRIVATE);
    opc_variable like = {.type = NODE(argument)->type,
                         .is_const = v.is_const,
                         .is_volatile = v.is_volatile && by_pointer};
    opc_ref parameter = opc_add_parameter(b, v.name, like);
    opc_substitute(b, node, variable, by_pointer ? AT(parameter, INT(0)) : parameter);
    return argument;
}

/* Packs the numbers that `node` only reads into a struct. */
static opc_ref pack(opc_builder *b, opc_ref node, free_list *found)
{
    opc_struct s = {.name = "context"};
    int packed[OPC_MAX_MEMBERS], rest = 0;
    for (int i = 0; i < found->count; i++) {
        const opc_variable *v = &b->tree->variable[found->variable[i]];
        if (v->length || v->type.pointer || v->type.scalar >= OPC_C_STRUCT ||
            s.count == OPC_MAX_MEMBERS || opc_changes(b, node, found->variable[i])) {
            found->variable[rest++] = found->variable[i];
            continue;
        }
        snprintf(s.member[s.count].name, sizeof s.member->name, "%.10s_%c", v->name, 'a' + s.count);
        s.member[s.count].type = v->type;
        packed[s.count++] = found->variable[i];
    }
    if (!s.count)
        return 0;
    opc_ref context = opc_declare_unset(b, "context", opc_new_struct(b, &s), 0);
    for (int i = 0; i < s.count; i++) {
        SET(opc_member_of(b, context, i), opc_use_variable(b, packed[i]));
        opc_substitute(b, node, packed[i], opc_member_of(b, context, i));
    }
    found->count = rest;
    found->variable[found->count++] = (int)NODE(context)->value;
    return context;
}

opc_ref opc_make_helper(opc_builder *b, opc_ref node)
{
    opc_function *caller = b->function;
    int number = b->tree->function_count;
    bool is_statement = NODE(node)->kind >= OPC_NODE_BLOCK;
    opc_ctype result = is_statement ? TYPE(VOID) : NODE(node)->type;
    free_list found = {0};
    node = opc_tree_copy(b->tree, node, 0, 0);
    find_free(b, node, node, &found);
    if (IS("struct") && pack(b, node, &found))
        node = opc_tree_copy(b->tree, node, 0, 0);
    char name[24];
    snprintf(name, sizeof name, "helper_%d", number);
    opc_begin_function(b, name, result);
    b->function->inlining = CHOSE("inline", "never") ? OPC_INLINE_NEVER
                            : CHOSEN("inline")       ? OPC_INLINE_ALWAYS
                                                     : OPC_INLINE_FREELY;
    opc_ref arguments[MOST_FREE];
    for (int i = 0; i < found.count; i++)
        arguments[i] = pass(b, node, found.variable[i]);
    opc_append(b, is_statement ? node : opc_statement(b, OPC_NODE_RETURN, 0, node));
    opc_end(b);
    b->function = caller;
    return opc_tree_add(b->tree, (opc_node){OPC_NODE_CALL, .type = result, .value = number},
                        found.count, arguments);
}

void opc_outline(opc_builder *b, opc_ref site)
{
    if (IS("expression")) {
        opc_tree_replace(b->tree, NODE(site)->child, opc_make_helper(b, NODE(site)->child));
        return;
    }
    opc_ref call = opc_make_helper(b, opc_take_out(b, site));
    PUT(EFFECT, 0, call);
}
