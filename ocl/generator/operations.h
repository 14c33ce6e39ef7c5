/* The operators and built-in functions that a tree can hold. */
#ifndef OPC_OPERATIONS_H
#define OPC_OPERATIONS_H

/* What an operation is, which decides how it is typed, printed and evaluated. */
typedef enum {
    OPC_OPERATOR,   /* component by component; a condition is a scalar, and a comparison an int */
    OPC_BUILT_IN,   /* a function of its operands alone */
    OPC_CONVERSION, /* to the node's type */
    OPC_QUERY,      /* of the work-item's place */
    OPC_READS,      /* memory. Those below have effects */
    OPC_WRITES,
    OPC_ATOMIC,
    OPC_SUB_GROUP_WIDE,  /* all of a sub-group must reach it together */
    OPC_WORK_GROUP_WIDE, /* and all of a work-group */
} opc_operation_class;

/* Name, spelling, class, operands, and for an operator its precedence in C. */
#define OPC_OPERATION_LIST(X)                                                     \
    X(NEGATE, "-", OPERATOR, 1, 14)                                               \
    X(NOT, "!", OPERATOR, 1, 14)                                                  \
    X(COMPLEMENT, "~", OPERATOR, 1, 14)                                           \
    X(MUL, "*", OPERATOR, 2, 13)                                                  \
    X(DIV, "/", OPERATOR, 2, 13)                                                  \
    X(REM, "%", OPERATOR, 2, 13)                                                  \
    X(ADD, "+", OPERATOR, 2, 12)                                                  \
    X(SUB, "-", OPERATOR, 2, 12)                                                  \
    X(SHL, "<<", OPERATOR, 2, 11)                                                 \
    X(SHR, ">>", OPERATOR, 2, 11)                                                 \
    X(LT, "<", OPERATOR, 2, 10)                                                   \
    X(LE, "<=", OPERATOR, 2, 10)                                                  \
    X(GT, ">", OPERATOR, 2, 10)                                                   \
    X(GE, ">=", OPERATOR, 2, 10)                                                  \
    X(EQ, "==", OPERATOR, 2, 9)                                                   \
    X(NE, "!=", OPERATOR, 2, 9)                                                   \
    X(AND, "&", OPERATOR, 2, 8)                                                   \
    X(XOR, "^", OPERATOR, 2, 7)                                                   \
    X(OR, "|", OPERATOR, 2, 6)                                                    \
    X(BOTH, "&&", OPERATOR, 2, 5)                                                 \
    X(EITHER, "||", OPERATOR, 2, 4)                                               \
    X(CHOOSE, "?", OPERATOR, 3, 3)                                                \
    X(MIN, "min", BUILT_IN, 2, 0)                                                 \
    X(MAX, "max", BUILT_IN, 2, 0)                                                 \
    X(CLAMP, "clamp", BUILT_IN, 3, 0)                                             \
    X(SELECT, "select", BUILT_IN, 3, 0)                                           \
    X(BITSELECT, "bitselect", BUILT_IN, 3, 0)                                     \
    X(MUL24, "mul24", BUILT_IN, 2, 0)                                             \
    X(MAD24, "mad24", BUILT_IN, 3, 0)                                             \
    X(MUL_HI, "mul_hi", BUILT_IN, 2, 0)                                           \
    X(ROTATE, "rotate", BUILT_IN, 2, 0)                                           \
    X(POPCOUNT, "popcount", BUILT_IN, 1, 0)                                       \
    X(CLZ, "clz", BUILT_IN, 1, 0)                                                 \
    X(ADD_SAT, "add_sat", BUILT_IN, 2, 0)                                         \
    X(SUB_SAT, "sub_sat", BUILT_IN, 2, 0)                                         \
    X(HADD, "hadd", BUILT_IN, 2, 0)                                               \
    X(RHADD, "rhadd", BUILT_IN, 2, 0)                                             \
    X(MAD_HI, "mad_hi", BUILT_IN, 3, 0)                                           \
    X(MAD_SAT, "mad_sat", BUILT_IN, 3, 0)                                         \
    X(ABS_DIFF, "abs_diff", BUILT_IN, 2, 0)                                       \
    X(UPSAMPLE, "upsample", BUILT_IN, 2, 0)                                       \
    X(FMA, "fma", BUILT_IN, 3, 0)                                                 \
    X(MAD, "mad", BUILT_IN, 3, 0)                                                 \
    X(FMIN, "fmin", BUILT_IN, 2, 0)                                               \
    X(FMAX, "fmax", BUILT_IN, 2, 0)                                               \
    X(FMOD, "fmod", BUILT_IN, 2, 0)                                               \
    X(FABS, "fabs", BUILT_IN, 1, 0)                                               \
    X(COPYSIGN, "copysign", BUILT_IN, 2, 0)                                       \
    X(RINT, "rint", BUILT_IN, 1, 0)                                               \
    X(ROUND, "round", BUILT_IN, 1, 0)                                             \
    X(FLOOR, "floor", BUILT_IN, 1, 0)                                             \
    X(MATH, "", BUILT_IN, 0, 0) /* value: an opc_primitive that is not exact */   \
    X(DOT, "dot", BUILT_IN, 2, 0)                                                 \
    X(SHUFFLE, "shuffle", BUILT_IN, 2, 0)                                         \
    X(CAST, "", CONVERSION, 1, 14) /* of a scalar or a pointer */                 \
    X(CONVERT, "convert", CONVERSION, 1, 0)                                       \
    X(SATURATE, "saturate", CONVERSION, 1, 0) /* convert_T_sat_rte */             \
    X(AS, "as", CONVERSION, 1, 0)                                                 \
    X(GLOBAL_ID, "get_global_id", QUERY, 1, 0)                                    \
    X(LOCAL_ID, "get_local_id", QUERY, 1, 0)                                      \
    X(GROUP_ID, "get_group_id", QUERY, 1, 0)                                      \
    X(GLOBAL_SIZE, "get_global_size", QUERY, 1, 0)                                \
    X(LOCAL_SIZE, "get_local_size", QUERY, 1, 0)                                  \
    X(NUM_GROUPS, "get_num_groups", QUERY, 1, 0)                                  \
    X(GLOBAL_OFFSET, "get_global_offset", QUERY, 1, 0)                            \
    X(SUB_GROUP_ID, "get_sub_group_id", QUERY, 0, 0)                              \
    X(SUB_GROUP_LOCAL_ID, "get_sub_group_local_id", QUERY, 0, 0)                  \
    X(SUB_GROUP_SIZE, "get_sub_group_size", QUERY, 0, 0)                          \
    X(NUM_SUB_GROUPS, "get_num_sub_groups", QUERY, 0, 0)                          \
    X(VLOAD, "vload", READS, 2, 0)                                                \
    X(VLOAD_HALF, "vload_half", READS, 2, 0)                                      \
    X(READ_IMAGE, "read_image", READS, 2, 0) /* value: 1 for a border of zeros */ \
    X(VSTORE, "vstore", WRITES, 3, 0)                                             \
    X(VSTORE_HALF, "vstore_half", WRITES, 3, 0) /* to nearest even */             \
    X(MEM_FENCE, "mem_fence", WRITES, 0, 0)     /* value: opc_fence bits */       \
    X(ATOMIC_ADD, "atomic_add", ATOMIC, 2, 0)                                     \
    X(ATOMIC_MIN, "atomic_min", ATOMIC, 2, 0)                                     \
    X(ATOMIC_MAX, "atomic_max", ATOMIC, 2, 0)                                     \
    X(ATOMIC_SUB, "atomic_sub", ATOMIC, 2, 0)                                     \
    X(ATOMIC_OR, "atomic_or", ATOMIC, 2, 0)                                       \
    X(ATOMIC_XCHG, "atomic_xchg", ATOMIC, 2, 0)                                   \
    X(ATOMIC_CMPXCHG, "atomic_cmpxchg", ATOMIC, 3, 0)                             \
    X(SUB_GROUP_ADD, "sub_group_reduce_add", SUB_GROUP_WIDE, 1, 0)                \
    X(SUB_GROUP_MIN, "sub_group_reduce_min", SUB_GROUP_WIDE, 1, 0)                \
    X(SUB_GROUP_MAX, "sub_group_reduce_max", SUB_GROUP_WIDE, 1, 0)                \
    X(SUB_GROUP_SCAN, "sub_group_scan_inclusive_add", SUB_GROUP_WIDE, 1, 0)       \
    X(SUB_GROUP_BROADCAST, "sub_group_broadcast", SUB_GROUP_WIDE, 2, 0)           \
    X(SUB_GROUP_SHUFFLE, "sub_group_shuffle", SUB_GROUP_WIDE, 2, 0)               \
    X(INTEL_SHUFFLE, "intel_sub_group_shuffle", SUB_GROUP_WIDE, 2, 0)             \
    X(WORK_GROUP_ADD, "work_group_reduce_add", WORK_GROUP_WIDE, 1, 0)             \
    X(WORK_GROUP_MIN, "work_group_reduce_min", WORK_GROUP_WIDE, 1, 0)             \
    X(WORK_GROUP_MAX, "work_group_reduce_max", WORK_GROUP_WIDE, 1, 0)             \
    X(WORK_GROUP_SCAN, "work_group_scan_inclusive_add", WORK_GROUP_WIDE, 1, 0)    \
    X(WORK_GROUP_BROADCAST, "work_group_broadcast", WORK_GROUP_WIDE, 2, 0)        \
    X(ASYNC_COPY, "async_work_group_copy", WORK_GROUP_WIDE, 3, 0) /* and waits */ \
    X(BARRIER, "barrier", WORK_GROUP_WIDE, 0, 0)                  /* value: opc_fence bits */

#define OPC_OPERATION_NAME(name, ...) OPC_FN_##name,
typedef enum { OPC_OPERATION_LIST(OPC_OPERATION_NAME) OPC_OPERATIONS } opc_operation;

typedef enum { OPC_LOCAL_FENCE = 1, OPC_GLOBAL_FENCE = 2 } opc_fence;

typedef struct {
    const char *spelling;
    opc_operation_class class;
    int operands, precedence;
} opc_operation_info;

extern const opc_operation_info opc_operations[OPC_OPERATIONS];

#endif
