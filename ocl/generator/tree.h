/*
 * A generated program as a typed tree, with its launches. It holds no pointer, so assignment copies
 * it and its bytes can be sent to a worker. Nothing converts implicitly: the operands of an
 * operator have one type, so any expression can be replaced by another of the same type.
 */
#ifndef OPC_TREE_H
#define OPC_TREE_H

#include <stdio.h>

#include "conformance/plan/plan.h"
#include "ocl/generator/operations.h"

#define OPC_MAX_NODES 24576
#define OPC_MAX_VARIABLES 1024
#define OPC_MAX_FUNCTIONS 24
#define OPC_MAX_STRUCTS 12
#define OPC_MAX_MEMBERS 16
#define OPC_MAX_WIDTH 16
#define OPC_MAX_EXTRA_BUFFERS 3

/* Each signed integer type is followed by its unsigned one. */
typedef enum {
    OPC_C_VOID,
    OPC_C_CHAR,
    OPC_C_UCHAR,
    OPC_C_SHORT,
    OPC_C_USHORT,
    OPC_C_INT,
    OPC_C_UINT,
    OPC_C_LONG,
    OPC_C_ULONG,
    OPC_C_SIZE, /* size_t, whose width varies: it is only ever cast */
    OPC_C_HALF,
    OPC_C_FLOAT,
    OPC_C_STRUCT,
    OPC_C_IMAGE_1D,
    OPC_C_IMAGE_2D,
    OPC_C_SCALARS
} opc_scalar;

typedef enum { OPC_NO_SPACE, OPC_PRIVATE, OPC_LOCAL, OPC_GLOBAL, OPC_CONSTANT } opc_space;

extern const char *const opc_scalar_names[OPC_C_SCALARS], *const opc_space_names[OPC_CONSTANT + 1];

/* A type of OpenCL C. */
typedef struct {
    uint8_t scalar;  /* an opc_scalar */
    uint8_t width;   /* 1, or a vector's; for OPC_C_STRUCT, the struct's number */
    uint8_t pointer; /* OPC_NO_SPACE, or it is a pointer to the above in this opc_space */
} opc_ctype;

typedef int opc_ref; /* a node's number; 0 is no node */

/* The comments list a node's children, and what its `value` is. */
typedef enum {
    OPC_NODE_LITERAL,   /* value: an integer, or the bits of an f32 (also for a half) */
    OPC_NODE_VARIABLE,  /* value: its number. An array gives a pointer to its first element */
    OPC_NODE_INDEX,     /* pointer, index: p[i] */
    OPC_NODE_MEMBER,    /* a struct; value: the member's number */
    OPC_NODE_SWIZZLE,   /* a vector; value: four bits for each component, the first lowest */
    OPC_NODE_ADDRESS,   /* a variable, an element or a member */
    OPC_NODE_VECTOR,    /* its components, which are scalars */
    OPC_NODE_OPERATION, /* the operands of `operation` */
    OPC_NODE_CALL,      /* the arguments; value: the function's number */

    OPC_NODE_BLOCK,   /* statements. This kind and all below it are statements */
    OPC_NODE_DECLARE, /* perhaps a first value; value: the variable's number */
    OPC_NODE_ASSIGN,  /* where, what */
    OPC_NODE_EFFECT,  /* an expression whose value is dropped */
    OPC_NODE_IF,      /* condition, block, block for `else` */
    /*
     * A block to start with, condition, a block to step with, body. The first two blocks hold at
     * most one simple statement. value: 0, the count of an unroll pragma, or -1 for one without.
     */
    OPC_NODE_FOR,
    OPC_NODE_DO,     /* body, condition; value: as for a `for` */
    OPC_NODE_SWITCH, /* selector, a block with cases among its statements */
    OPC_NODE_CASE,   /* value: the selector's, or OPC_DEFAULT_CASE */
    OPC_NODE_LABEL,  /* value: its number */
    OPC_NODE_GOTO,   /* value: that of a label in a block around it */
    OPC_NODE_BREAK,
    OPC_NODE_CONTINUE,
    OPC_NODE_RETURN, /* perhaps a value */
} opc_node_kind;

#define OPC_DEFAULT_CASE INT64_MIN

/* What a lowering knows of a node. Only rewrites ask. */
typedef enum {
    OPC_ROLE_NONE,
    OPC_ROLE_VALUE,    /* declares an int or a float that the result depends on */
    OPC_ROLE_WHOLE,    /* the same, and it is a whole number below 2^21 in magnitude */
    OPC_ROLE_POSITION, /* the same, and it is an index */
    OPC_ROLE_INDEX,   /* a product or quotient of indices. A quotient's operands are not negative */
    OPC_ROLE_LOAD,    /* reads an element of an input */
    OPC_ROLE_COUNTED, /* for (int k = first; k < limit; k += step), with turns in any order */
} opc_node_role;

typedef struct {
    uint8_t kind;      /* an opc_node_kind */
    uint8_t operation; /* an opc_operation */
    bool exact;        /* the kernel is right only if this operation does not round */
    opc_ctype type;
    uint8_t role;        /* an opc_node_role, for rewrites */
    bool together;       /* for rewrites: a whole work-group reaches this statement at once */
    opc_ref child, next; /* its first child, and its next sibling */
    int64_t value;
} opc_node;

/* An OPC_NODE_DECLARE declares a private one. The printer declares the others where they belong. */
typedef struct {
    char name[16];                           /* need not be unique */
    opc_ctype type;                          /* of an element, if it is an array */
    uint8_t space;                           /* OPC_PRIVATE, OPC_LOCAL or OPC_CONSTANT */
    bool is_volatile, is_const, is_restrict; /* a pointer's first two are about what it points to */
    int length;                              /* 0 unless it is an array */
    opc_ref table; /* in constant memory: an OPC_NODE_VECTOR of `length` literals */
    int argument;  /* a kernel's parameter: its place in the tree's arguments */
} opc_variable;

