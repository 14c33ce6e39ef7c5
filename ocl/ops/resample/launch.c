#include "ocl/ops/resample/launch.h"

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

void opc_plan_resampling(opc_plan *plan, const opc_shape *input, const opc_shape *output)
{
    const opc_resample_params *p = opc_resample_of(plan->c);
    int64_t in[3], out[3], *coordinates = opc_plan_array(plan, "COORDINATES", 3 * FIELDS);
    opc_spatial_sizes(input, in);
    opc_spatial_sizes(output, out);
    for (int axis = 0; axis < 3; axis++) {
        set_coordinate(p, in[axis], out[axis], coordinates + axis * FIELDS);
        opc_plan_reach(plan, 2.0 * (double)(in[axis] + 1) * (double)(out[axis] + 1));
    }
    opc_plan_arg(plan, "LINEAR", p->mode == OPC_LINEAR);
    opc_plan_input(plan, 0);
    opc_plan_tensor(plan, "SRC", &plan->c->input[0]);
    opc_plan_source(plan, "resample_taps.cl");
}

static void plan_direct(opc_plan *plan)
{
    opc_plan_resampling(plan, &plan->c->input[0].shape, &plan->c->dst.shape);
    opc_plan_source(plan, "resample_direct.cl");
    opc_plan_launch_items(plan, "resample_direct", opc_elements(&plan->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "resample src=1x3x4x5 dst=1x3x7x9 mode=linear",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

const opc_variant *const opc_resample_variants[] = {&direct, NULL};
