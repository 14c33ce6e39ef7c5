/*
 * A launch plan: the sources, constants, buffers and ranges of one task, as plain data. A variant
 * writes it without calling OpenCL; running, timing and the reproducer all read it.
 */
#ifndef OPC_PLAN_H
#define OPC_PLAN_H

#include "ocl/variant.h"
#include "ref/core/layout.h"
#include "ref/core/reference.h"

#define OPC_GUARD 1024 /* bytes of poison on each side of a buffer */
#define OPC_MAX_BUFFERS 20
#define OPC_MAX_STAGES 2
#define OPC_MAX_LAUNCHES 4
#define OPC_TENSOR_FIELDS (2 * OPC_MAX_RANK + 3)

/* What a plan may ask of a device. */
typedef struct {
    bool gpu;
    int version; /* of OpenCL: 12 for 1.2 */
    int compute_units;
    uint64_t memory, largest_buffer, local_memory; /* bytes */
    size_t largest_group, largest_range[3];        /* work-items */
    bool has_long, has_half, half_denormals;
    unsigned intel_sub_groups; /* the sizes, of 8, 16 and 32, that cl_intel_subgroups has, or'ed */
    bool khronos_shuffles;
} opc_limits;

/* Where sub-groups of this size come from: "intel", "khronos" or "local memory". */
const char *opc_sub_groups_of(const opc_limits *limits, int size);

typedef enum { OPC_READ, OPC_WRITTEN, OPC_SCRATCH } opc_access;

enum { OPC_BUFFER_DST }; /* the first buffer of every plan */

typedef struct opc_buffer opc_buffer;

/* Writes every byte of a buffer that kernels read. */
typedef void opc_buffer_fill(const opc_plan *plan, const opc_buffer *buffer,
                             const opc_inputs *inputs, void *data);

struct opc_buffer {
    const char *name;
    opc_type type;
    int64_t elements; /* 0 for one that this case does not use */
    opc_buffer_fill *fill;
    int64_t detail; /* for `fill` */
    opc_access access;
};

static inline size_t opc_buffer_bytes(const opc_buffer *buffer)
{
    return (size_t)buffer->elements * opc_size_of(buffer->type);
}

typedef enum { OPC_FLAVOUR, OPC_SCALAR, OPC_ARRAY, OPC_NAMES } opc_constant_kind;

typedef struct {
    const char *name;
    opc_constant_kind kind;
    int64_t value;            /* of a flavour */
    int first, count;         /* of an argument, in the table */
    const char *const *names; /* numbered from 0 */
} opc_constant;

typedef struct {
    const char *kernel;
    int dimensions;
    size_t global[3], local[3];
} opc_launch;

/* One program, and its launches. Each takes the same buffers of the plan. */
typedef struct {
    int source_count, constant_count, table_count, buffer_count, launch_count;
    const char *source[12];
    opc_constant constant[96];
    int64_t table[640];
    int buffer[OPC_MAX_BUFFERS];
    opc_launch launch[OPC_MAX_LAUNCHES];
    bool wide;            /* index_t has 64 bits */
    const char *standard; /* a -cl-std option, or "" */
} opc_stage;

struct opc_plan {
    const opc_case *c;
    const opc_variant *variant;
    opc_build build;
    const opc_limits *limits;

    int stage_count, buffer_count;
    opc_stage stage[OPC_MAX_STAGES];
    opc_buffer buffer[OPC_MAX_BUFFERS];
    const char *sub_groups; /* where they come from, or NULL */
    char skip[200];         /* why the device cannot run it, or "" */
};

/*
 * A variant's stage starts with the headers in ocl/kernels/ up to output.cl, the buffers of
 * COMMON_BUFFERS, the tensor DST, TYPE, DST_TYPE, INTEGER_RESULT and the post-ops.
 *
 * Transcendental post-ops are slow to compile, and would double every variant's generic programs.
 * So in a small generic case that has them, the variant sees a case with no post-ops and an output
 * of f32 or s32, and a second stage, convert's direct kernel, finishes the work.
 */
void opc_plan_make(opc_plan *plan, const opc_case *c, const opc_variant *variant, opc_build build,
                   const opc_limits *limits);

/* The rest is for variants. Every string must outlive the plan. */

/* Appends a kernel file, by its base name. */
void opc_plan_source(opc_plan *plan, const char *name);

/* A constant in every build. Each new value costs a generic build, so there must be few. */
void opc_plan_flavour(opc_plan *plan, const char *name, int64_t value);

/* Numbers the names, which end in NULL: PREFIX_NAME in the kernel. */
void opc_plan_names(opc_plan *plan, const char *prefix, const char *const *names);

/* An argument. Cases that share a program must give the same ones in the same order. */
void opc_plan_arg(opc_plan *plan, const char *name, int64_t value);

/* NAME(i) in the kernel. Returns its `count` zeros to fill in; the count is the same for all cases.
 */
int64_t *opc_plan_array(opc_plan *plan, const char *name, int count);

/* An array for the tensor macros of base.cl. */
void opc_plan_tensor(opc_plan *plan, const char *name, const opc_tensor *tensor);
void opc_tensor_fields(const opc_tensor *tensor, int64_t fields[OPC_TENSOR_FIELDS]);

/* Says that an index may grow this large. Buffers, ranges and scalar arguments are counted already.
 */
void opc_plan_reach(opc_plan *plan, double index);

/* Each kernel takes every buffer, in the order in which they are added. */
void opc_plan_buffer(opc_plan *plan, opc_buffer buffer);

/* An input of the case in its own layout; -1 adds an unused buffer. */
void opc_plan_input(opc_plan *plan, int input);

/* Launches convert's direct kernel on the buffer that was added last, which holds this tensor. */
void opc_plan_copy(opc_plan *plan, const opc_tensor *tensor);

/* Adds sub_group.cl, for sub-groups of 8, 16 or 32. */
void opc_plan_sub_groups(opc_plan *plan, int size);

/* Launches run in order. The global range is rounded up to whole work-groups. */
void opc_plan_launch(opc_plan *plan, opc_launch launch);

/* One dimension, for a kernel that works in groups of any size. */
void opc_plan_launch_items(opc_plan *plan, const char *kernel, int64_t items);

/* Skips the task on a device with less local memory. */
void opc_plan_local_memory(opc_plan *plan, size_t bytes);

void opc_plan_skip(opc_plan *plan, const char *format, ...) OPC_PRINTF(2, 3);

/* What a buffer that kernels read holds, if the inputs have it as it is; else NULL. */
const void *opc_buffer_as_given(const opc_plan *plan, const opc_buffer *buffer,
                                const opc_inputs *inputs);

#endif
