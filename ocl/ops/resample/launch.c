#include "ocl/ops/resample/launch.h"

#include "ocl/planner/post.h"
#include "ocl/planner/walk.h"
#include "ref/ops/resample/resample.h"

enum { SLOPE, START, DENOMINATOR, FIELDS };

/* Written apart from the reference's formula, which judges it. */
static void set_coordinate(const opc_resample_params *p, int64_t in, int64_t out, int64_t s[FIELDS])
{
    /* The denominator is even, so that half of it rounds to nearest. */
    bool corners = p->coords == OPC_ALIGN_CORNERS;
    s[SLOPE] = 2 * (in - corners);
    s[START] = p->coords == OPC_HALF_PIXEL ? in - out : 0;
    s[DENOMINATOR] = 2 * opc_max(out - corners, 1);
    const int64_t rounding[] = {
        [OPC_ROUND_UP] = s[DENOMINATOR] / 2,
        [OPC_ROUND_DOWN] = s[DENOMINATOR] / 2 - 1,
        [OPC_FLOOR] = 0,
        [OPC_CEIL] = s[DENOMINATOR] - 1,
    };
    if (p->mode == OPC_NEAREST)
        s[START] += rounding[p->nearest];
}

void opc_plan_resampling(opc_planner *planner, const opc_shape *input, const opc_shape *output)
{
    const opc_resample_params *p = opc_resample_of(planner->c);
    int64_t in[3], out[3], *coordinates = opc_plan_array(planner, "COORDINATES", 3 * FIELDS);
    opc_spatial_sizes(input, in);
    opc_spatial_sizes(output, out);
    for (int axis = 0; axis < 3; axis++) {
        set_coordinate(p, in[axis], out[axis], coordinates + axis * FIELDS);
        opc_plan_reach(planner, 2.0 * (double)(in[axis] + 1) * (double)(out[axis] + 1));
    }
    opc_plan_arg(planner, "LINEAR", p->mode == OPC_LINEAR);
    opc_plan_input(planner, 0);
    opc_plan_tensor(planner, "SRC", &planner->c->input[0]);
    opc_plan_source(planner, "resample_taps.cl");
}

static void plan_direct(opc_planner *planner)
{
    opc_plan_resampling(planner, &planner->c->input[0].shape, &planner->c->dst.shape);
    opc_plan_source(planner, "resample_direct.cl");
    opc_plan_launch_items(planner, "resample_direct", opc_elements(&planner->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "resample src=1x3x4x5 dst=1x3x7x9 mode=linear",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

/* Whether every whole vector along an axis of the tensor starts at a multiple of the width. */
static bool is_aligned(const opc_tensor *tensor, int axis, int width)
{
    opc_geometry g = opc_geometry_of(tensor);
    bool aligned = width != 3 && g.origin % width == 0;
    for (int i = 0; i < OPC_MAX_RANK; i++)
        aligned &= i == axis || g.pitch[i] % width == 0;
    return aligned;
}

static void plan_vector(opc_planner *planner)
{
    const opc_case *c = planner->c;
    const opc_shape *dst = &c->dst.shape;
    bool along_c = c->dst_layout == OPC_CHANNELS_LAST;
    int axis = along_c ? 1 : OPC_MAX_RANK - 1;
    opc_vectors v = opc_plan_vectors(planner);
    opc_plan_define(planner, "ALIGNED",
                    planner->build != OPC_GENERIC &&
                        !opc_chain_has_scope(&c->post, OPC_PER_ELEMENT) &&
                        is_aligned(&c->dst, axis, v.width) &&
                        (!along_c || is_aligned(&c->input[0], axis, v.width)));
    opc_plan_arg(planner, "LANE_AXIS", axis);
    opc_plan_resampling(planner, &c->input[0].shape, dst);
    opc_plan_source(planner, "resample_vector.cl");
    int64_t width = dst->dim[dst->rank - 1], rows = dst->dim[0] * opc_plane(dst) / width;
    opc_plan_launch_items(planner, "resample_vector",
                          rows * opc_ceil_div(dst->dim[1], along_c ? v.width : v.repeat) *
                              opc_ceil_div(width, along_c ? 1 : v.width));
}

OPC_VECTOR_VARIANTS("layouts plain and channels_last",
                    "resample src=1x5x4x5 dst=1x5x7x9 mode=linear", opc_is_unblocked,
                    opc_vector_tiles, plan_vector);

const opc_variant *const opc_resample_variants[] = {&direct, &vector, &vector_half, NULL};
