#include "ocl/reducer/edit.h"

/* For each dimension: one work-group, half of them, work-groups half as long, and one shorter. */
bool opc_shrink_range(opc_tree *t, const opc_spot *s, int which)
{
    opc_function *f = &t->function[s->function];
    int d = which % 3;
    if (s->parent || d >= f->dimensions)
        return false;
    size_t before = f->global[d], local = f->local[d] ? f->local[d] : 1;
    size_t groups = (before + local - 1) / local;
    if (which < 6)
        groups = which < 3 ? 1 : (groups + 1) / 2;
    else if (f->local[d] > 1 && (which < 9 || local <= 4))
        local = f->local[d] = which < 9 ? (local + 1) / 2 : local - 1;
    f->global[d] = (size_t)opc_min((int64_t)before, (int64_t)(groups * local));
    return f->global[d] < before;
}

static bool clear(void *field, size_t bytes)
{
    bool was_set = false;
    for (size_t i = 0; i < bytes; i++)
        was_set |= ((const char *)field)[i] != 0;
    memset(field, 0, bytes);
    return was_set;
}

#define CLEAR(field) clear(&(field), sizeof(field))

static bool drop_kernel(opc_tree *t, opc_function *f)
{
    int kernels = 0;
    for (int i = 0; i < t->function_count; i++)
        kernels += t->function[i].body && t->function[i].dimensions;
    return f->dimensions && kernels > 1 && CLEAR(f->body);
}

static bool drop_dimension(opc_function *f)
{
    int last = f->dimensions - 1;
    if (last < 1 || f->global[last] > 1)
        return false;
    f->offset[last] = 0;
    f->dimensions--;
    return true;
}

/* Without its -cl-std, a program that calls these would not build. */
static bool needs_opencl_2(const opc_tree *t)
{
    for (const opc_node *n = t->node + 1; n < t->node + t->node_count; n++)
        if (n->kind == OPC_NODE_OPERATION &&
            strstr(opc_operations[n->operation].spelling, "_group") &&
            n->operation != OPC_FN_GROUP_ID && n->operation != OPC_FN_NUM_GROUPS &&
            n->operation != OPC_FN_ASYNC_COPY)
            return true;
    for (const opc_function *f = t->function; f < t->function + t->function_count; f++)
        for (int d = 0; d < f->dimensions && f->body; d++)
            if (f->local[d] && f->global[d] % f->local[d])
                return true;
    return false;
}

static bool drop_option(opc_tree *t, const char *start)
{
    char *option = strstr(t->options, start), *end = option ? option + strcspn(option, " ") : NULL;
    if (option)
        memmove(option, end, strlen(end) + 1);
    return option;
}

bool opc_drop_setting(opc_tree *t, const opc_spot *s, int which)
{
    opc_function *f = &t->function[s->function];
    switch (s->parent ? -1 : which) {
    case 0: return drop_kernel(t, f);
    case 1: return CLEAR(f->requires_local_size);
    case 2: return CLEAR(f->sub_group_size);
    case 3: return CLEAR(f->inlining);
    case 4: return CLEAR(f->offset);
    case 5: return drop_dimension(f);
    case 6: return !needs_opencl_2(t) && drop_option(t, "-cl-std");
    case 7: return drop_option(t, "-cl-opt-disable");
    case 8: return CLEAR(t->out_of_order) + CLEAR(t->transfer);
    default: return false;
    }
}
