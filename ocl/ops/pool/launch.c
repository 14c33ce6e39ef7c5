#include "ocl/ops/conv/launch.h"
#include "ocl/planner/walk.h"
#include "ref/ops/pool/pool.h"

static void plan_window(opc_planner *planner)
{
    const opc_pool_params *p = opc_pool_of(planner->c);
    opc_plan_conv_geometry(planner);
    opc_plan_arg(planner, "MEAN", p->mode == OPC_POOL_MEAN);
    opc_plan_arg(planner, "COUNT_PAD", p->count_pad);
    opc_plan_source(planner, "conv_taps.cl");
    opc_plan_source(planner, "pool_fold.cl");
}

static void plan_direct(opc_planner *planner)
{
    plan_window(planner);
    opc_plan_source(planner, "pool_direct.cl");
    opc_plan_launch_items(planner, "pool_direct", opc_elements(&planner->c->dst.shape));
}

/* The kernel follows a position even where that lies in the padding, so it must fit 64 bits there.
 */
static double reach_of(const opc_case *c)
{
    const opc_contraction_shape *g = &opc_conv_of(c)->geometry;
    opc_geometry src = opc_geometry_of(&c->input[0]);
    double reach = (double)src.elements;
    for (int i = 0; i < 3; i++)
        reach += (double)(g->pad[i] + g->pad_end[i] + g->stride[i]) * (double)src.pitch[3 + i];
    return reach;
}

static bool takes_vector(const opc_case *c)
{
    return opc_is_unblocked(c) && reach_of(c) < 0x1p60;
}

/* The position of a window's first tap in src, and then its depth, height and width. */
static void plan_vector(opc_planner *planner)
{
    const opc_contraction_shape *g = &opc_conv_of(planner->c)->geometry;
    opc_stream streams[4] = {opc_position_stream(&planner->c->input[0])};
    for (int i = 0; i < 3; i++) {
        int64_t *pitch = &streams->pitch[3 + i];
        streams->origin -= g->pad[i] * *pitch;
        streams->jumps |= g->kernel[i] > 1 ? *pitch : 0;
        *pitch *= g->stride[i];
        streams[1 + i] = (opc_stream){.origin = -g->pad[i], .is_coordinate = true};
        streams[1 + i].pitch[3 + i] = g->stride[i];
    }
    opc_plan_reach(planner, reach_of(planner->c));
    plan_window(planner);
    opc_plan_streams(planner, streams, OPC_COUNT(streams), "pool_vector");
    opc_plan_source(planner, "pool_vector.cl");
}

#define EXAMPLE "pool src=2x5x9x13 kernel=3 stride=2 pad=1"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", EXAMPLE, takes_vector, opc_vector_tiles,
                    plan_vector);

const opc_variant *const opc_pool_variants[] = {&direct, &vector, &vector_half, NULL};
