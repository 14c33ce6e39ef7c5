/* What the suite knows of an op's kernel variants. ocl/ops/ defines them. */
#ifndef OPC_VARIANT_H
#define OPC_VARIANT_H

#include "conformance/plan/plan.h"
#include "ref/core/op.h"

typedef enum {
    OPC_GENERIC,     /* shapes, types, layouts and post-ops arrive as arguments */
    OPC_SPECIALISED, /* they are constants */
    OPC_UNOPTIMISED, /* specialised, with -cl-opt-disable */
    OPC_BINARY,      /* specialised, saved as a binary and loaded again */
    OPC_SPIRV,       /* specialised, and given to the driver as SPIR-V */
    OPC_FAST_MATH,   /* specialised, with -cl-fast-relaxed-math and judged by its limits */
    OPC_BUILDS
} opc_build;

extern const char *const opc_build_names[OPC_BUILDS];

/* The same names, for help and messages. */
#define OPC_BUILD_NAMES "generic, specialised, specialised-opt-disable, binary, spirv or relaxed"

/*
 * Gives one of the plan's programs the build's form, and its options between `first` and `last`,
 * which may be NULL. Skips the plan if the device cannot be held to that build's limits.
 */
opc_status opc_program_set_build(opc_plan *plan, opc_program *program, opc_build build,
                                 const char *first, const char *last);

/* By its name, in any letter case. */
bool opc_build_find(const char *name, opc_build *build);

/* What a device may do to this plan's floats, given the options of its programs. */
opc_model opc_plan_model(const opc_plan *plan, opc_model device);

/* What a variant's tile runs along. */
typedef enum {
    OPC_TILE_BATCH,
    OPC_TILE_CHANNELS, /* of the source; for a convolution, of one group */
    OPC_TILE_FILTERS,  /* of one group */
    OPC_TILE_TAPS,     /* the weights of one filter */
    OPC_TILE_HEIGHT,   /* of the output */
    OPC_TILE_WIDTH,
    OPC_TILE_PIXELS, /* the output's batch times its spatial sizes */
} opc_tile_axis;

typedef struct {
    opc_tile_axis axis;
    int size;
} opc_tile;

#define OPC_MAX_PARAMETERS 4

/* A number that shapes a variant's text, such as a vector's width. */
typedef struct {
    const char *name;
    int values[8]; /* ended by 0 */
    /* Its value where the kernel's line does not give one. */
    int (*choose)(const opc_case *c, opc_build build);
} opc_parameter;

typedef struct opc_planner opc_planner;
struct opc_kernel;
struct opc_plan_options;

typedef struct {
    const char *name;
    const char *cases;                /* which it takes, in words */
    const char *example;              /* a small case that it takes, for the generators to resize */
    bool (*takes)(const opc_case *c); /* the same on every device */
    const opc_tile *tiles;            /* ended by a size of 0 */
    void (*plan)(opc_planner *planner); /* for a case that it takes */
    unsigned needs;                     /* capabilities: only devices that have them offer it */
    const opc_parameter *parameters;    /* NULL, or ended by a row of zeros */

    /*
     * A variant that all ops share has these in place of `plan` and `parameters`. It runs only
     * where a kernel's line asks for it. `provide` finishes a plan that has been begun.
     */
    opc_status (*read_line)(const char *line, const opc_case *c, opc_text *canonical);
    opc_status (*provide)(const struct opc_kernel *kernel, const opc_case *c,
                          const struct opc_plan_options *options, opc_plan *plan);
    /* Optional. Writes the line without what needs more than these capabilities. */
    void (*fit_line)(const char *line, const opc_case *c, unsigned capabilities, opc_text *fitted);
} opc_variant;

/* The variants that all ops share, ended by NULL. */
extern const opc_variant *const opc_shared_variants[];

/* An op's variants, `direct` first, ended by NULL. */
const opc_variant *const *opc_variants_of(const opc_op *op);

/* In any letter case; NULL if the op has none of that name, of its own or shared. */
const opc_variant *opc_variant_find(const opc_op *op, const char *name);

/* For the ops' tables. */
bool opc_takes_all(const opc_case *c);
extern const opc_tile opc_no_tiles[];

#define OPC_OP(name) extern const opc_variant *const opc_##name##_variants[];
#include "ref/core/op_list.h"
#undef OPC_OP

#endif
