#include "ocl/generator/builder.h"

#include <stdarg.h>

#include "ref/core/random.h"

/* Leaves a kernel room for its buffers. Further sizes are literals. */
#define MOST_SIZES 28

int opc_pick(opc_builder *b, int count)
{
    return (int)(opc_random(b->choices->seed, b->stream, b->position++).v[0] % (uint64_t)count);
}

/* Takes the next place in one of the tree's lists. A full list gives its last place again. */
static int next_place(opc_builder *b, int *count, int room)
{
    b->tree->overflowed |= *count == room;
    return *count == room ? room - 1 : (*count)++;
}

opc_ref opc_operate_to(opc_builder *b, opc_ctype type, opc_operation operation, const opc_ref x[3])
{
    opc_node node = {OPC_NODE_OPERATION, operation, b->exact, .type = type};
    return opc_tree_fold(b->tree, opc_tree_add(b->tree, node, !!x[0] + !!x[1] + !!x[2], x));
}

opc_ref opc_operate(opc_builder *b, opc_operation operation, const opc_ref x[3])
{
    opc_ctype type = NODE(x[operation == OPC_FN_CHOOSE])->type;
    if ((operation >= OPC_FN_LT && operation <= OPC_FN_NE) || operation == OPC_FN_NOT)
        type.scalar = OPC_C_INT;
    if (opc_operations[operation].class == OPC_ATOMIC)
        type.pointer = OPC_NO_SPACE;
    if (opc_operations[operation].class == OPC_WRITES || operation == OPC_FN_ASYNC_COPY)
        type = TYPE(VOID);
    return opc_operate_to(b, type, operation, x);
}

opc_ref opc_make(opc_builder *b, opc_node_kind kind, opc_ctype type, int64_t value, opc_ref child)
{
    return opc_tree_add(b->tree, (opc_node){kind, .type = type, .value = value}, !!child, &child);
}

opc_ref opc_with_role(opc_builder *b, opc_node_role role, opc_ref node)
{
    NODE(node)->role = role;
    return node;
}

opc_ref opc_element_at(opc_builder *b, opc_ref pointer, opc_ref index)
{
    opc_ctype type = NODE(pointer)->type;
    type.pointer = OPC_NO_SPACE;
    return opc_tree_add(b->tree, (opc_node){OPC_NODE_INDEX, .type = type}, 2,
                        (opc_ref[]){pointer, index});
}

opc_ref opc_address(opc_builder *b, opc_ref place, opc_space space)
{
    opc_ctype type = NODE(place)->type;
    type.pointer = space;
    return opc_make(b, OPC_NODE_ADDRESS, type, 0, place);
}

opc_ref opc_member_of(opc_builder *b, opc_ref structure, int member)
{
    const opc_struct *s = &b->tree->structure[NODE(structure)->type.width];
    return opc_make(b, OPC_NODE_MEMBER, s->member[member].type, member, structure);
}

opc_ref opc_components(opc_builder *b, opc_ref vector, int first, int count, int step)
{
    uint64_t digits = 0;
    for (int i = 0; i < count; i++)
        digits |= (uint64_t)(first + i * step) << 4 * i;
    return opc_make(b, OPC_NODE_SWIZZLE, opc_vector_type(NODE(vector)->type.scalar, count),
                    (int64_t)digits, vector);
}

opc_ref opc_vector(opc_builder *b, int width, const opc_ref *components)
{
    opc_node node = {OPC_NODE_VECTOR,
                     .type = opc_vector_type(NODE(*components)->type.scalar, width)};
    return opc_tree_add(b->tree, node, width, components);
}

opc_ref opc_splat(opc_builder *b, int width, opc_ref x)
{
    opc_ref all[OPC_MAX_WIDTH] = {x};
    for (int i = 1; i < width; i++)
        all[i] = x;
    return width == 1 ? x : opc_vector(b, width, all);
}

opc_ref opc_convert(opc_builder *b, opc_scalar to, opc_ref x)
{
    opc_ctype type = opc_vector_type(to, NODE(x)->type.width);
    return type.width == 1 ? OP_TO(type, CAST, x) : OP_TO(type, CONVERT, x);
}

opc_ref opc_point_as(opc_builder *b, opc_ctype element, opc_ref pointer)
{
    element.pointer = NODE(pointer)->type.pointer;
    return OP_TO(element, CAST, pointer);
}

