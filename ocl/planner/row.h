/* The host's side of kernels/row.cl and kernels/row_team.cl. */
#ifndef OPC_PLANNER_ROW_H
#define OPC_PLANNER_ROW_H

#include "ocl/planner/walk.h"
#include "ref/core/row.h"

/* A row's extent on each axis: the whole size on the rows' own axes, and 1 on the others. */
opc_shape opc_row_extent(const opc_rows *rows);

/* Input 0 as rows of this extent, and a launch of `kernel` with a work-item for each. */
void opc_plan_row_items(opc_planner *planner, const opc_shape *extent, const char *kernel);

typedef enum {
    OPC_TREE,       /* a team for each row, as large as the row needs */
    OPC_SUB_GROUPS, /* a work-group for each row */
    OPC_SPLIT,      /* several teams for a long row */
} opc_row_teams;

/* The same with teams of work-items, for a case that opc_is_unblocked(). */
void opc_plan_row_teams(opc_planner *planner, const opc_shape *extent, opc_row_teams how,
                        const char *kernel);

/* How many teams share a row with OPC_SPLIT. */
int64_t opc_row_parts(const opc_planner *planner, const opc_shape *extent);

/* BROADCAST(axis): the pitches of a dense input that broadcasts to a tensor of this rank. */
void opc_plan_broadcast(opc_planner *planner, const opc_shape *shape, int rank);

/* An argument that the kernel reads as as_float((int)NAME(0)). */
void opc_plan_float(opc_planner *planner, const char *name, double value);

/* Rows straddle a run, and a work-group's worth of runs. */
extern const opc_tile opc_row_tiles[];

#define OPC_UNBLOCKED_CASES "layouts plain and channels_last"

/* Defines the variants `tree` and `subgroup`, from a function that plans either. */
#define OPC_TEAM_VARIANTS(example_, plan_, subgroup_cases, subgroup_takes)                      \
    static void plan_tree(opc_planner *planner)                                                 \
    {                                                                                           \
        plan_(planner, OPC_TREE);                                                               \
    }                                                                                           \
    static void plan_subgroup(opc_planner *planner)                                             \
    {                                                                                           \
        plan_(planner, OPC_SUB_GROUPS);                                                         \
    }                                                                                           \
    static const opc_variant tree = {"tree",           OPC_UNBLOCKED_CASES, example_,           \
                                     opc_is_unblocked, opc_row_tiles,       .plan = plan_tree}; \
    static const opc_variant subgroup = {"subgroup",     subgroup_cases, example_,              \
                                         subgroup_takes, opc_row_tiles,  .plan = plan_subgroup}

#endif
