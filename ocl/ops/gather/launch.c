#include "ocl/planner/walk.h"
#include "ref/ops/gather/gather.h"

static int gathered_axis(const opc_case *c)
{
    return opc_geometry_axis(opc_gather_of(c)->src.rank, (int)opc_gather_of(c)->axis);
}

/* The map of src leaves out the gathered axis. */
static opc_index_map index_map_of(const opc_case *c, int input)
{
    const opc_gather_params *p = opc_gather_of(c);
    opc_index_map map = {.tensor = &c->input[input]};
    for (int axis = 0; axis < map.tensor->shape.rank; axis++)
        if (input == OPC_GATHER_INDICES)
            opc_index_map_set(&map, axis, &c->dst, (int)p->axis + axis, 1);
        else if (axis != p->axis)
            opc_index_map_set(&map, axis, &c->dst, opc_gather_kept_axis(p, axis), 1);
    return map;
}

static void plan_direct(opc_planner *planner)
{
    opc_index_map src = index_map_of(planner->c, OPC_GATHER_SRC);
    opc_index_map indices = index_map_of(planner->c, OPC_GATHER_INDICES);
    opc_stream stream = opc_mapped_stream(&indices);
    opc_plan_copy_elements(planner, &src, "gather_direct.cl", "gather_direct");
    opc_plan_input(planner, OPC_GATHER_INDICES);
    opc_plan_arg(planner, "GATHERED_AXIS", gathered_axis(planner->c));
    memcpy(opc_plan_array(planner, "INDEX_PITCH", OPC_MAX_RANK), stream.pitch, sizeof stream.pitch);
}

static void plan_vector(opc_planner *planner)
{
    const opc_case *c = planner->c;
    opc_stream streams[2];
    for (int input = 0; input < OPC_COUNT(streams); input++) {
        opc_index_map map = index_map_of(c, input);
        streams[input] = opc_mapped_stream(&map);
        opc_plan_input(planner, input);
    }
    int64_t pitch = opc_geometry_of(&c->input[OPC_GATHER_SRC]).pitch[gathered_axis(c)];
    streams[OPC_GATHER_SRC].jumps = pitch;
    opc_plan_arg(planner, "GATHERED_PITCH", pitch);
    opc_plan_streams(planner, streams, OPC_COUNT(streams), "gather_vector");
    opc_plan_source(planner, "gather_vector.cl");
}

#define EXAMPLE "gather src=9x5x7 indices=2x3"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", EXAMPLE, opc_is_unblocked, opc_vector_tiles,
                    plan_vector);

const opc_variant *const opc_gather_variants[] = {&direct, &vector, &vector_half, NULL};