opc_ref opc_use_variable(opc_builder *b, int variable)
{
    const opc_variable *v = &b->tree->variable[variable];
    opc_ctype type = v->type;
    type.pointer = v->length ? v->space : type.pointer;
    return opc_make(b, OPC_NODE_VARIABLE, type, variable, 0);
}

opc_ref opc_slope(opc_builder *b, opc_ref expression, int variable)
{
    const opc_node *n = NODE(expression);
    if (!opc_tree_holds(b->tree, expression, OPC_NODE_VARIABLE, variable))
        return INT(0);
    if (n->kind == OPC_NODE_VARIABLE)
        return INT(1);
    bool multiplies = opc_is_operation(b, expression, OPC_FN_MUL);
    if (!multiplies && !opc_is_operation(b, expression, OPC_FN_ADD) &&
        !opc_is_operation(b, expression, OPC_FN_SUB))
        return 0;
    opc_ref x = n->child, y = NODE(x)->next;
    opc_ref dx = opc_slope(b, x, variable), dy = opc_slope(b, y, variable);
    if (!dx || !dy)
        return 0;
    if (!multiplies)
        return opc_operate(b, n->operation, (opc_ref[3]){dx, dy});
    return opc_is_literal(b, dy, 0)   ? OP(MUL, dx, y)
           : opc_is_literal(b, dx, 0) ? OP(MUL, x, dy)
                                      : 0;
}

opc_ref opc_new_variable(opc_builder *b, const char *name, opc_variable like)
{
    int number = next_place(b, &b->tree->variable_count, OPC_MAX_VARIABLES);
    like.space = like.space ? like.space : OPC_PRIVATE;
    snprintf(like.name, sizeof like.name, "%s", name);
    b->tree->variable[number] = like;
    return opc_use_variable(b, number);
}

/* A pointer is const if it is made from one that is. */
static bool points_to_const(const opc_builder *b, opc_ref ref)
{
    const opc_node *n = NODE(ref);
    if (n->kind == OPC_NODE_VARIABLE)
        return b->tree->variable[n->value].is_const;
    return n->child && points_to_const(b, n->child);
}

opc_ref opc_declare_as(opc_builder *b, opc_node_role role, const char *name, opc_ref value)
{
    opc_ctype type = NODE(value)->type;
    opc_ref x = opc_new_variable(
        b, name,
        (opc_variable){.type = type, .is_const = type.pointer && points_to_const(b, value)});
    opc_with_role(b, role, PUT(DECLARE, NODE(x)->value, value));
    return x;
}

opc_ref opc_declare(opc_builder *b, const char *name, opc_ref value)
{
    return opc_declare_as(b, OPC_ROLE_NONE, name, value);
}

opc_ref opc_declare_unset(opc_builder *b, const char *name, opc_ctype type, int length)
{
    opc_ref x = opc_new_variable(b, name, (opc_variable){.type = type, .length = length});
    PUT(DECLARE, NODE(x)->value, 0);
    return x;
}

opc_ref opc_let(opc_builder *b, const char *name, opc_ref value)
{
    if (b->inlines || NODE(value)->kind <= OPC_NODE_VARIABLE)
        return value;
    for (int i = 0; i < b->depth; i++)
        OPC_EACH_CHILD (b->tree, b->cursor[i].block, earlier)
            if (NODE(earlier)->role == OPC_ROLE_POSITION &&
                opc_same_expression(b->tree, NODE(earlier)->child, value))
                return opc_use_variable(b, (int)NODE(earlier)->value);
    return opc_declare_as(b, OPC_ROLE_POSITION, name, value);
}

opc_ref opc_local_array(opc_builder *b, const char *name, opc_ctype type, int length)
{
    if (!CHOSEN("local_arguments"))
        return opc_new_variable(b, name,
                                (opc_variable){.type = type, .space = OPC_LOCAL, .length = length});
    size_t bytes = opc_ctype_size(b->tree, type) * (size_t)length;
    type.pointer = OPC_LOCAL;
    return opc_add_argument(b, name, (opc_variable){.type = type},
                            (opc_argument){OPC_ARG_LOCAL, .bytes = bytes});
}

