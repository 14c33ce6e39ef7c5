/* What a plan may ask of a device. */
#ifndef OPC_LIMITS_H
#define OPC_LIMITS_H

#include "ref/core/base.h"

/* What not every device has. A set of them is their bitwise or. */
typedef enum {
    OPC_HAS_LONG = 1 << 0,
    OPC_HAS_HALF = 1 << 1,
    OPC_HAS_IMAGES = 1 << 2,
    OPC_HAS_SUB_GROUPS = 1 << 3, /* with reduce, scan and broadcast */
    OPC_HAS_SHUFFLES = 1 << 4,   /* Khronos's */
    OPC_HAS_INTEGER_DOT = 1 << 5,
    OPC_HAS_NON_UNIFORM = 1 << 6,     /* work-groups */
    OPC_HAS_GROUP_FUNCTIONS = 1 << 7, /* work_group_reduce_add() and its kin */
    OPC_HAS_OUT_OF_ORDER = 1 << 8,    /* queues */
    OPC_HAS_C_2_0 = 1 << 9,           /* takes -cl-std=CL2.0 */
    OPC_HAS_C_3_0 = 1 << 10,
    OPC_HAS_INTEL_SUB_GROUPS = 1 << 11, /* of 8 and of 16 */
    OPC_HAS_EVERYTHING = (1 << 12) - 1,
} opc_capability;

typedef struct {
    bool gpu;
    int version;       /* of OpenCL: 12 for 1.2 */
    int spirv_version; /* the newest that it takes, written in the same way; 0 for none */
    int address_bits;
    int compute_units;
    uint64_t memory, largest_buffer, local_memory; /* bytes */
    size_t alignment;                              /* bytes, of a sub-buffer's origin */
    size_t largest_group, largest_range[3];        /* work-items */
    size_t largest_image[2], largest_image_buffer; /* pixels */
    int constant_arguments;   /* each `constant` variable of a program counts as one */
    uint64_t constant_memory; /* bytes */
    bool may_reset;           /* it does not say that it has no watchdog */
    double launch_seconds;    /* that no launch should pass; 0 for no limit */
    unsigned capabilities;
    bool half_denormals;
    unsigned intel_sub_groups; /* the sizes, of 8, 16 and 32, that cl_intel_subgroups has, or'ed */
    bool checks_bounds; /* it reports stray accesses itself, so guards would only hide them */
} opc_limits;

/* The first of these capabilities that the device lacks, in words; NULL if it has them all. */
const char *opc_lacking(const opc_limits *limits, unsigned needs);

/* Where shuffles in sub-groups of this size come from: "intel", "khronos" or "local memory". */
const char *opc_sub_groups_of(const opc_limits *limits, int size);

/* What all plans that run at once may take. The rest is the driver's, and the workers' own. */
static inline double opc_usable_memory(double memory)
{
    return memory * 0.875;
}

/* The bytes of poison on each side of a buffer. A sub-buffer can start after them. */
static inline size_t opc_guard_bytes(const opc_limits *limits)
{
    return limits->alignment > 1024 ? limits->alignment : 1024;
}

#endif
