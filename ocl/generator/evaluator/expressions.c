/* The evaluator's expressions. */
#include <assert.h>

#include "ocl/generator/evaluator/machine.h"

void opc_heed(opc_evaluator *e, const opc_node *n, opc_definedness outcome)
{
    const char *spelling =
        n->operation == OPC_FN_CAST ? "a cast" : opc_operations[n->operation].spelling;
    if (outcome == OPC_UNDEFINED)
        opc_refuse_kernel(e, OPC_OVERFLOW, "%s overflows, or has no defined result of type %s",
                          spelling, opc_scalar_names[n->type.scalar]);
    if (outcome == OPC_INEXACT && n->exact)
        opc_refuse_kernel(e, OPC_ROUNDED, "%s must be exact, and is not", spelling);
    e->evaluation->exact &= outcome == OPC_DEFINED;
}

static size_t element_size(const opc_evaluator *e, opc_ctype pointer)
{
    pointer.pointer = OPC_NO_SPACE;
    return opc_ctype_size(e->tree, pointer);
}

static bool is_in_memory(const opc_evaluator *e, opc_ref ref)
{
    const opc_node *n = &e->tree->node[ref];
    if (n->kind == OPC_NODE_MEMBER)
        return is_in_memory(e, n->child);
    return n->kind == OPC_NODE_INDEX || (n->kind == OPC_NODE_VARIABLE && e->in_memory[n->value]);
}

static opc_cell *address_of(opc_evaluator *e, opc_ref place, opc_items items)
{
    const opc_node *n = &e->tree->node[place], *first = &e->tree->node[n->child];
    opc_cell *at = n->kind == OPC_NODE_VARIABLE ? opc_push(e, (size_t)items.count)
                   : n->kind == OPC_NODE_INDEX  ? opc_value_of(e, n->child, items)
                                                : address_of(e, n->child, items);
    if (n->kind == OPC_NODE_VARIABLE) {
        OPC_EACH_ITEM (items, i)
            at[i] = opc_pointer(OPC_MAX_BUFFERS + (int)n->value, 0);
    } else if (n->kind == OPC_NODE_INDEX) {
        const opc_cell *index = opc_value_of(e, first->next, items);
        size_t size = element_size(e, first->type);
        OPC_EACH_ITEM (items, i)
            at[i] = opc_pointer_add(e, at[i], index[i], size);
    } else {
        size_t offset = opc_member_offset(e->tree, first->type.width, (int)n->value);
        OPC_EACH_ITEM (items, i) {
            opc_check_alignment(e, at[i], opc_ctype_alignment(e->tree, first->type));
            at[i] = opc_pointer_add(e, at[i], offset, 1);
        }
    }
    return at;
}

/* Moves a value from or to a place in memory or in a register, or some components of one. */
static void access_place(opc_evaluator *e, opc_touch touch, opc_ref place, opc_items items,
                         opc_cell *value)
{
    const opc_node *n = &e->tree->node[place];
    bool swizzled = n->kind == OPC_NODE_SWIZZLE;
    opc_ref whole = swizzled ? n->child : place;
    int cells = opc_cells_of(e->tree, n->type);
    const opc_cell *at = is_in_memory(e, whole) ? address_of(e, whole, items) : NULL;
    if (at && !swizzled) {
        OPC_EACH_ITEM (items, i)
            opc_access_memory(e, touch, items.item[i], at[i], n->type, true, value + i * cells);
        return;
    }
    const opc_node *base = &e->tree->node[whole];
    opc_register r = at ? (opc_register){0} : e->registers[base->value];
    int pitch = opc_cells_of(e->tree, base->type);
    for (int j = 0; j < cells; j++) {
        int component = swizzled ? (int)((uint64_t)n->value >> 4 * j & 15) : j;
        OPC_EACH_ITEM (items, i) {
            int slot = items.item[i] * pitch + component;
            opc_cell *x = &value[i * cells + j];
            if (at) {
                opc_check_alignment(e, at[i], opc_ctype_alignment(e->tree, base->type));
                opc_access_memory(e, touch, items.item[i],
                                  at[i] + (opc_cell)(component * opc_scalar_size(n->type.scalar)),
                                  opc_scalar_type(n->type.scalar), true, x);
            } else if (touch == OPC_WRITING) {
                r.cell[slot] = *x;
                r.is_set[slot] = true;
            } else if (r.is_set && r.is_set[slot]) {
                *x = r.cell[slot];
            } else {
                opc_refuse_kernel(e, OPC_UNSET, "%s is read before it is set",
                                  e->tree->variable[base->value].name);
            }
        }
    }
}

