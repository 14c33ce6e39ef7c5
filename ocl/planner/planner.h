/*
 * The provider of the built-in kernels. A variant tells the planner its files, constants, buffers
 * and ranges, and the planner writes the plan.
 *
 * A variant's stage starts with the headers in ocl/kernels/ up to output.cl, the buffers of
 * COMMON_BUFFERS, the tensor DST, TYPE, DST_TYPE, INTEGER_RESULT and the post-ops.
 *
 * Transcendental post-ops are slow to compile, and would double every variant's generic programs.
 * So in a small generic case that has them, the variant sees a case with no post-ops and an output
 * of f32 or s32, and a second stage, the identity op's direct kernel, finishes the work.
 */
#ifndef OPC_PLANNER_H
#define OPC_PLANNER_H

#include <stdio.h>

#include "conformance/plan/kernel.h"

#define OPC_TENSOR_FIELDS (2 * OPC_MAX_RANK + 3)

typedef enum { OPC_DEFINE, OPC_SCALAR, OPC_ARRAY, OPC_NAMES } opc_constant_kind;

typedef struct {
    const char *name;
    opc_constant_kind kind;
    int64_t value;            /* of a define */
    int first, count;         /* of an argument, in the table */
    const char *const *names; /* numbered from 0 */
} opc_constant;

/* One program in the making. Each of its launches takes the same arguments. */
typedef struct {
    int source_count, constant_count, table_count;
    const char *source[12];
    opc_constant constant[96];
    int64_t table[640];
    int table_buffer;
    const opc_limits *limits;
    opc_launch arguments; /* only its arguments are set */
    bool wide;            /* index_t has 64 bits */
    const char *standard; /* a -cl-std option, or "" */
} opc_stage;

struct opc_planner {
    const opc_case *c; /* as this stage sees it */
    const opc_kernel *kernel;
    opc_build build;
    const opc_limits *limits;
    opc_plan *plan;
    opc_stage stage;
    int earlier_result; /* the buffer that stands for input 0 in a second stage, or -1 */
};

/* The whole program: it includes nothing, and needs no -D option. */
void opc_write_program(FILE *out, const opc_stage *stage, opc_build build, const opc_files *files);

/* The rest is for variants. Every string must outlive the plan. */

/* The value of one of the variant's parameters. */
int opc_plan_parameter(const opc_planner *planner, const char *name);

/* Appends a kernel file, by its base name. */
void opc_plan_source(opc_planner *planner, const char *name);

/* A constant in every build. Each new value costs a generic build, so there must be few. */
void opc_plan_define(opc_planner *planner, const char *name, int64_t value);

/* Numbers the names, which end in NULL: PREFIX_NAME in the kernel. */
void opc_plan_names(opc_planner *planner, const char *prefix, const char *const *names);

/* An argument. Cases that share a program must give the same ones in the same order. */
void opc_plan_arg(opc_planner *planner, const char *name, int64_t value);

/* NAME(i) in the kernel. Returns its `count` zeros to fill in; the count is the same for all cases.
 */
int64_t *opc_plan_array(opc_planner *planner, const char *name, int count);

/* An array for the tensor macros of base.cl. */
void opc_plan_tensor(opc_planner *planner, const char *name, const opc_tensor *tensor);
void opc_tensor_fields(const opc_tensor *tensor, int64_t fields[OPC_TENSOR_FIELDS]);

/* Says that an index may grow this large. Buffers, ranges and scalar arguments are counted already.
 */
void opc_plan_reach(opc_planner *planner, double index);

/* Each kernel takes every buffer, in the order in which they are added: see INPUT in base.cl. */
void opc_plan_buffer(opc_planner *planner, opc_buffer buffer);

/* An input of the case in its own layout; -1 adds an unused buffer. */
void opc_plan_input(opc_planner *planner, int input);

/*
 * A buffer that kernels take in another way: as a sub-buffer, as an image, or, for OPC_ARG_START,
 * as its memory and an offset of `how.bytes`.
 */
void opc_plan_buffer_as(opc_planner *planner, opc_buffer buffer, opc_argument how);

/* Adds sub_group.cl, for sub-groups of 8, 16 or 32. */
void opc_plan_sub_groups(opc_planner *planner, int size);

typedef struct {
    const char *kernel;
    int dimensions;
    size_t global[3], local[3];
} opc_nd_range;

/* Launches run in order. The global range is rounded up to whole work-groups. */
void opc_plan_launch(opc_planner *planner, opc_nd_range range);

/* One dimension, for a kernel that works in groups of any size. */
void opc_plan_launch_items(opc_planner *planner, const char *kernel, int64_t items);

/* Skips the plan on a device with less local memory. */
void opc_plan_local_memory(opc_planner *planner, size_t bytes);

#endif
