#include "ocl/planner/row.h"
#include "ref/ops/reduction/reduction.h"

static opc_shape plan_mode(opc_planner *planner)
{
    const opc_reduction_params *p = opc_reduction_of(planner->c);
    opc_plan_names(planner, "MODE", opc_reduction_modes);
    opc_plan_arg(planner, "MODE", p->mode);
    return opc_row_extent(&p->rows);
}

static void plan_direct(opc_planner *planner)
{
    opc_shape extent = plan_mode(planner);
    opc_plan_row_items(planner, &extent, "reduction_direct");
    opc_plan_source(planner, "reduction_direct.cl");
}

static void plan_team(opc_planner *planner, opc_row_teams how)
{
    opc_shape extent = plan_mode(planner);
    opc_plan_row_teams(planner, &extent, how, "reduction_team");
    opc_plan_source(planner, "reduction_fold.cl");
    opc_plan_source(planner, "reduction_team.cl");
}

/* So many teams may compete for one word. */
#define TEAMS_A_SLOT 32

static void plan_atomic(opc_planner *planner)
{
    opc_shape extent = plan_mode(planner);
    int64_t rows = opc_reduction_of(planner->c)->rows.count;
    int64_t slots = opc_ceil_div(opc_row_parts(planner, &extent), TEAMS_A_SLOT);
    opc_plan_launch_items(planner, "reduction_clear", rows * slots);
    opc_plan_row_teams(planner, &extent, OPC_SPLIT, "reduction_atomic");
    opc_plan_launch_items(planner, "reduction_finish", rows);
    opc_plan_arg(planner, "SLOTS", slots);
    opc_plan_buffer(planner, (opc_buffer){"slots", OPC_S32, rows * slots, .access = OPC_SCRATCH});
    opc_plan_source(planner, "reduction_fold.cl");
    opc_plan_source(planner, "reduction_atomic.cl");
}

static bool takes_subgroup(const opc_case *c)
{
    return opc_is_unblocked(c) && opc_reduction_of(c)->mode != OPC_REDUCTION_PROD;
}

static bool takes_atomic(const opc_case *c)
{
    return opc_is_unblocked(c) && !opc_reduction_gives_index(opc_reduction_of(c)->mode);
}

#define EXAMPLE "reduction src=2x3x5x37 axes=3"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_TEAM_VARIANTS(EXAMPLE, plan_team, "all modes but prod; " OPC_UNBLOCKED_CASES, takes_subgroup);

static const opc_variant atomic = {
    "atomic",      "all modes but argmin and argmax; " OPC_UNBLOCKED_CASES,
    EXAMPLE,       takes_atomic,
    opc_row_tiles, .plan = plan_atomic};

const opc_variant *const opc_reduction_variants[] = {&direct, &tree, &subgroup, &atomic, NULL};
