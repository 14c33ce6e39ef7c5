#include "ocl/planner/walk.h"
#include "ref/ops/rope/rope.h"

static void plan_rotation(opc_planner *planner)
{
    const opc_rope_params *p = opc_rope_of(planner->c);
    for (int input = OPC_ROPE_SRC; input <= OPC_ROPE_SIN; input++)
        opc_plan_input(planner, input);
    opc_plan_arg(planner, "PAIRS", p->rotated / 2);
    opc_plan_arg(planner, "HALVES", p->mode == OPC_ROPE_HALVES);
}

static void plan_direct(opc_planner *planner)
{
    int rank = planner->c->dst.shape.rank;
    plan_rotation(planner);
    opc_plan_tensor(planner, "SRC", &planner->c->input[OPC_ROPE_SRC]);
    opc_plan_arg(planner, "POSITION_AXIS", opc_geometry_axis(rank, rank - 2));
    opc_plan_arg(planner, "ROW_AXIS", opc_geometry_axis(rank, rank - 1));
    opc_plan_source(planner, "rope_direct.cl");
    opc_plan_launch_items(planner, "rope_direct", opc_elements(&planner->c->dst.shape));
}

static bool is_plain(const opc_case *c)
{
    return c->layout == OPC_PLAIN && c->dst_layout == OPC_PLAIN;
}

/* The position in src, the start of the tables' row, and the coordinate in the row. */
static void plan_vector(opc_planner *planner)
{
    const opc_case *c = planner->c;
    int rank = c->dst.shape.rank;
    int64_t pairs = opc_rope_of(c)->rotated / 2;
    opc_stream streams[] = {opc_position_stream(&c->input[OPC_ROPE_SRC]),
                            opc_coordinate_stream(c, rank - 2, 0, pairs),
                            opc_coordinate_stream(c, rank - 1, 0, 1)};
    streams->jumps = pairs;
    plan_rotation(planner);
    opc_plan_streams(planner, streams, OPC_COUNT(streams), "rope_vector");
    opc_plan_source(planner, "rope_vector.cl");
}

#define EXAMPLE "rope src=2x3x5x16"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

static const opc_tile tiles[] = {{OPC_TILE_WIDTH, 4}, {0}};

OPC_VECTOR_VARIANTS("layout plain", EXAMPLE, is_plain, tiles, plan_vector);

const opc_variant *const opc_rope_variants[] = {&direct, &vector, &vector_half, NULL};
