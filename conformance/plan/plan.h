/*
 * A plan: all that a device needs to run one case, as data. It holds source text, options, buffers,
 * arguments and ranges. A kernel's provider writes it; devices and the reproducer read it.
 */
#ifndef OPC_PLAN_H
#define OPC_PLAN_H

#include "conformance/plan/limits.h"
#include "ref/core/layout.h"
#include "ref/core/reference.h"

#define OPC_MAX_BUFFERS (OPC_MAX_INPUTS + 4)
#define OPC_MAX_PROGRAMS 2
#define OPC_MAX_LAUNCHES 8
#define OPC_MAX_ARGUMENTS 48

typedef struct opc_plan opc_plan;
typedef struct opc_buffer opc_buffer;

typedef enum { OPC_READ, OPC_WRITTEN, OPC_SCRATCH } opc_access;

enum { OPC_BUFFER_DST }; /* the first buffer of every plan */

/* Writes every byte of a buffer that kernels read. A plan stays small, since it holds no tensor. */
typedef void opc_buffer_fill(const opc_plan *plan, const opc_buffer *buffer,
                             const opc_inputs *inputs, void *data);

struct opc_buffer {
    const char *name;
    opc_type type;
    int64_t elements;      /* 0 for one that this case does not use */
    opc_buffer_fill *fill; /* or NULL, if `contents` has the bytes */
    int64_t detail;        /* for `fill` */
    opc_access access;
    void *contents; /* the plan frees it */
};

static inline size_t opc_buffer_bytes(const opc_buffer *buffer)
{
    return (size_t)buffer->elements * opc_size_of(buffer->type);
}

/* What the driver makes the program from. Binaries and SPIR-V come from the source. */
typedef enum { OPC_FROM_SOURCE, OPC_FROM_BINARY, OPC_FROM_SPIRV } opc_program_form;

/* Two programs with the same source, options and form are one program. The plan frees the text. */
typedef struct {
    char *source, *options;
    opc_program_form form;
    size_t length; /* of the source */
    bool reused;   /* by other cases, so a device keeps it; another lasts until the next such one */
} opc_program;

typedef enum {
    OPC_ARG_MEMORY,       /* the allocation that holds `buffer`, guards and perhaps other buffers */
    OPC_ARG_START,        /* the bytes before the buffer's data in it, as an integer of `bytes` */
    OPC_ARG_SUB_BUFFER,   /* the buffer's data alone: a plain pointer, still between guards */
    OPC_ARG_IMAGE_BUFFER, /* a read-only 1D-buffer image, over a copy of the buffer's data */
    OPC_ARG_IMAGE_2D,     /* a read-only image, copied from the buffer's rows of `width` pixels */
    OPC_ARG_LOCAL,        /* `bytes` of local memory */
    OPC_ARG_VALUE,        /* the first `bytes` of `value` */
} opc_argument_kind;

typedef struct {
    opc_argument_kind kind;
    int buffer;
    size_t bytes;
    /* A pixel has 1, 2 or 4 elements of the buffer's type, and integers are not normalised. */
    size_t channels, width;
    uint8_t value[64];
} opc_argument;

typedef struct {
    int program;
    char kernel[64];
    int dimensions;
    size_t offset[3], global[3], local[3]; /* a local size of 0 leaves the choice to the driver */
    /*
     * Its element operations, if a device may run its work-groups in several launches with larger
     * offsets; otherwise 0.
     */
    double divisible_work;
    int argument_count;
    opc_argument argument[OPC_MAX_ARGUMENTS];
} opc_launch;

typedef enum {
    OPC_COPIED, /* or mapped, if the plan is large */
    OPC_MAPPED,
    OPC_HOST_MEMORY, /* CL_MEM_USE_HOST_PTR */
} opc_transfer;

/* Launches run in order. A device that brings its own code gets a plan with only buffers. */
struct opc_plan {
    const opc_case *c;
    const opc_limits *limits;
    int buffer_count, program_count, launch_count;
    opc_transfer transfer;
    bool out_of_order;      /* the queue is, so each launch waits for the event of the one before */
    const char *sub_groups; /* where they come from, or NULL */
    void *answer;           /* the right output, of a kernel that is no op's; the plan frees it */
    int lanes;      /* of the widest vector that a built-in function is called on; 0 for scalars */
    unsigned needs; /* the capabilities that it has required */
    char skip[200]; /* why the device cannot run it, or "" */
    opc_buffer buffer[OPC_MAX_BUFFERS];
    opc_program program[OPC_MAX_PROGRAMS];
    opc_launch launch[OPC_MAX_LAUNCHES];
};

/* Starts a plan with the output's buffer. */
void opc_plan_begin(opc_plan *plan, const opc_case *c, const opc_limits *limits);
void opc_plan_release(opc_plan *plan);

/* Returns the buffer's number. */
int opc_plan_add_buffer(opc_plan *plan, opc_buffer buffer);

/* An input of the case: in its own layout, or dense. */
opc_buffer opc_input_buffer(const opc_case *c, int input, bool dense);

/* Returns a launch with no arguments yet, for the caller to fill in. */
opc_launch *opc_plan_add_launch(opc_plan *plan, int program, const char *kernel);
void opc_launch_add(opc_launch *launch, opc_argument argument);

void opc_plan_skip(opc_plan *plan, const char *format, ...) OPC_PRINTF(2, 3);

/* Skips the plan on a device that lacks one of these capabilities. */
void opc_plan_require(opc_plan *plan, unsigned needs);

/* The bytes that the plan takes on a device: buffers, guards and images. */
double opc_plan_memory(const opc_plan *plan);

/* Skips a finished plan whose buffers, images or work-groups do not fit the device. */
void opc_plan_check_limits(opc_plan *plan);

/* What a buffer that kernels read holds, if those bytes lie somewhere already; else NULL. */
const void *opc_buffer_as_given(const opc_buffer *buffer, const opc_inputs *inputs);

/* The width and height of an image argument, in pixels. */
void opc_image_size(const opc_plan *plan, const opc_argument *image, size_t size[2]);

#endif