typedef struct {
    char name[16];
    int count;
    struct {
        char name[16];
        opc_ctype type;
    } member[OPC_MAX_MEMBERS];
} opc_struct;

typedef enum { OPC_INLINE_FREELY, OPC_INLINE_NEVER, OPC_INLINE_ALWAYS } opc_inlining;

/* Kernels are launched once each, in the order of their numbers. No function calls itself. */
typedef struct {
    char name[16];
    opc_ctype result;
    opc_ref parameters; /* a block of declarations */
    opc_ref body;       /* a block, or 0 once the function has been removed */
    opc_inlining inlining;

    int dimensions;                        /* of a kernel's range; 0 for a helper */
    size_t offset[3], global[3], local[3]; /* as in opc_launch */
    bool requires_local_size;              /* says so with reqd_work_group_size */
    int sub_group_size;                    /* for intel_reqd_sub_group_size, or 0 */
} opc_function;

/* Buffer 0 is the output, buffer 1 + i is the case's input i in its layout, and these follow. */
typedef struct {
    char name[16];
    opc_type type;
    int64_t elements;
    bool is_scratch; /* or else kernels only read it, and it holds `contents` */
    uint8_t contents[256];
} opc_extra_buffer;

typedef struct {
    int node_count, variable_count, function_count, struct_count, argument_count, extra_count;
    bool overflowed; /* something did not fit, and the tree is of no use */

    char options[96]; /* for the compiler */
    bool out_of_order;
    int transfer;       /* how the buffers reach the device: 0 copied, 1 mapped, 2 in host memory */
    int input_multiple; /* unless it is 0, zeros pad each input to a multiple of so many elements */

    opc_extra_buffer extra[OPC_MAX_EXTRA_BUFFERS];
    opc_argument argument[3 * OPC_MAX_ARGUMENTS];
    opc_struct structure[OPC_MAX_STRUCTS];
    opc_function function[OPC_MAX_FUNCTIONS];
    opc_variable variable[OPC_MAX_VARIABLES];
    opc_node node[OPC_MAX_NODES]; /* last, so that opc_tree_bytes() of a tree are all of it */
} opc_tree;

/* An empty tree, to be released with free(); or NULL. */
opc_tree *opc_tree_new(void);

static inline size_t opc_tree_bytes(const opc_tree *tree)
{
    return offsetof(opc_tree, node) + (size_t)tree->node_count * sizeof(opc_node);
}

/* Adds a node. Its children are copies of these nodes, which share all below them. */
opc_ref opc_tree_add(opc_tree *tree, opc_node node, int count, const opc_ref *children);
opc_ref opc_tree_literal(opc_tree *tree, opc_ctype type, double value);

/* Child `n` of a node, from 0; or 0 if it has fewer. */
opc_ref opc_child(const opc_tree *tree, opc_ref parent, int n);

#define OPC_EACH_CHILD(tree, parent, name) \
    for (opc_ref name = (tree)->node[parent].child; (name); (name) = (tree)->node[name].next)

/* Puts a copy of one node in the place of another, among that one's siblings. */
void opc_tree_replace(opc_tree *tree, opc_ref place, opc_ref with);

/* A copy that shares nothing. Unless `with` is 0, it stands wherever `variable` stood. */
opc_ref opc_tree_copy(opc_tree *tree, opc_ref node, int variable, opc_ref with);

/* Whether a node or one below it is of this kind and, unless `value` is -1, has this value. */
bool opc_tree_holds(const opc_tree *tree, opc_ref node, opc_node_kind kind, int64_t value);

/* The variable that an assignment to this place changes, or -1 if a pointer leads there. */
int opc_assigned_variable(const opc_tree *tree, opc_ref place);

bool opc_same_expression(const opc_tree *tree, opc_ref a, opc_ref b);

/* Whether evaluating an expression can do more than give a value. */
bool opc_has_effects(const opc_tree *tree, opc_ref expression);

/* The expression, or a simpler one if it is integer arithmetic on literals, x + 0 or the like. */
opc_ref opc_tree_fold(opc_tree *tree, opc_ref expression);

/*
 * Folds, and removes variables that nothing reads, kernels' unused parameters, helpers that nothing
 * calls, unused labels, empty statements and unreachable nodes. No node is shared afterwards. Nodes
 * get new numbers; variables and functions keep theirs.
 */
opc_status opc_tree_tidy(opc_tree *tree);

/* Sizes and places in memory, by the rules of OpenCL C. Not for pointers. */
size_t opc_ctype_size(const opc_tree *tree, opc_ctype type);
size_t opc_ctype_alignment(const opc_tree *tree, opc_ctype type);
size_t opc_member_offset(const opc_tree *tree, int structure, int member);

static inline opc_ctype opc_scalar_type(opc_scalar scalar)
{
    return (opc_ctype){scalar, 1, OPC_NO_SPACE};
}

static inline bool opc_same_ctype(opc_ctype a, opc_ctype b)
{
    return a.scalar == b.scalar && a.width == b.width && a.pointer == b.pointer;
}

static inline bool opc_is_real(opc_scalar scalar)
{
    return scalar == OPC_C_HALF || scalar == OPC_C_FLOAT;
}

static inline bool opc_is_signed(opc_scalar scalar)
{
    return scalar <= OPC_C_LONG && scalar % 2;
}

int opc_scalar_size(opc_scalar scalar);

/* print.c: the program in OpenCL C, with the pragmas and types that it needs and no others. */
void opc_tree_print(FILE *out, const opc_tree *tree);

#endif
