/* The evaluator's launches: buffers, arguments and work-groups. */
#include <stdarg.h>
#include <stdlib.h>

#include "conformance/plan/guards.h"
#include "ocl/generator/evaluator/machine.h"

#define STACK_CELLS 2048     /* for each work-item */
#define BUFFER_ALIGNMENT 128 /* the least that OpenCL allows */
#define MOST_ITEMS 65535

enum { REFUSED = 1, NO_MEMORY };

void opc_refuse_kernel(opc_evaluator *e, opc_refusal refusal, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(e->evaluation->reason, sizeof e->evaluation->reason, format, args);
    va_end(args);
    e->evaluation->refusal = refusal;
    longjmp(e->stop, REFUSED);
}

void *opc_evaluator_alloc(opc_evaluator *e, size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        longjmp(e->stop, NO_MEMORY);
    return memory;
}

opc_cell *opc_push(opc_evaluator *e, size_t cells)
{
    if (e->used + cells > e->room)
        opc_refuse_kernel(e, OPC_ENDLESS, "the kernel is nested too deeply");
    e->used += cells;
    return e->stack + e->used - cells;
}

opc_items opc_new_items(opc_evaluator *e, int room)
{
    return (opc_items){0, (uint16_t *)opc_push(e, (size_t)room / 4 + 1)};
}

static void make_buffers(opc_evaluator *e, const opc_inputs *inputs, const opc_result *reference)
{
    for (int i = 0; i < e->plan->buffer_count; i++) {
        const opc_buffer *buffer = &e->plan->buffer[i];
        opc_object *object = &e->object[i];
        opc_object_make(
            e, object,
            (opc_object){
                .name = buffer->name, OPC_GLOBAL, opc_buffer_bytes(buffer), BUFFER_ALIGNMENT},
            buffer->access != OPC_READ);
        if (opc_buffer_initial(e->plan, buffer, 0, inputs, reference, object->bytes) != OPC_OK)
            longjmp(e->stop, NO_MEMORY);
        if (buffer->access == OPC_WRITTEN && e->plan->c->prior >= 0)
            opc_object_fill(object, object->bytes);
    }
}

static void make_variable(opc_evaluator *e, int variable)
{
    const opc_variable *v = &e->tree->variable[variable];
    opc_object *object = opc_variable_object(e, variable);
    size_t size = opc_ctype_size(e->tree, v->type);
    opc_object_make(e, object,
                    (opc_object){.name = v->name,
                                 v->space,
                                 size * (size_t)opc_max(v->length, 1),
                                 opc_ctype_alignment(e->tree, v->type)},
                    v->space != OPC_CONSTANT);
    uint8_t *bytes = object->bytes;
    OPC_EACH_CHILD (e->tree, v->table, entry) {
        opc_cell_store(v->type.scalar, bytes, (opc_cell)e->tree->node[entry].value);
        bytes += size;
    }
}

/* Makes the variables in memory that a statement, or a helper that it calls, mentions. */
static void make_variables(opc_evaluator *e, opc_ref ref)
{
    const opc_node *n = &e->tree->node[ref];
    if ((n->kind == OPC_NODE_VARIABLE || n->kind == OPC_NODE_DECLARE) && e->in_memory[n->value] &&
        !opc_variable_object(e, n->value)->bytes)
        make_variable(e, (int)n->value);
    if (n->kind == OPC_NODE_CALL) {
        make_variables(e, e->tree->function[n->value].parameters);
        make_variables(e, e->tree->function[n->value].body);
    }
    OPC_EACH_CHILD (e->tree, ref, child)
        make_variables(e, child);
}

static void end_launch(opc_evaluator *e)
{
    for (int i = 0; i < e->tree->variable_count; i++) {
        opc_object_release(opc_variable_object(e, i));
        free(e->registers[i].cell);
        free(e->registers[i].is_set);
        e->registers[i] = (opc_register){0};
    }
    free(e->stack);
    free(e->jump);
    e->stack = NULL;
    e->jump = NULL;
}

/* A buffer's data starts somewhere in its allocation, so a kernel that drops the start strays. */
static void pass_argument(opc_evaluator *e, int variable, opc_items items)
{
    const opc_variable *v = &e->tree->variable[variable];
    const opc_argument *a = &e->tree->argument[v->argument];
    int cells = opc_cells_of(e->tree, v->type), start = 4608 * (1 + a->buffer);
    opc_cell *value = opc_push(e, (size_t)cells * (size_t)items.count);
    opc_object *object = opc_variable_object(e, variable);
    switch (a->kind) {
    case OPC_ARG_MEMORY: *value = opc_pointer(a->buffer, -start); break;
    case OPC_ARG_START: *value = (opc_cell)start; break;
    case OPC_ARG_SUB_BUFFER: *value = opc_pointer(a->buffer, 0); break;
    case OPC_ARG_LOCAL:
        if (!object->bytes)
            opc_object_make(
                e, object,
                (opc_object){
                    .name = v->name, OPC_LOCAL, a->bytes, opc_ctype_alignment(e->tree, v->type)},
                true);
        *value = opc_pointer(OPC_MAX_BUFFERS + variable, 0);
        break;
    case OPC_ARG_VALUE: opc_cells_from_bytes(e->tree, v->type, a->value, value); break;
    default: *value = (opc_cell)v->argument;
    }
    for (int i = cells; i < cells * items.count; i++)
        value[i] = value[i - cells];
    opc_declare_variable(e, variable, items, value);
}

