/*
 * What the evaluator's files share. The work-items of a group run in step: each node is evaluated
 * for all that reach it, before the next. That makes a barrier a test of who is there. Races do not
 * depend on this order, since each byte remembers who has touched it since the last barrier.
 */
#ifndef OPC_MACHINE_H
#define OPC_MACHINE_H

#include <setjmp.h>

#include "ocl/generator/arithmetic.h"
#include "ocl/generator/evaluate.h"

/* Work-items, by their place in the group, in rising order. */
typedef struct {
    int count;
    uint16_t *item;
} opc_items;

#define OPC_EACH_ITEM(items, i) for (int32_t i = 0; (i) < (items).count; (i)++)

typedef enum { OPC_READING, OPC_WRITING, OPC_ATOMICALLY, OPC_TOUCHES } opc_touch;

#define OPC_SEVERAL (-1) /* work-items */

typedef struct {
    uint32_t time;
    int32_t who;
} opc_visit;

/* A buffer, or a variable in memory. A private one has `size` bytes for each work-item. */
typedef struct {
    const char *name;
    opc_space space;
    size_t size, alignment;
    uint8_t *bytes;
    uint8_t *type;                    /* that each byte was written as, or 0; NULL if read-only */
    opc_visit (*visits)[OPC_TOUCHES]; /* for each byte, if work-items share and may write it */
} opc_object;

/* A variable whose address is never taken. */
typedef struct {
    opc_cell *cell;
    bool *is_set;
} opc_register;

typedef struct {
    const opc_tree *tree;
    const opc_plan *plan;
    opc_machine machine;
    opc_evaluation *evaluation;
    jmp_buf stop;

    const opc_function *kernel;
    size_t groups[3], group[3], size[3]; /* `size` is of this group, which may be a partial one */
    int items, most_items, sub_group_size;
    uint32_t clock, launch_time, group_time, fence_time[OPC_CONSTANT + 1];

    opc_cell *stack;
    size_t used, room;
    int64_t *jump;     /* for each work-item: 0, or where it is bound */
    int64_t jumps;     /* how often any has been set */
    opc_cell *results; /* of the function at hand, for each work-item */

    bool in_memory[OPC_MAX_VARIABLES];
    opc_register registers[OPC_MAX_VARIABLES];
    opc_object object[OPC_MAX_BUFFERS + OPC_MAX_VARIABLES];
} opc_evaluator;

/* A pointer is an object's number and a signed offset in bytes. */
static inline opc_cell opc_pointer(int object, int64_t offset)
{
    return (opc_cell)object << 32 | (uint32_t)offset;
}

static inline opc_object *opc_variable_object(opc_evaluator *e, int64_t variable)
{
    return &e->object[OPC_MAX_BUFFERS + variable];
}

/* well_formed.c: NULL, or why a compiler would refuse the tree. Fills in `in_memory`. */
const char *opc_malformation(const opc_tree *tree, bool in_memory[OPC_MAX_VARIABLES]);

/* evaluate.c */
_Noreturn void opc_refuse_kernel(opc_evaluator *e, opc_refusal refusal, const char *format, ...)
    OPC_PRINTF(3, 4);
void *opc_evaluator_alloc(opc_evaluator *e, size_t count, size_t size); /* zeroed, to be freed */
opc_cell *opc_push(opc_evaluator *e, size_t cells); /* lasts until `used` is lowered */
opc_items opc_new_items(opc_evaluator *e, int room);

/* statements.c. A value has opc_cells_of() its type for each of `items` in turn. */
void opc_execute(opc_evaluator *e, opc_ref statement, opc_items items);
void opc_call(opc_evaluator *e, const opc_node *call, opc_items items, opc_cell *value);
void opc_declare_variable(opc_evaluator *e, int variable, opc_items items, const opc_cell *value);

/* expressions.c */
opc_cell *opc_value_of(opc_evaluator *e, opc_ref expression, opc_items items);
void opc_assign_place(opc_evaluator *e, opc_ref place, opc_items items, const opc_cell *value);
void opc_heed(opc_evaluator *e, const opc_node *n, opc_definedness outcome);

/* groups.c: queries, and what work-items do together. */
void opc_ask_place(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                   opc_cell *value);
void opc_act_together(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                      opc_cell *value);

/* memory.c */
void opc_object_make(opc_evaluator *e, opc_object *object, opc_object like, bool writable);
void opc_object_release(opc_object *object);
void opc_object_fill(opc_object *object, const void *bytes); /* as the host does */
opc_cell opc_pointer_add(opc_evaluator *e, opc_cell pointer, opc_cell count, size_t size);

void opc_check_alignment(opc_evaluator *e, opc_cell pointer, size_t alignment);

/* Reads or writes a value. With `whole`, it must be aligned as its type and not as a component. */
void opc_access_memory(opc_evaluator *e, opc_touch touch, int item, opc_cell pointer,
                       opc_ctype type, bool whole, opc_cell *value);

/* The operations of the classes OPC_READS, OPC_WRITES and OPC_ATOMIC. */
void opc_use_memory(opc_evaluator *e, const opc_node *n, opc_items items, opc_cell *const x[3],
                    opc_cell *value);

#endif
