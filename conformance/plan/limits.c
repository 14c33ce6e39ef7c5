#include "conformance/plan/limits.h"

const char *opc_lacking(const opc_limits *limits, unsigned needs)
{
    static const char *const words[] = {
        "64-bit integers",
        "cl_khr_fp16 with Inf, NaN and rounding to nearest",
        "images",
        "sub-groups",
        "cl_khr_subgroup_shuffle",
        "cl_khr_integer_dot_product",
        "non-uniform work-groups",
        "work-group functions",
        "out-of-order queues",
        "OpenCL C 2.0",
        "OpenCL C 3.0",
        "Intel's sub-groups of 8 and 16",
    };
    unsigned lacked = needs & ~limits->capabilities;
    return lacked ? words[__builtin_ctz(lacked)] : NULL;
}

const char *opc_sub_groups_of(const opc_limits *limits, int size)
{
    if (limits->intel_sub_groups & (unsigned)size)
        return "intel";
    return limits->capabilities & OPC_HAS_SHUFFLES ? "khronos" : "local memory";
}