void opc_assign_place(opc_evaluator *e, opc_ref place, opc_items items, const opc_cell *value)
{
    access_place(e, OPC_WRITING, place, items, (opc_cell *)value);
}

/* Some cells of a value that is in no place. */
static void pick(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *value)
{
    opc_ctype from = e->tree->node[n->child].type;
    const opc_cell *whole = opc_value_of(e, n->child, items);
    int cells = opc_cells_of(e->tree, n->type), pitch = opc_cells_of(e->tree, from), first = 0;
    for (int i = 0; n->kind == OPC_NODE_MEMBER && i < n->value; i++)
        first += opc_cells_of(e->tree, e->tree->structure[from.width].member[i].type);
    OPC_EACH_ITEM (items, i)
        for (int j = 0; j < cells; j++)
            value[i * cells + j] =
                whole[i * pitch + (n->kind == OPC_NODE_MEMBER
                                       ? first + j
                                       : (int)((uint64_t)n->value >> 4 * j & 15))];
}

/* Evaluates an operand only for the work-items whose condition is `wanted`. */
static void branch(opc_evaluator *e, opc_ref operand, opc_items items, const opc_cell *condition,
                   bool wanted, opc_cell *value)
{
    opc_items some = opc_new_items(e, items.count);
    OPC_EACH_ITEM (items, i)
        if (!!condition[i] == wanted)
            some.item[some.count++] = items.item[i];
    if (!some.count)
        return;
    const opc_cell *x = opc_value_of(e, operand, some);
    int cells = opc_cells_of(e->tree, e->tree->node[operand].type);
    OPC_EACH_ITEM (items, i)
        for (int j = 0; !!condition[i] == wanted && j < cells; j++)
            value[i * cells + j] = *x++;
}

static void choose(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *value)
{
    const opc_cell *condition = opc_value_of(e, n->child, items);
    opc_ref second = e->tree->node[n->child].next;
    if (n->operation == OPC_FN_CHOOSE) {
        branch(e, second, items, condition, true, value);
        branch(e, e->tree->node[second].next, items, condition, false, value);
        return;
    }
    memcpy(value, condition, (size_t)items.count * sizeof *value);
    branch(e, second, items, condition, n->operation == OPC_FN_BOTH, value);
    OPC_EACH_ITEM (items, i)
        value[i] = !!value[i];
}

/* Operations that mix a vector's components, for one work-item. */
static void mix(opc_evaluator *e, const opc_node *n, const opc_cell *a, const opc_cell *b,
                opc_cell *value)
{
    opc_ctype from = e->tree->node[n->child].type;
    if (n->operation == OPC_FN_SHUFFLE) {
        for (int j = 0; j < n->type.width; j++)
            value[j] = a[b[j] % from.width];
    } else if (n->operation == OPC_FN_AS) {
        uint8_t bytes[8 * OPC_MAX_WIDTH] = {0};
        for (int j = 0; j < from.width; j++)
            opc_cell_store(from.scalar, bytes + j * opc_scalar_size(from.scalar), a[j]);
        opc_cells_from_bytes(e->tree, n->type, bytes, value);
    } else {
        opc_node product = {.operation = OPC_FN_MUL, .type = n->type};
        opc_cell terms[OPC_MAX_WIDTH];
        for (int j = 0; j < from.width; j++)
            opc_heed(e, n,
                     opc_calculate(&product, n->type.scalar, (opc_cell[3]){a[j], b[j]}, &terms[j]));
        opc_heed(e, n, opc_add_cells(n->type.scalar, terms, from.width, value));
    }
}

/* Most of a kernel is the arithmetic of indices. False if this is not that, or overflows. */
static bool calculate_indices(const opc_node *n, int cells, opc_cell *const x[3], opc_cell *value)
{
    opc_cell outside = 0;
    for (int i = 0; i < cells; i++) {
        switch (n->operation) {
        case OPC_FN_ADD: value[i] = x[0][i] + x[1][i]; break;
        case OPC_FN_MUL: value[i] = x[0][i] * x[1][i]; break;
        case OPC_FN_LT: value[i] = (int64_t)x[0][i] < (int64_t)x[1][i]; break;
        default: return false;
        }
        outside |= value[i] ^ (opc_cell)(int32_t)value[i];
    }
    return !outside;
}

