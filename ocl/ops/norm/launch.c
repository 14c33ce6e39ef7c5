#include "ocl/planner/row.h"
#include "ref/ops/norm/norm.h"

static void plan_keys(opc_planner *planner, const char *file)
{
    const opc_norm_params *p = opc_norm_of(planner->c);
    for (int input = OPC_NORM_SCALE; input <= OPC_NORM_SHIFT; input++)
        opc_plan_input(planner, input <= (int)p->affine ? input : -1);
    opc_plan_broadcast(planner, &p->spread, p->src.rank);
    opc_plan_float(planner, "EPS", p->eps);
    opc_plan_arg(planner, "AFFINE", p->affine);
    opc_plan_arg(planner, "RMS", p->mode == OPC_NORM_RMS);
    opc_plan_arg(planner, "ONE_PASS", p->variance == OPC_NORM_ONE_PASS);
    opc_plan_source(planner, "norm_row.cl");
    opc_plan_source(planner, file);
}

static void plan_direct(opc_planner *planner)
{
    opc_plan_row_items(planner, &opc_norm_of(planner->c)->row, "norm_direct");
    plan_keys(planner, "norm_direct.cl");
}

static void plan_team(opc_planner *planner, opc_row_teams how)
{
    opc_plan_row_teams(planner, &opc_norm_of(planner->c)->row, how, "norm_team");
    plan_keys(planner, "norm_team.cl");
}

#define EXAMPLE "norm src=2x3x5x37"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_TEAM_VARIANTS(EXAMPLE, plan_team, OPC_UNBLOCKED_CASES, opc_is_unblocked);

const opc_variant *const opc_norm_variants[] = {&direct, &tree, &subgroup, NULL};
