#include "ocl/planner/row.h"
#include "ref/ops/softmax/softmax.h"

static opc_shape extent_of(const opc_case *c)
{
    opc_rows rows = opc_rows_of(&opc_softmax_of(c)->src, 1u << opc_softmax_of(c)->along);
    return opc_row_extent(&rows);
}

static void plan_scores(opc_planner *planner, const char *file)
{
    const opc_softmax_params *p = opc_softmax_of(planner->c);
    opc_plan_input(planner, planner->c->mask);
    opc_plan_broadcast(planner, &p->mask, p->src.rank);
    opc_plan_float(planner, "SCALE", p->scale);
    opc_plan_arg(planner, "MASKED", p->mask.rank > 0);
    opc_plan_arg(planner, "LOG", p->log);
    opc_plan_source(planner, "softmax_row.cl");
    opc_plan_source(planner, file);
}

static void plan_direct(opc_planner *planner)
{
    opc_shape extent = extent_of(planner->c);
    opc_plan_row_items(planner, &extent, "softmax_direct");
    plan_scores(planner, "softmax_direct.cl");
}

static void plan_team(opc_planner *planner, opc_row_teams how)
{
    opc_shape extent = extent_of(planner->c);
    opc_plan_row_teams(planner, &extent, how, "softmax_team");
    plan_scores(planner, "softmax_team.cl");
}

#define EXAMPLE "softmax src=2x3x5x37"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_TEAM_VARIANTS(EXAMPLE, plan_team, OPC_UNBLOCKED_CASES, opc_is_unblocked);

const opc_variant *const opc_softmax_variants[] = {&direct, &tree, &subgroup, NULL};
