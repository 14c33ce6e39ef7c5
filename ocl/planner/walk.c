#include "ocl/planner/walk.h"

#include "ocl/planner/post.h"

/* From this many outputs on, vectors are chosen for speed. */
#define LARGE (1 << 20)

/* The streams of every walk, and then the op's own. */
enum { DST, DENSE, CHANNEL, FIRST_SOURCE, STREAMS = FIRST_SOURCE + OPC_MAX_STREAMS };

typedef struct {
    int64_t size, pitch[STREAMS];
} walk_axis;

/* dst's axes in the order of its memory, merged where every stream allows. */
typedef struct {
    int rank;
    walk_axis axis[2 * OPC_MAX_RANK];
    int64_t origin[STREAMS];
} walk;

const opc_tile opc_vector_tiles[] = {{OPC_TILE_WIDTH, 4}, {OPC_TILE_CHANNELS, 4}, {0}};

bool opc_is_unblocked(const opc_case *c)
{
    return c->layout <= OPC_CHANNELS_LAST && c->dst_layout <= OPC_CHANNELS_LAST;
}

static bool is_for_speed(const opc_case *c, opc_build build)
{
    return build != OPC_GENERIC && opc_elements(&c->dst.shape) >= LARGE;
}

/* Where a copy's rows are ragged, a vector is single accesses, so neighbours reach far apart. */
static int fastest_width(const opc_case *c)
{
    int width = 16 / (int)opc_max(opc_types[c->type].size, opc_types[c->dst_type].size);
    const opc_shape *src = &c->input[0].shape, *dst = &c->dst.shape;
    int64_t row = dst->dim[dst->rank - 1];
    bool ragged = row % width && row != src->dim[src->rank - 1] && c->dst_layout == OPC_PLAIN;
    return c->copies && ragged ? width / 2 : width;
}

/* Each width of a generic program costs a build, so only the identity op's have several. */
static int choose_width(const opc_case *c, opc_build build)
{
    static const int widths[] = {4, 8, 16, 2, 3};
    if (is_for_speed(c, build))
        return fastest_width(c);
    if (build == OPC_GENERIC && (!c->op->is_identity || opc_chain_is_transcendental(&c->post)))
        return 4;
    return widths[c->seed % OPC_COUNT(widths)];
}

/* One vector of wide windows has enough loads in flight already. */
static int choose_repeat(const opc_case *c, opc_build build)
{
    bool wide = opc_case_work(c) > 8 * (double)opc_elements(&c->dst.shape);
    return is_for_speed(c, build) && !wide ? 4 : 1;
}

const opc_parameter opc_vector_parameters[] = {
    {"width", {2, 3, 4, 8, 16}, choose_width}, {"repeat", {1, 4}, choose_repeat}, {0}};

opc_vectors opc_plan_vectors(opc_planner *planner)
{
    opc_vectors v = {opc_plan_parameter(planner, "width"), opc_plan_parameter(planner, "repeat")};
    opc_plan_define(planner, "WIDTH", v.width);
    opc_plan_define(planner, "REPEAT", v.repeat);
    if (is_for_speed(planner->c, planner->build))
        opc_plan_define(planner, "HALF_BITS", 1);
    return v;
}

static void append(walk *w, const walk_axis *axis)
{
    if (axis->size == 1)
        return;
    bool merges = w->rank > 0;
    for (int s = 0; s < STREAMS && merges; s++)
        merges = w->axis[w->rank - 1].pitch[s] == axis->pitch[s] * axis->size;
    int64_t outer = merges ? w->axis[--w->rank].size : 1;
    w->axis[w->rank] = *axis;
    w->axis[w->rank++].size *= outer;
}

/* Where a stream repeats along an axis, the axis becomes two. It must repeat a whole number of
 * times. */
static bool add_axis(walk *w, walk_axis inner, int dst_axis, const opc_stream *streams, int count)
{
    int64_t size = inner.size;
    for (int s = 0; s < count; s++) {
        inner.pitch[FIRST_SOURCE + s] = streams[s].pitch[dst_axis];
        if (streams[s].period[dst_axis])
            inner.size = opc_min(inner.size, streams[s].period[dst_axis]);
    }
    walk_axis outer = {.size = size / inner.size};
    for (int s = 0; s < FIRST_SOURCE; s++)
        outer.pitch[s] = inner.pitch[s] * inner.size;
    append(w, &outer);
    append(w, &inner);
    return size % inner.size == 0;
}

static bool make_walk(const opc_case *c, const opc_stream *streams, int count, walk *w)
{
    static const int orders[][OPC_MAX_RANK] = {
        [OPC_PLAIN] = {0, 1, 2, 3, 4, 5},
        [OPC_CHANNELS_LAST] = {0, 2, 3, 4, 5, 1},
    };
    opc_geometry dst = opc_geometry_of(&c->dst);
    opc_geometry dense = opc_geometry_of(&(opc_tensor){.shape = c->dst.shape});
    *w = (walk){.origin[DST] = dst.origin};
    for (int s = 0; s < count; s++)
        w->origin[FIRST_SOURCE + s] = streams[s].origin;
    bool full = opc_chain_has_scope(&c->post, OPC_PER_ELEMENT);
    bool channel = opc_chain_has_scope(&c->post, OPC_PER_CHANNEL);
    bool whole = opc_is_unblocked(c);
    for (int i = 0; i < OPC_MAX_RANK && whole; i++) {
        int a = orders[c->dst_layout][i];
        walk_axis axis = {dst.size[a],
                          {dst.pitch[a], full ? dense.pitch[a] : 0, channel && a == 1}};
        whole = add_axis(w, axis, a, streams, count);
    }
    return whole && w->rank <= OPC_MAX_RANK;
}

