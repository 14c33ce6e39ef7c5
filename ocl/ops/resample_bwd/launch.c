#include "ocl/ops/resample/launch.h"
#include "ocl/planner/walk.h"

static void plan_gather(opc_planner *planner)
{
    opc_plan_resampling(planner, &planner->c->dst.shape, &planner->c->input[0].shape);
    opc_plan_arg(planner, "HALF_SUMS", planner->c->accumulate == OPC_ACCUMULATE_F16);
    opc_plan_source(planner, "resample_bwd_gather.cl");
}

static void plan_direct(opc_planner *planner)
{
    plan_gather(planner);
    opc_plan_source(planner, "resample_bwd_direct.cl");
    opc_plan_launch_items(planner, "resample_bwd_direct", opc_elements(&planner->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "resample_bwd src=1x3x7x9 dst=1x3x4x5 mode=linear",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

static void plan_vector(opc_planner *planner)
{
    const opc_shape *dst = &planner->c->dst.shape;
    int64_t vectors = opc_ceil_div(dst->dim[1], opc_plan_vectors(planner).width);
    plan_gather(planner);
    opc_plan_source(planner, "resample_bwd_vector.cl");
    opc_plan_launch_items(planner, "resample_bwd_vector", dst->dim[0] * vectors * opc_plane(dst));
}

static const opc_tile tiles[] = {{OPC_TILE_CHANNELS, 4}, {0}};

OPC_VECTOR_VARIANTS("layouts plain and channels_last",
                    "resample_bwd src=1x5x7x9 dst=1x5x4x5 mode=linear layout=channels_last",
                    opc_is_unblocked, tiles, plan_vector);

const opc_variant *const opc_resample_bwd_variants[] = {&direct, &vector, &vector_half, NULL};
