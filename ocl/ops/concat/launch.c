#include "ocl/planner/walk.h"
#include "ref/ops/concat/concat.h"

static int joined_axis(const opc_case *c)
{
    return opc_geometry_axis(c->dst.shape.rank, (int)opc_concat_of(c)->axis);
}

static void plan_sources(opc_planner *planner)
{
    const opc_concat_params *p = opc_concat_of(planner->c);
    int64_t *length = opc_plan_array(planner, "LENGTH", OPC_MAX_SOURCES);
    for (int i = 0; i < p->src.count; i++)
        length[i] = opc_concat_length(p, i);
    for (int i = 0; i < OPC_MAX_SOURCES; i++)
        opc_plan_input(planner, i < p->src.count ? i : -1);
    opc_plan_arg(planner, "SOURCE_COUNT", p->src.count);
}

static void plan_direct(opc_planner *planner)
{
    const opc_case *c = planner->c;
    int64_t *fields = opc_plan_array(planner, "SOURCES", OPC_MAX_SOURCES * OPC_TENSOR_FIELDS);
    for (int i = 0; i < opc_concat_of(c)->src.count; i++)
        opc_tensor_fields(&c->input[i], fields + i * OPC_TENSOR_FIELDS);
    plan_sources(planner);
    opc_plan_arg(planner, "JOINED_AXIS", joined_axis(c));
    opc_plan_source(planner, "concat_direct.cl");
    opc_plan_launch_items(planner, "concat_direct", opc_elements(&c->dst.shape));
}

/* Each source's position, shifted to where it starts in dst; then the coordinate on the axis. */
static void plan_vector(opc_planner *planner)
{
    const opc_case *c = planner->c;
    const opc_concat_params *p = opc_concat_of(c);
    opc_stream streams[OPC_MAX_SOURCES + 1] = {0};
    int64_t start = 0;
    for (int i = 0; i < p->src.count; start += opc_concat_length(p, i++)) {
        streams[i] = opc_position_stream(&c->input[i]);
        streams[i].origin -= start * streams[i].pitch[joined_axis(c)];
    }
    streams[OPC_MAX_SOURCES] = opc_coordinate_stream(c, (int)p->axis, 0, 1);
    plan_sources(planner);
    opc_plan_streams(planner, streams, OPC_COUNT(streams), "concat_vector");
    opc_plan_source(planner, "concat_vector.cl");
}

#define EXAMPLE "concat src=2x3x5x7,2x2x5x7"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", EXAMPLE, opc_is_unblocked, opc_vector_tiles,
                    plan_vector);

const opc_variant *const opc_concat_variants[] = {&direct, &vector, &vector_half, NULL};