opc_ref opc_constant_array(opc_builder *b, const char *name, int length, const opc_ref *literals)
{
    opc_ref table = opc_vector(b, length, literals);
    return opc_new_variable(b, name,
                            (opc_variable){.type = NODE(*literals)->type,
                                           .space = OPC_CONSTANT,
                                           .length = length,
                                           .table = table});
}

opc_ctype opc_new_struct(opc_builder *b, const opc_struct *structure)
{
    int number = next_place(b, &b->tree->struct_count, OPC_MAX_STRUCTS);
    b->tree->structure[number] = *structure;
    snprintf(b->tree->structure[number].name, sizeof structure->name, "%.10s_%c", structure->name,
             'a' + number);
    return opc_vector_type(OPC_C_STRUCT, number);
}

void opc_begin_function(opc_builder *b, const char *name, opc_ctype result)
{
    int number = next_place(b, &b->tree->function_count, OPC_MAX_FUNCTIONS);
    b->function = &b->tree->function[number];
    *b->function = (opc_function){.result = result};
    snprintf(b->function->name, sizeof b->function->name, "%s", name);
    b->function->parameters = opc_statement(b, OPC_NODE_BLOCK, 0, 0);
    b->function->body = opc_statement(b, OPC_NODE_BLOCK, 0, 0);
    opc_begin_at(b, (opc_cursor){.block = b->function->body});
}

/* A kernel's buffers come first. A helper's parameters keep their order. */
opc_ref opc_add_parameter(opc_builder *b, const char *name, opc_variable like)
{
    opc_ref x = opc_new_variable(b, name, like), last = 0;
    OPC_EACH_CHILD (b->tree, b->function->parameters, parameter)
        if (!b->function->dimensions || !like.type.pointer ||
            b->tree->variable[NODE(parameter)->value].type.pointer)
            last = parameter;
    opc_begin_at(b, (opc_cursor){b->function->parameters, .last = last});
    PUT(DECLARE, NODE(x)->value, 0);
    opc_end(b);
    return x;
}

opc_ref opc_add_argument(opc_builder *b, const char *name, opc_variable like, opc_argument argument)
{
    like.argument = next_place(b, &b->tree->argument_count, OPC_COUNT(b->tree->argument));
    b->tree->argument[like.argument] = argument;
    b->tree->overflowed |= opc_child(b->tree, b->function->parameters, OPC_MAX_ARGUMENTS - 1) != 0;
    return opc_add_parameter(b, name, like);
}

opc_ref opc_value_argument(opc_builder *b, const char *name, opc_ctype type, const opc_cell *cells)
{
    opc_argument argument = {OPC_ARG_VALUE, .bytes = opc_ctype_size(b->tree, type)};
    opc_cells_to_bytes(b->tree, type, argument.value, cells);
    return opc_add_argument(b, name, (opc_variable){.type = type}, argument);
}

opc_ref opc_find_variable(opc_builder *b, const char *name)
{
    for (int i = 0; i < 2; i++)
        OPC_EACH_CHILD (b->tree, i ? b->function->body : b->function->parameters, s)
            if (NODE(s)->kind == OPC_NODE_DECLARE &&
                !strcmp(b->tree->variable[NODE(s)->value].name, name) &&
                (!i || b->tree->variable[NODE(s)->value].type.pointer))
                return opc_use_variable(b, (int)NODE(s)->value);
    return 0;
}

opc_ref opc_number(opc_builder *b, const char *name, int64_t value)
{
    opc_ref found = opc_find_variable(b, name);
    return found ? found : opc_value_argument(b, name, TYPE(INT), &(opc_cell){(opc_cell)value});
}

opc_ref opc_size(opc_builder *b, int64_t value, const char *name, ...)
{
    char text[sizeof b->tree->variable->name];
    va_list args;
    va_start(args, name);
    vsnprintf(text, sizeof text, name, args);
    va_end(args);
    bool is_full = opc_child(b->tree, b->function->parameters, MOST_SIZES);
    return value == 0 || value == 1 || is_full ? INT(value) : opc_number(b, text, value);
}

opc_ref opc_append(opc_builder *b, opc_ref statement)
{
    opc_cursor *cursor = &b->cursor[b->depth - 1];
    opc_ref copy = opc_tree_add(b->tree, (opc_node){0}, 0, NULL);
    if (b->tree->overflowed)
        return copy;
    opc_ref *link = cursor->last ? &NODE(cursor->last)->next : &NODE(cursor->block)->child;
    *NODE(copy) = *NODE(statement);
    NODE(copy)->together = cursor->together;
    NODE(copy)->next = *link;
    return *link = cursor->last = copy;
}