/* Where the driver chooses the local size, the evaluator chooses 1. */
static size_t local_size(const opc_function *kernel, int axis)
{
    return axis < kernel->dimensions && kernel->local[axis] ? kernel->local[axis] : 1;
}

static size_t global_size(const opc_function *kernel, int axis)
{
    return axis < kernel->dimensions ? kernel->global[axis] : 1;
}

static void run_group(opc_evaluator *e, size_t number)
{
    e->items = 1;
    for (int axis = 0; axis < 3; axis++) {
        size_t full = local_size(e->kernel, axis);
        e->group[axis] = number % e->groups[axis];
        number /= e->groups[axis];
        e->size[axis] = (size_t)opc_min(
            (int64_t)full, (int64_t)(global_size(e->kernel, axis) - e->group[axis] * full));
        e->items *= (int)e->size[axis];
    }
    e->group_time = e->fence_time[OPC_LOCAL] = e->fence_time[OPC_GLOBAL] = ++e->clock;
    for (int i = 0; i < e->tree->variable_count; i++) {
        opc_object *object = opc_variable_object(e, i);
        if (object->space == OPC_LOCAL)
            memset(object->type, 0, object->size);
    }
    e->used = 0;
    opc_items items = opc_new_items(e, e->items);
    for (; items.count < e->items; items.count++) {
        items.item[items.count] = (uint16_t)items.count;
        e->jump[items.count] = 0;
    }
    size_t used = e->used;
    OPC_EACH_CHILD (e->tree, e->kernel->parameters, parameter) {
        pass_argument(e, (int)e->tree->node[parameter].value, items);
        e->used = used;
    }
    opc_execute(e, e->kernel->body, items);
}

static void launch(opc_evaluator *e, const opc_function *kernel)
{
    size_t groups = 1, items = 1;
    for (int axis = 0; axis < 3; axis++) {
        size_t local = local_size(kernel, axis);
        groups *= e->groups[axis] = (global_size(kernel, axis) + local - 1) / local;
        items *= local;
    }
    if (!groups || items > MOST_ITEMS)
        opc_refuse_kernel(e, OPC_MALFORMED, "%s has an empty range, or work-groups too large",
                          kernel->name);
    e->kernel = kernel;
    e->most_items = (int)items;
    e->sub_group_size = kernel->sub_group_size ? kernel->sub_group_size : e->machine.sub_group_size;
    e->launch_time = ++e->clock;
    e->room = STACK_CELLS * items;
    if (!(e->stack = malloc(e->room * sizeof *e->stack)))
        longjmp(e->stop, NO_MEMORY);
    e->jump = opc_evaluator_alloc(e, items, sizeof *e->jump);
    make_variables(e, kernel->parameters);
    make_variables(e, kernel->body);
    for (size_t i = 0; i < groups; i++)
        run_group(e, e->machine.backwards ? groups - 1 - i : i);
    end_launch(e);
}

static opc_status run(opc_evaluator *e, const opc_inputs *inputs, const opc_result *reference)
{
    switch (setjmp(e->stop)) {
    case REFUSED: return OPC_OK;
    case NO_MEMORY: return opc_no_memory();
    default: break;
    }
    make_buffers(e, inputs, reference);
    const char *fault = opc_malformation(e->tree, e->in_memory);
    if (fault)
        opc_refuse_kernel(e, OPC_MALFORMED, "%s", fault);
    for (int i = 0; i < e->tree->function_count; i++)
        if (e->tree->function[i].dimensions && e->tree->function[i].body)
            launch(e, &e->tree->function[i]);
    return OPC_OK;
}

opc_status opc_evaluate(const opc_tree *tree, const opc_plan *plan, const opc_inputs *inputs,
                        const opc_result *reference, opc_machine machine,
                        opc_evaluation *evaluation)
{
    OPC_DEFAULT_FLOATS;
    *evaluation = (opc_evaluation){.exact = true};
    opc_evaluator *e = calloc(1, sizeof *e);
    if (!e)
        return opc_no_memory();
    machine.sub_group_size = machine.sub_group_size ? machine.sub_group_size : 8;
    machine.steps = machine.steps ? machine.steps : INT64_C(1) << 32;
    e->tree = tree;
    e->plan = plan;
    e->machine = machine;
    e->evaluation = evaluation;
    opc_status status = run(e, inputs, reference);
    if (status == OPC_OK) {
        evaluation->output = e->object[OPC_BUFFER_DST].bytes;
        e->object[OPC_BUFFER_DST].bytes = NULL;
    }
    end_launch(e);
    for (int i = 0; i < plan->buffer_count; i++)
        opc_object_release(&e->object[i]);
    free(e);
    return status;
}