opc_stream opc_coordinate_stream(const opc_case *c, int axis, int64_t start, int64_t step)
{
    opc_stream stream = {.origin = start, .is_coordinate = true};
    stream.pitch[opc_geometry_axis(c->dst.shape.rank, axis)] = step;
    return stream;
}

opc_stream opc_position_stream(const opc_tensor *source)
{
    opc_geometry g = opc_geometry_of(source);
    opc_stream stream = {.origin = g.origin};
    memcpy(stream.pitch, g.pitch, sizeof g.pitch);
    return stream;
}

opc_stream opc_mapped_stream(const opc_index_map *map)
{
    opc_geometry g = opc_geometry_of(map->tensor);
    opc_stream stream = {.origin = g.origin};
    for (int i = 0; i < OPC_MAX_RANK; i++)
        if (map->stride[i]) {
            stream.pitch[map->dst_axis[i]] = g.pitch[i] * map->stride[i];
            stream.period[map->dst_axis[i]] = g.size[i];
        }
    return stream;
}

bool opc_can_walk(const opc_case *c, const opc_index_map *maps, int count)
{
    opc_stream streams[OPC_MAX_SOURCES];
    for (int s = 0; s < count; s++)
        streams[s] = opc_mapped_stream(&maps[s]);
    walk w;
    return make_walk(c, streams, count, &w);
}

/* Whether each stream that has neighbours in a row starts every row at a multiple of the width. */
static bool is_aligned(const walk *w, const opc_stream *streams, int count, int width)
{
    bool aligned = w->rank > 0 && width != 3;
    for (int s = 0; s < FIRST_SOURCE + count && aligned; s++) {
        opc_stream own = s < FIRST_SOURCE ? (opc_stream){0} : streams[s - FIRST_SOURCE];
        if (w->axis[w->rank - 1].pitch[s] != 1 || own.is_coordinate)
            continue;
        aligned = (w->origin[s] | own.jumps) % width == 0;
        for (int i = 0; i < w->rank - 1; i++)
            aligned &= w->axis[i].pitch[s] % width == 0;
    }
    return aligned;
}

/* A stream may leave its buffer, where the kernel reads nothing, but must not overflow there. */
static void plan_stream(opc_planner *planner, const walk *w, int stream, int64_t *fields)
{
    double reach = fabs((double)w->origin[stream]);
    for (int i = 0; i < w->rank; i++) {
        fields[OPC_MAX_RANK - w->rank + i] = w->axis[i].pitch[stream];
        reach += fabs((double)w->axis[i].pitch[stream]) * (double)(w->axis[i].size - 1);
    }
    fields[OPC_MAX_RANK] = w->origin[stream];
    opc_plan_reach(planner, reach);
}

void opc_plan_streams(opc_planner *planner, const opc_stream *streams, int count,
                      const char *kernel)
{
    walk w;
    make_walk(planner->c, streams, count, &w);
    opc_vectors v = opc_plan_vectors(planner);
    opc_plan_define(planner, "ALIGNED",
                    planner->build != OPC_GENERIC && is_aligned(&w, streams, count, v.width));

    int64_t *sizes = opc_plan_array(planner, "WALK", OPC_MAX_RANK), runs = 1;
    for (int i = 0; i < OPC_MAX_RANK; i++) {
        int from = i - (OPC_MAX_RANK - w.rank);
        sizes[i] = from < 0 ? 1 : w.axis[from].size;
        runs *= i == OPC_MAX_RANK - 1 ? opc_ceil_div(sizes[i], v.width) : sizes[i];
    }
    int64_t *fields =
        opc_plan_array(planner, "STREAMS", (FIRST_SOURCE + count) * (OPC_MAX_RANK + 1));
    for (int s = 0; s < FIRST_SOURCE + count; s++)
        plan_stream(planner, &w, s, fields + s * (OPC_MAX_RANK + 1));
    opc_plan_source(planner, "walk.cl");
    opc_plan_launch_items(planner, kernel, opc_ceil_div(runs, v.repeat));
}

void opc_plan_walk(opc_planner *planner, const opc_index_map *maps, int count, int room,
                   const char *kernel)
{
    opc_stream streams[OPC_MAX_SOURCES] = {0};
    for (int s = 0; s < count; s++)
        streams[s] = opc_mapped_stream(&maps[s]);
    opc_plan_streams(planner, streams, room, kernel);
}

void opc_plan_copy_vectors(opc_planner *planner, const opc_index_map *map)
{
    opc_plan_input(planner, 0);
    opc_plan_walk(planner, map, 1, 1, "copy_vector");
    opc_plan_source(planner, "copy_vector.cl");
}

void opc_plan_copy_elements(opc_planner *planner, const opc_index_map *map, const char *file,
                            const char *kernel)
{
    opc_plan_input(planner, 0);
    opc_plan_tensor(planner, "SRC", map->tensor);
    memcpy(opc_plan_array(planner, "DST_AXIS", OPC_MAX_RANK), map->dst_axis, sizeof map->dst_axis);
    opc_plan_source(planner, file);
    opc_plan_launch_items(planner, kernel, opc_elements(&planner->c->dst.shape));
}
