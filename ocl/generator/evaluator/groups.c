/* A work-item's place, and what the work-items of a group or sub-group do together. */
#include "ocl/generator/evaluator/machine.h"

static opc_cell place_along(const opc_evaluator *e, opc_operation query, int item, int axis)
{
    const opc_function *k = e->kernel;
    bool used = axis < k->dimensions;
    size_t id = (size_t)item, offset = used ? k->offset[axis] : 0;
    for (int i = 0; i < axis; i++)
        id /= e->size[i];
    id %= e->size[axis];
    switch (query) {
    case OPC_FN_GLOBAL_ID:
        return offset + id + e->group[axis] * (used && k->local[axis] ? k->local[axis] : 1);
    case OPC_FN_LOCAL_ID: return id;
    case OPC_FN_GROUP_ID: return e->group[axis];
    case OPC_FN_GLOBAL_SIZE: return used ? k->global[axis] : 1;
    case OPC_FN_LOCAL_SIZE: return e->size[axis];
    case OPC_FN_NUM_GROUPS: return e->groups[axis];
    default: return offset;
    }
}

static int place_in_sub_groups(const opc_evaluator *e, opc_operation query, int item)
{
    int size = e->sub_group_size;
    switch (query) {
    case OPC_FN_SUB_GROUP_ID: return item / size;
    case OPC_FN_SUB_GROUP_LOCAL_ID: return item % size;
    case OPC_FN_SUB_GROUP_SIZE: return (int)opc_min(size, e->items - item / size * size);
    default: return (int)opc_ceil_div(e->items, size);
    }
}

void opc_ask_place(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                   opc_cell *value)
{
    bool of_group = n->operation == OPC_FN_LOCAL_ID || n->operation == OPC_FN_GROUP_ID ||
                    n->operation == OPC_FN_LOCAL_SIZE || n->operation == OPC_FN_NUM_GROUPS;
    e->evaluation->depends_on_machine |= !n->child || (of_group && !e->kernel->local[0]);
    OPC_EACH_ITEM (items, i) {
        if (n->child && x[0][i] > 2)
            opc_refuse_kernel(e, OPC_OVERFLOW, "%s is asked for a fourth dimension",
                              opc_operations[n->operation].spelling);
        value[i] = n->child ? place_along(e, n->operation, items.item[i], (int)x[0][i])
                            : (opc_cell)place_in_sub_groups(e, n->operation, items.item[i]);
    }
}

static void require_alike(opc_evaluator *e, const opc_node *n, const opc_cell *x, int count)
{
    for (int i = 1; x && i < count; i++)
        if (x[i] != x[0])
            opc_refuse_kernel(e, OPC_DIVERGENT, "work-items give %s different operands",
                              opc_operations[n->operation].spelling);
}

static opc_cell extreme(opc_evaluator *e, const opc_node *n, const opc_cell *x, int count)
{
    bool real = opc_is_real(n->type.scalar);
    bool least = n->operation == OPC_FN_SUB_GROUP_MIN || n->operation == OPC_FN_WORK_GROUP_MIN;
    opc_node step = {.operation = (real ? OPC_FN_FMAX : OPC_FN_MAX) - least, .type = n->type};
    opc_cell found = x[0];
    for (int i = 0; i < count; i++) {
        if (real && isnan(opc_real(x[i])))
            opc_heed(e, n, OPC_UNDEFINED);
        opc_heed(e, n, opc_calculate(&step, n->type.scalar, (opc_cell[3]){found, x[i]}, &found));
    }
    return found;
}

/* For all `count` work-items of one group or sub-group. */
static void combine(opc_evaluator *e, const opc_node *n, const opc_cell *x, const opc_cell *from,
                    int count, opc_cell *value)
{
    opc_operation f = n->operation;
    if (f == OPC_FN_SUB_GROUP_BROADCAST || f == OPC_FN_WORK_GROUP_BROADCAST)
        require_alike(e, n, from, count);
    for (int i = 0; i < count; i++) {
        if (from && from[i] >= (opc_cell)count)
            opc_refuse_kernel(e, OPC_STRAY_ACCESS, "%s names no work-item",
                              opc_operations[f].spelling);
        if (from)
            value[i] = x[from[i]];
        else if (f == OPC_FN_SUB_GROUP_SCAN || f == OPC_FN_WORK_GROUP_SCAN)
            opc_heed(e, n, opc_add_cells(n->type.scalar, x, i + 1, &value[i]));
        else if (i)
            value[i] = value[0];
        else if (f == OPC_FN_SUB_GROUP_ADD || f == OPC_FN_WORK_GROUP_ADD)
            opc_heed(e, n, opc_add_cells(n->type.scalar, x, count, value));
        else
            value[0] = extreme(e, n, x, count);
    }
}

static void copy_together(opc_evaluator *e, const opc_node *n, opc_cell *const x[3])
{
    opc_ctype type = e->tree->node[n->child].type;
    type.pointer = OPC_NO_SPACE;
    size_t size = opc_ctype_size(e->tree, type);
    for (int i = 0; i < 3; i++)
        require_alike(e, n, x[i], e->items);
    for (opc_cell i = 0, element[OPC_MAX_WIDTH]; i < *x[2]; i++) {
        opc_access_memory(e, OPC_READING, OPC_SEVERAL, opc_pointer_add(e, *x[1], i, size), type,
                          true, element);
        opc_access_memory(e, OPC_WRITING, OPC_SEVERAL, opc_pointer_add(e, *x[0], i, size), type,
                          true, element);
    }
}

void opc_act_together(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                      opc_cell *value)
{
    bool whole = opc_operations[n->operation].class == OPC_WORK_GROUP_WIDE;
    int size = whole ? e->items : e->sub_group_size;
    e->evaluation->depends_on_machine |= !whole || !e->kernel->local[0];
    for (int i = 0, count; i < items.count; i += count) {
        int first = items.item[i];
        count = (int)opc_min(size, e->items - first);
        if (first % size || i + count > items.count ||
            items.item[i + count - 1] != first + count - 1)
            opc_refuse_kernel(e, OPC_DIVERGENT, "only some work-items reach %s",
                              opc_operations[n->operation].spelling);
        if (n->operation == OPC_FN_ASYNC_COPY)
            copy_together(e, n, x);
        else if (n->operation != OPC_FN_BARRIER)
            combine(e, n, x[0] + i, x[1] ? x[1] + i : NULL, count, value + i);
    }
    if (n->operation != OPC_FN_BARRIER)
        return;
    e->clock++;
    if (n->value & OPC_LOCAL_FENCE)
        e->fence_time[OPC_LOCAL] = e->clock;
    if (n->value & OPC_GLOBAL_FENCE)
        e->fence_time[OPC_GLOBAL] = e->clock;
}