void opc_prepend(opc_builder *b, opc_ref statement)
{
    opc_begin_at(b, (opc_cursor){.block = b->function->body});
    opc_ref first = opc_append(b, statement);
    opc_end(b);
    for (opc_cursor *cursor = b->cursor; cursor < b->cursor + b->depth; cursor++)
        if (cursor->block == b->function->body && !cursor->last)
            cursor->last = first;
}

opc_ref opc_statement(opc_builder *b, opc_node_kind kind, int64_t value, opc_ref child)
{
    return opc_make(b, kind, TYPE(VOID), value, child);
}

static opc_ref compound(opc_builder *b, opc_node_kind kind, int count, const opc_ref *children)
{
    return opc_tree_add(b->tree, (opc_node){kind, .type = TYPE(VOID)}, count, children);
}

opc_ref opc_assignment(opc_builder *b, opc_ref place, opc_ref value)
{
    return compound(b, OPC_NODE_ASSIGN, 2, (opc_ref[]){place, value});
}

void opc_barrier(opc_builder *b, int fences)
{
    opc_node barrier = {OPC_NODE_OPERATION, OPC_FN_BARRIER, .type = TYPE(VOID), .value = fences};
    PUT(EFFECT, 0, opc_tree_add(b->tree, barrier, 0, NULL));
}

void opc_begin_at(opc_builder *b, opc_cursor cursor)
{
    b->cursor[next_place(b, &b->depth, OPC_MAX_DEPTH)] = cursor;
}

void opc_end(opc_builder *b)
{
    b->depth -= b->depth > 0;
}

/* Puts a statement, and moves into its child number `body`. */
static opc_ref begin(opc_builder *b, opc_ref statement, int body, bool uniform)
{
    statement = opc_append(b, statement);
    opc_begin_at(b, (opc_cursor){opc_child(b->tree, statement, body),
                                 .together = uniform && NODE(statement)->together});
    return statement;
}

static opc_ref block_of(opc_builder *b, opc_ref statement)
{
    return opc_statement(b, OPC_NODE_BLOCK, 0, statement);
}

opc_ref opc_begin_if(opc_builder *b, opc_ref condition, bool uniform)
{
    opc_ref empty = block_of(b, 0);
    return begin(b, compound(b, OPC_NODE_IF, 3, (opc_ref[]){condition, empty, empty}), 1, uniform);
}

void opc_begin_else(opc_builder *b, opc_ref statement)
{
    opc_begin_at(b, (opc_cursor){.block = opc_child(b->tree, statement, 2)});
}

void opc_begin_switch(opc_builder *b, opc_ref selector)
{
    begin(b, compound(b, OPC_NODE_SWITCH, 2, (opc_ref[]){selector, block_of(b, 0)}), 1, false);
}

void opc_begin_do(opc_builder *b, opc_ref condition)
{
    begin(b, compound(b, OPC_NODE_DO, 2, (opc_ref[]){block_of(b, 0), condition}), 0, false);
}

opc_ref opc_begin_loop(opc_builder *b, opc_ref counter, opc_ref first, opc_ref condition,
                       opc_ref next, bool uniform)
{
    const opc_ref parts[] = {
        block_of(b, counter ? opc_statement(b, OPC_NODE_DECLARE, NODE(counter)->value, first) : 0),
        condition, block_of(b, next ? opc_assignment(b, counter, next) : 0), block_of(b, 0)};
    return begin(b, compound(b, OPC_NODE_FOR, OPC_COUNT(parts), parts), 3, uniform);
}

opc_ref opc_begin_count(opc_builder *b, const char *name, opc_ref first, opc_ref limit,
                        opc_ref step, bool uniform)
{
    opc_ref k = NEW_INT(name);
    opc_with_role(b, OPC_ROLE_COUNTED,
                  opc_begin_loop(b, k, first, OP(LT, k, limit), OP(ADD, k, step), uniform));
    return k;
}

void opc_jump_if(opc_builder *b, opc_ref condition, opc_node_kind jump, int label)
{
    opc_begin_if(b, condition, false);
    opc_append(b, opc_statement(b, jump, label, 0));
    opc_end(b);
}
