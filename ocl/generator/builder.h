/*
 * Writes a tree much as one writes C. An expression is an opc_ref, and may be used any number of
 * times. Statements go where the cursor is. The macros take the builder from a variable `b`.
 */
#ifndef OPC_BUILDER_H
#define OPC_BUILDER_H

#include "ocl/generator/arithmetic.h"
#include "ocl/generator/choices.h"

#define OPC_MAX_DEPTH 24

typedef struct {
    opc_ref block, last; /* the next statement follows `last`, or else starts the block */
    bool together;       /* a whole work-group gets here at once */
} opc_cursor;

/* A work-group is `teams` rows of `lanes` work-items. Those of a row may share one job. */
typedef struct {
    int lanes, teams;
    int lane_axis, team_axis, grid_axis; /* dimensions of the range */
    int sharers;                         /* of a job: `lanes`, or 1 */
    opc_ref lane, first_slot;            /* among the sharers; and of the first one in the group */
    opc_ref is_live;                     /* false where a work-item only keeps its group company */
    opc_shape shape;                     /* of the jobs */
    opc_ref job, at[OPC_MAX_RANK];
} opc_work;

struct opc_builder {
    opc_tree *tree;
    const opc_case *c;
    const opc_limits *limits;
    const opc_choices *choices;
    const char *value; /* of the choice whose rewrite is at work */
    uint64_t stream, position;

    opc_function *function;
    opc_cursor cursor[OPC_MAX_DEPTH];
    int depth, labels;
    bool exact;   /* operations must not round */
    bool inlines; /* opc_let() declares nothing */

    opc_work work;
    int source, result; /* the buffers that stand for the first input and the output */
    opc_ref staged;     /* the first input's copy in local memory, or 0 */
};

#define CHOSEN(name) opc_chosen(b->choices, name)
#define CHOSE(name, value) opc_chose(b->choices, name, value)
#define NODE(ref) (&b->tree->node[ref])
#define TYPE(name) opc_scalar_type(OPC_C_##name)

/* A number below `count`, from the kernel's seed. */
int opc_pick(opc_builder *b, int count);

/* Expressions. An operation has the type of its first operand, unless C says otherwise. */

#define OP(name, ...) opc_operate(b, OPC_FN_##name, (opc_ref[3]){__VA_ARGS__})
#define OP_TO(type, name, ...) opc_operate_to(b, type, OPC_FN_##name, (opc_ref[3]){__VA_ARGS__})
#define INT(value) opc_int_literal(b, value)
#define LIKE(other, value) opc_tree_literal(b->tree, NODE(other)->type, (double)(value))
#define CAST(name, x) OP_TO(TYPE(name), CAST, x)
#define AS(name, x) OP_TO(TYPE(name), AS, x)
#define AT(pointer, index) opc_element_at(b, pointer, index)
#define QUERY(name, axis) CAST(INT, OP_TO(TYPE(SIZE), name, INT(axis)))
#define SUB_GROUP_QUERY(name) CAST(INT, OP_TO(TYPE(UINT), name, 0))

opc_ref opc_operate(opc_builder *b, opc_operation operation, const opc_ref x[3]);
opc_ref opc_operate_to(opc_builder *b, opc_ctype type, opc_operation operation, const opc_ref x[3]);
opc_ref opc_make(opc_builder *b, opc_node_kind kind, opc_ctype type, int64_t value, opc_ref child);
opc_ref opc_with_role(opc_builder *b, opc_node_role role, opc_ref node);
opc_ref opc_element_at(opc_builder *b, opc_ref pointer, opc_ref index);
opc_ref opc_address(opc_builder *b, opc_ref place, opc_space space);
opc_ref opc_member_of(opc_builder *b, opc_ref structure, int member);
opc_ref opc_components(opc_builder *b, opc_ref vector, int first, int count, int step);
opc_ref opc_vector(opc_builder *b, int width, const opc_ref *components);
opc_ref opc_splat(opc_builder *b, int width, opc_ref x);
opc_ref opc_convert(opc_builder *b, opc_scalar to, opc_ref x); /* a scalar or a vector */
opc_ref opc_point_as(opc_builder *b, opc_ctype element, opc_ref pointer);
opc_ref opc_use_variable(opc_builder *b, int variable);

/* How much an int expression grows when the variable grows by 1; or 0 if that is not constant. */
opc_ref opc_slope(opc_builder *b, opc_ref expression, int variable);

