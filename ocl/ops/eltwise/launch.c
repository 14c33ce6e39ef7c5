#include "ocl/planner/walk.h"
#include "ref/ops/eltwise/eltwise.h"

static opc_index_map index_map_of(const opc_case *c, int source)
{
    opc_index_map map = {.tensor = &c->input[source]};
    int rank = map.tensor->shape.rank;
    for (int axis = 0; axis < rank; axis++)
        opc_index_map_set(&map, axis, &c->dst, c->dst.shape.rank - rank + axis,
                          opc_eltwise_stride(opc_eltwise_of(c), source, axis));
    return map;
}

static void plan_fold(opc_planner *planner)
{
    const opc_eltwise_params *p = opc_eltwise_of(planner->c);
    int64_t *coeffs = opc_plan_array(planner, "COEFFS", OPC_MAX_SOURCES);
    for (int i = 0; i < p->coeffs.count; i++)
        coeffs[i] = (int32_t)opc_encode(planner->c->integer ? OPC_S32 : OPC_F32, p->coeffs.item[i]);
    for (int i = 0; i < OPC_MAX_SOURCES; i++)
        opc_plan_input(planner, i < p->src.count ? i : -1);
    opc_plan_names(planner, "MODE", opc_eltwise_modes);
    opc_plan_arg(planner, "MODE", p->mode);
    opc_plan_arg(planner, "SOURCE_COUNT", p->src.count);
    opc_plan_arg(planner, "HAS_COEFFS", p->coeffs.count > 0);
    opc_plan_source(planner, "eltwise_fold.cl");
}

static void plan_views(opc_planner *planner)
{
    int64_t *fields = opc_plan_array(planner, "SOURCES", OPC_MAX_SOURCES * OPC_TENSOR_FIELDS);
    int64_t *axes = opc_plan_array(planner, "DST_AXIS", OPC_MAX_SOURCES * OPC_MAX_RANK);
    int64_t *strides = opc_plan_array(planner, "STRIDE", OPC_MAX_SOURCES * OPC_MAX_RANK);
    for (int i = 0; i < opc_eltwise_of(planner->c)->src.count; i++) {
        opc_index_map map = index_map_of(planner->c, i);
        opc_tensor_fields(map.tensor, fields + i * OPC_TENSOR_FIELDS);
        memcpy(axes + i * OPC_MAX_RANK, map.dst_axis, sizeof map.dst_axis);
        memcpy(strides + i * OPC_MAX_RANK, map.stride, sizeof map.stride);
    }
}

static void plan_direct(opc_planner *planner)
{
    plan_fold(planner);
    plan_views(planner);
    opc_plan_source(planner, "eltwise_direct.cl");
    opc_plan_launch_items(planner, "eltwise_direct", opc_elements(&planner->c->dst.shape));
}

static const opc_variant direct = {
    .name = "direct",
    .cases = "every case",
    .example = "eltwise src=2x3x4x5,1x3x1x1 mode=sum",
    .takes = opc_takes_all,
    .tiles = opc_no_tiles,
    .plan = plan_direct,
};

static bool is_8_bit(opc_type type)
{
    return type == OPC_S8 || type == OPC_U8;
}

static bool takes_blocked(const opc_case *c)
{
    const opc_shape *dst = &c->dst.shape;
    bool takes = is_8_bit(c->type) && is_8_bit(c->dst_type) && c->layout == OPC_N4C32 &&
                 c->dst_layout == OPC_N4C32;
    for (int i = 0; i < opc_eltwise_of(c)->src.count; i++) {
        const opc_shape *src = &c->input[i].shape;
        takes &= src->rank == dst->rank && src->dim[0] == dst->dim[0] &&
                 opc_channels(src) == opc_channels(dst);
    }
    return takes;
}

static int choose_lanes(const opc_case *c, opc_build build)
{
    return build == OPC_GENERIC ? 8 : 8 << c->seed % 3;
}

static void plan_blocked(opc_planner *planner)
{
    enum { BLOCKS = 4 }; /* in a work-group */
    const opc_shape *dst = &planner->c->dst.shape;
    size_t lanes = (size_t)opc_plan_parameter(planner, "lanes");
    int64_t blocks =
        opc_ceil_div(dst->dim[0], 4) * opc_ceil_div(opc_channels(dst), 32) * opc_plane(dst);
    opc_plan_define(planner, "WIDTH", 4);
    opc_plan_define(planner, "BLOCKS", BLOCKS);
    opc_plan_sub_groups(planner, (int)lanes);
    plan_fold(planner);
    plan_views(planner);
    opc_plan_source(planner, "eltwise_blocked.cl");
    opc_plan_launch(
        planner, (opc_nd_range){"eltwise_blocked", 1, {(size_t)blocks * lanes}, {BLOCKS * lanes}});
}

static const opc_variant blocked = {
    .name = "blocked",
    .cases = "s8 and u8 in n4c32, in and out, from sources with the output's rank, N and C",
    .example = "eltwise src=5x35x2x3,5x35x2x3 mode=sum type=s8 layout=n4c32 "
               "post=mul:channel,narrow,relu round=away overflow=wrap",
    .takes = takes_blocked,
    .tiles = (const opc_tile[]){{OPC_TILE_BATCH, 4}, {OPC_TILE_CHANNELS, 32}, {0}},
    .plan = plan_blocked,
    .parameters = (const opc_parameter[]){{"lanes", {8, 16, 32}, choose_lanes}, {0}},
};

static void plan_vector(opc_planner *planner)
{
    const opc_case *c = planner->c;
    const opc_eltwise_params *p = opc_eltwise_of(c);
    opc_index_map maps[OPC_MAX_SOURCES];
    for (int i = 0; i < p->src.count; i++)
        maps[i] = index_map_of(c, i);
    plan_fold(planner);
    bool rounds_once = c->dst_type == OPC_F16 && p->src.count == 2 && !c->post.count;
    opc_plan_arg(planner, "HALF_ARITHMETIC",
                 c->type == OPC_F16 && p->mode <= OPC_MODE_PROD && !p->coeffs.count &&
                     (rounds_once || c->accumulate));
    opc_plan_walk(planner, maps, p->src.count, OPC_MAX_SOURCES, "eltwise_vector");
    opc_plan_source(planner, "eltwise_vector.cl");
}

OPC_VECTOR_VARIANTS("layouts plain and channels_last", "eltwise src=2x3x4x7,1x3x1x7 mode=sum",
                    opc_is_unblocked, opc_vector_tiles, plan_vector);

const opc_variant *const opc_eltwise_variants[] = {&direct, &blocked, &vector, &vector_half, NULL};