static void calculate(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                      opc_cell *value)
{
    opc_ctype from = e->tree->node[n->child].type;
    int width = n->type.width, cells = items.count * width;
    assert(x[0]);
    if (n->type.pointer) {
        size_t size = element_size(e, n->type);
        OPC_EACH_ITEM (items, i)
            value[i] = !x[1]
                           ? x[0][i]
                           : opc_pointer_add(e, x[0][i],
                                             n->operation == OPC_FN_ADD ? x[1][i] : -x[1][i], size);
    } else if (n->operation == OPC_FN_SHUFFLE || n->operation == OPC_FN_AS ||
               n->operation == OPC_FN_DOT) {
        int other = n->operation == OPC_FN_DOT ? from.width : width;
        OPC_EACH_ITEM (items, i)
            mix(e, n, x[0] + i * from.width, x[1] ? x[1] + i * other : x[0], value + i * width);
    } else if (from.scalar != OPC_C_INT || width > 1 || !x[1] ||
               !calculate_indices(n, cells, x, value)) {
        opc_definedness worst = OPC_DEFINED;
        for (int i = 0; i < cells; i++) {
            const opc_cell operands[3] = {x[0][i], x[1] ? x[1][i] : 0, x[2] ? x[2][i] : 0};
            opc_definedness outcome = opc_calculate(n, from.scalar, operands, &value[i]);
            worst = outcome > worst ? outcome : worst;
        }
        opc_heed(e, n, worst);
    }
}

static void operate(opc_evaluator *e, opc_ref ref, opc_items items, opc_cell *value)
{
    const opc_node *n = &e->tree->node[ref];
    if (n->operation >= OPC_FN_BOTH && n->operation <= OPC_FN_CHOOSE) {
        choose(e, n, items, value);
        return;
    }
    opc_cell *x[3] = {0};
    int count = 0;
    OPC_EACH_CHILD (e->tree, ref, child)
        x[count++] = opc_value_of(e, child, items);
    opc_operation_class class = opc_operations[n->operation].class;
    (class < OPC_QUERY            ? calculate
     : class == OPC_QUERY         ? opc_ask_place
     : class < OPC_SUB_GROUP_WIDE ? opc_use_memory
                                  : opc_act_together)(e, n, items, x, value);
}

static void gather(opc_evaluator *e, opc_ref vector, opc_items items, opc_cell *value)
{
    int width = e->tree->node[vector].type.width;
    OPC_EACH_CHILD (e->tree, vector, child) {
        const opc_cell *x = opc_value_of(e, child, items);
        OPC_EACH_ITEM (items, i)
            value[i * width] = x[i];
        value++;
    }
}

opc_cell *opc_value_of(opc_evaluator *e, opc_ref expression, opc_items items)
{
    const opc_node *n = &e->tree->node[expression];
    if ((e->evaluation->steps += items.count) > e->machine.steps)
        opc_refuse_kernel(e, OPC_ENDLESS, "the kernel takes more than %lld steps",
                          (long long)e->machine.steps);
    if (n->kind == OPC_NODE_ADDRESS)
        return address_of(e, n->child, items);
    if (n->kind == OPC_NODE_VARIABLE && e->tree->variable[n->value].length)
        return address_of(e, expression, items);
    int cells = items.count * opc_cells_of(e->tree, n->type);
    opc_cell *value = opc_push(e, (size_t)cells);
    size_t used = e->used;
    switch (n->kind) {
    case OPC_NODE_LITERAL:
        for (int i = 0; i < cells; i++)
            value[i] = (opc_cell)n->value;
        break;
    case OPC_NODE_MEMBER:
    case OPC_NODE_SWIZZLE:
        if (is_in_memory(e, n->child) || e->tree->node[n->child].kind == OPC_NODE_VARIABLE)
            access_place(e, OPC_READING, expression, items, value);
        else
            pick(e, n, items, value);
        break;
    case OPC_NODE_VECTOR: gather(e, expression, items, value); break;
    case OPC_NODE_OPERATION: operate(e, expression, items, value); break;
    case OPC_NODE_CALL: opc_call(e, n, items, value); break;
    default: access_place(e, OPC_READING, expression, items, value);
    }
    e->used = used;
    return value;
}
