#include "ocl/planner/walk.h"
#include "ref/ops/slice/slice.h"

/* No coordinate on the axis has a larger magnitude. */
static double reach_of(const opc_slice_params *p, int axis)
{
    return fabs((double)opc_slice_number(&p->start, axis)) +
           fabs((double)opc_slice_number(&p->step, axis)) * (double)p->dst.dim[axis];
}

static void plan_direct(opc_planner *planner)
{
    const opc_slice_params *p = opc_slice_of(planner->c);
    int64_t *start = opc_plan_array(planner, "START", OPC_MAX_RANK);
    int64_t *step = opc_plan_array(planner, "STRIDE", OPC_MAX_RANK);
    for (int axis = 0; axis < p->src.rank; axis++) {
        start[opc_geometry_axis(p->src.rank, axis)] = opc_slice_number(&p->start, axis);
        step[opc_geometry_axis(p->src.rank, axis)] = opc_slice_number(&p->step, axis);
        opc_plan_reach(planner, reach_of(p, axis));
    }
    opc_plan_input(planner, 0);
    opc_plan_tensor(planner, "SRC", &planner->c->input[0]);
    opc_plan_source(planner, "slice_direct.cl");
    opc_plan_launch_items(planner, "slice_direct", opc_elements(&p->dst));
}

/* The kernel follows a position even where that lies outside src, so it must fit 64 bits there. */
static bool takes_vector(const opc_case *c)
{
    double elements = (double)opc_geometry_of(&c->input[0]).elements;
    bool fits = true;
    for (int axis = 0; axis < c->dst.shape.rank; axis++)
        fits &= reach_of(opc_slice_of(c), axis) * elements < 0x1p59;
    return fits && opc_is_unblocked(c);
}

/* The position in src, and then the coordinate on each axis that pads. The rest may merge. */
static void plan_vector(opc_planner *planner)
{
    const opc_slice_params *p = opc_slice_of(planner->c);
    opc_stream streams[1 + OPC_MAX_RANK] = {opc_position_stream(&planner->c->input[0])};
    int64_t *extent = opc_plan_array(planner, "EXTENT", OPC_MAX_RANK);
    int padded = 0;
    for (int axis = 0; axis < p->src.rank; axis++) {
        int64_t start = opc_slice_number(&p->start, axis), step = opc_slice_number(&p->step, axis);
        int64_t *pitch = &streams->pitch[opc_geometry_axis(p->src.rank, axis)];
        streams->origin += start * *pitch;
        *pitch *= step;
        if (opc_slice_pads(p, axis)) {
            extent[padded++] = p->src.dim[axis];
            streams[padded] = opc_coordinate_stream(planner->c, axis, start, step);
        }
    }
    opc_plan_arg(planner, "PADDED_AXES", padded);
    opc_plan_input(planner, 0);
    opc_plan_streams(planner, streams, OPC_COUNT(streams), "slice_vector");
    opc_plan_source(planner, "slice_vector.cl");
}

#define EXAMPLE "slice src=2x3x6x9 dst=2x3x5x7 start=0,0,1,1"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", EXAMPLE, takes_vector, opc_vector_tiles,
                    plan_vector);

const opc_variant *const opc_slice_variants[] = {&direct, &vector, &vector_half, NULL};
