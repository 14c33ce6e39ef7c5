#include "ocl/planner/team.h"
#include "ocl/planner/walk.h"
#include "ref/ops/permute/permute.h"

static opc_index_map index_map_of(const opc_case *c)
{
    opc_index_map map = {.tensor = &c->input[0]};
    for (int axis = 0; axis < c->dst.shape.rank; axis++)
        opc_index_map_set(&map, opc_permuted_axis(c, axis), &c->dst, axis, 1);
    return map;
}

static void plan_direct(opc_planner *planner)
{
    opc_index_map map = index_map_of(planner->c);
    opc_plan_copy_elements(planner, &map, "permute_direct.cl", "permute_direct");
}

static void plan_vector(opc_planner *planner)
{
    opc_index_map map = index_map_of(planner->c);
    opc_plan_copy_vectors(planner, &map);
}

/* A tile's side, and the elements of a vector. From LARGE outputs on, tiles are for speed. */
enum { SMALL_TILE = 16, LARGE_TILE = 64, WIDTH = 4, LARGE = 1 << 20 };

/* The axis of dst, of those with several positions, that has the least pitch; or -1. */
static int fastest_axis(const opc_geometry *dst, const opc_stream *stream)
{
    int fastest = -1;
    for (int axis = 0; axis < OPC_MAX_RANK; axis++)
        if (dst->size[axis] > 1 && (fastest < 0 || stream->pitch[axis] < stream->pitch[fastest]))
            fastest = axis;
    return fastest;
}

typedef struct {
    opc_geometry geometry; /* of dst */
    opc_stream src, dst;
    int read_axis, write_axis;
} transposition;

static transposition transposition_of(const opc_case *c)
{
    opc_index_map map = index_map_of(c);
    transposition t = {opc_geometry_of(&c->dst), opc_mapped_stream(&map),
                       .dst = opc_position_stream(&c->dst)};
    t.read_axis = fastest_axis(&t.geometry, &t.src);
    t.write_axis = fastest_axis(&t.geometry, &t.dst);
    return t;
}

static bool takes_tiled(const opc_case *c)
{
    if (!opc_is_unblocked(c))
        return false;
    transposition t = transposition_of(c);
    return t.read_axis != t.write_axis;
}

/* Whether every vector along the axis starts at a multiple of its width. */
static bool is_aligned(const opc_geometry *dst, const opc_stream *stream, int along)
{
    int64_t starts = stream->origin;
    for (int axis = 0; axis < OPC_MAX_RANK; axis++)
        starts |= axis != along && dst->size[axis] > 1 ? stream->pitch[axis] : 0;
    return starts % WIDTH == 0;
}

static void plan_tiled(opc_planner *planner)
{
    const opc_case *c = planner->c;
    transposition t = transposition_of(c);
    bool specialised = planner->build != OPC_GENERIC;
    bool large = specialised && opc_elements(&c->dst.shape) >= LARGE &&
                 planner->limits->local_memory >= 2 * LARGE_TILE * LARGE_TILE * sizeof(int32_t);
    int tile = large ? LARGE_TILE : SMALL_TILE;
    int group = opc_fit_group(planner->limits, large ? 256 : 32);
    opc_plan_input(planner, 0);
    opc_plan_define(planner, "WIDTH", WIDTH);
    opc_plan_define(planner, "TILE", tile);
    opc_plan_define(planner, "HALF_BITS", large);
    opc_plan_define(planner, "GROUP_SIZE", group);
    /* A :full operand is dense, so its rows may start elsewhere than dst's. */
    opc_plan_define(planner, "ALIGNED",
                    specialised && !c->post.count && is_aligned(&t.geometry, &t.src, t.read_axis) &&
                        is_aligned(&t.geometry, &t.dst, t.write_axis));
    opc_plan_arg(planner, "READ_AXIS", t.read_axis);
    opc_plan_arg(planner, "WRITE_AXIS", t.write_axis);
    opc_plan_arg(planner, "SRC_ORIGIN", t.src.origin);
    memcpy(opc_plan_array(planner, "SRC_PITCH", OPC_MAX_RANK), t.src.pitch, sizeof t.src.pitch);
    opc_plan_source(planner, "permute_tiled.cl");
    opc_plan_local_memory(planner, (size_t)tile * (size_t)(tile + 1) * sizeof(int32_t));
    int64_t items = group;
    for (int axis = 0; axis < OPC_MAX_RANK; axis++)
        items *= opc_ceil_div(t.geometry.size[axis],
                              axis == t.read_axis || axis == t.write_axis ? tile : 1);
    opc_plan_launch(planner, (opc_nd_range){"permute_tiled", 1, {(size_t)items}, {(size_t)group}});
}

#define EXAMPLE "permute src=2x3x5x7 order=0,2,1,3"

static const opc_variant direct = {"direct",      "every case", EXAMPLE,
                                   opc_takes_all, opc_no_tiles, .plan = plan_direct};

OPC_VECTOR_VARIANTS("layouts plain and channels_last", EXAMPLE, opc_is_unblocked, opc_vector_tiles,
                    plan_vector);

static const opc_variant tiled = {
    .name = "tiled",
    .cases = "layouts plain and channels_last, where another axis becomes the fastest",
    .example = "permute src=2x3x19x21 order=0,1,3,2",
    .takes = takes_tiled,
    .tiles = (const opc_tile[]){{OPC_TILE_WIDTH, SMALL_TILE}, {OPC_TILE_HEIGHT, SMALL_TILE}, {0}},
    .plan = plan_tiled,
};

const opc_variant *const opc_permute_variants[] = {&direct, &vector, &vector_half, &tiled, NULL};