static inline opc_ctype opc_vector_type(opc_scalar scalar, int width)
{
    return (opc_ctype){scalar, (uint8_t)width, OPC_NO_SPACE};
}

static inline opc_ref opc_int_literal(const opc_builder *b, int64_t value)
{
    return opc_tree_literal(b->tree, TYPE(INT), (double)value);
}

static inline bool opc_is_literal(const opc_builder *b, opc_ref ref, int64_t value)
{
    return NODE(ref)->kind == OPC_NODE_LITERAL && NODE(ref)->value == value;
}

static inline bool opc_is_operation(const opc_builder *b, opc_ref ref, opc_operation operation)
{
    return NODE(ref)->kind == OPC_NODE_OPERATION && NODE(ref)->operation == operation;
}

/* Variables. Each function gives an expression that stands for one. */

opc_ref opc_new_variable(opc_builder *b, const char *name, opc_variable like);
opc_ref opc_declare(opc_builder *b, const char *name, opc_ref value);
opc_ref opc_declare_as(opc_builder *b, opc_node_role role, const char *name, opc_ref value);
opc_ref opc_declare_unset(opc_builder *b, const char *name, opc_ctype type, int length);

/* Names an index that will not change, unless it is simple or has a name already. */
opc_ref opc_let(opc_builder *b, const char *name, opc_ref value);

opc_ref opc_local_array(opc_builder *b, const char *name, opc_ctype type, int length);
opc_ref opc_constant_array(opc_builder *b, const char *name, int length, const opc_ref *literals);
opc_ctype opc_new_struct(opc_builder *b, const opc_struct *structure);

/* Functions and their parameters. */

void opc_begin_function(opc_builder *b, const char *name, opc_ctype result);
opc_ref opc_add_parameter(opc_builder *b, const char *name, opc_variable like);
opc_ref opc_add_argument(opc_builder *b, const char *name, opc_variable like,
                         opc_argument argument);
opc_ref opc_value_argument(opc_builder *b, const char *name, opc_ctype type, const opc_cell *cells);

/* A parameter, or a pointer of the function's outermost block; or 0. */
opc_ref opc_find_variable(opc_builder *b, const char *name);

/* An int that the compiler cannot know. */
opc_ref opc_number(opc_builder *b, const char *name, int64_t value);

/* The same, so that one build serves many cases; but 0 and 1 are literals, so that it is short. */
opc_ref opc_size(opc_builder *b, int64_t value, const char *name, ...) OPC_PRINTF(3, 4);

/* Statements. */

opc_ref opc_append(opc_builder *b, opc_ref statement);
void opc_prepend(opc_builder *b, opc_ref statement); /* in the function */
opc_ref opc_statement(opc_builder *b, opc_node_kind kind, int64_t value, opc_ref child);
opc_ref opc_assignment(opc_builder *b, opc_ref place, opc_ref value);
void opc_barrier(opc_builder *b, int fences);

#define PUT(kind, value, child) opc_append(b, opc_statement(b, OPC_NODE_##kind, value, child))
#define SET(place, value) opc_append(b, opc_assignment(b, place, value))
#define UPDATE(place, name, value) SET(place, OP(name, place, value))

/*
 * Each of these moves the cursor into a body, until opc_end(). It is `uniform` if all work-items of
 * a group take the same way.
 */
opc_ref opc_begin_if(opc_builder *b, opc_ref condition, bool uniform);
void opc_begin_else(opc_builder *b, opc_ref statement); /* after opc_end() */
void opc_begin_switch(opc_builder *b, opc_ref selector);
void opc_begin_do(opc_builder *b, opc_ref condition);

/* `counter` is a new variable or 0. It starts as `first`, and then becomes `next` unless that is 0.
 */
opc_ref opc_begin_loop(opc_builder *b, opc_ref counter, opc_ref first, opc_ref condition,
                       opc_ref next, bool uniform);

/* A loop of OPC_ROLE_COUNTED. Gives its counter. */
opc_ref opc_begin_count(opc_builder *b, const char *name, opc_ref first, opc_ref limit,
                        opc_ref step, bool uniform);
void opc_begin_at(opc_builder *b, opc_cursor cursor);
void opc_end(opc_builder *b);

/* `if (condition)` and a jump. */
void opc_jump_if(opc_builder *b, opc_ref condition, opc_node_kind jump, int label);

#define NEW_INT(name) opc_new_variable(b, name, (opc_variable){.type = TYPE(INT)})

#endif
