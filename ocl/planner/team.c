#include "ocl/planner/team.h"

int opc_fit_group(const opc_limits *limits, int wanted)
{
    int size = 1;
    while (2 * size <= wanted && 2 * (size_t)size <= limits->largest_group &&
           2 * (size_t)size <= limits->largest_range[0])
        size *= 2;
    return size;
}

int opc_plan_teams(opc_planner *planner, int wanted, bool sub_groups)
{
    const opc_limits *limits = planner->limits;
    bool native = sub_groups && limits->capabilities & OPC_HAS_SUB_GROUPS;
    if (sub_groups)
        planner->plan->sub_groups = !native                    ? "local memory"
                                    : limits->intel_sub_groups ? "intel"
                                                               : "khronos";
    if (native && limits->version >= 20)
        planner->stage.standard = limits->version >= 30 ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    int size = opc_fit_group(limits, wanted);
    opc_plan_define(planner, "GROUP_SIZE", size);
    opc_plan_define(planner, "SUB_GROUP_REDUCE", native);
    opc_plan_source(planner, "team.cl");
    return size;
}
