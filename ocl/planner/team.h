/* The host's side of kernels/team.cl. */
#ifndef OPC_TEAM_H
#define OPC_TEAM_H

#include "ocl/planner/planner.h"

/* The largest power of two, up to `wanted`, that the device allows along a work-group's first axis.
 */
int opc_fit_group(const opc_limits *limits, int wanted);

/*
 * Adds team.cl, and returns its GROUP_SIZE: `wanted`, or less on a small device. With `sub_groups`
 * it uses the device's sub-groups if there are any, and each team must be a whole work-group.
 */
int opc_plan_teams(opc_planner *planner, int wanted, bool sub_groups);

#endif
