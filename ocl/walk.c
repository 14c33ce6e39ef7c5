#include "ocl/walk.h"

#include "ocl/post.h"

/* From this many outputs on, vectors are chosen for speed. */
#define LARGE (1 << 20)

/* A stream is a position that is an affine function of the walk's coordinates. */
enum { DST, DENSE, CHANNEL, FIRST_SOURCE, STREAMS = FIRST_SOURCE + OPC_MAX_SOURCES };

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

opc_vectors opc_plan_vectors(opc_plan *plan)
{
    static const int widths[] = {4, 8, 16, 2, 3};
    const opc_case *c = plan->c;
    bool generic = plan->build == OPC_GENERIC;
    /* The seed picks the width, since it stays while a failing case is reduced. */
    opc_vectors v = {widths[c->seed % OPC_COUNT(widths)], 1};
    if (opc_elements(&c->dst.shape) >= LARGE && !generic)
        v = (opc_vectors){16 / (int)opc_max(opc_types[c->type].size, opc_types[c->dst_type].size),
                          4};
    if (generic && (c->op != &opc_convert_op || opc_chain_is_transcendental(&c->post)))
        v.width = 4;
    opc_plan_flavour(plan, "WIDTH", v.width);
    opc_plan_flavour(plan, "REPEAT", v.repeat);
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

/* Where a source repeats along an axis, the axis becomes two. It must repeat a whole number of
 * times. */
static bool add_axis(walk *w, walk_axis inner, int dst_axis, const opc_view *views,
                     const opc_geometry *sources, int count)
{
    int64_t size = inner.size;
    for (int s = 0; s < count; s++)
        for (int i = 0; i < OPC_MAX_RANK; i++)
            if (views[s].stride[i] && views[s].dst_axis[i] == dst_axis) {
                inner.pitch[FIRST_SOURCE + s] = sources[s].pitch[i] * views[s].stride[i];
                inner.size = opc_min(inner.size, sources[s].size[i]);
            }
    walk_axis outer = {.size = size / inner.size};
    for (int s = 0; s < FIRST_SOURCE; s++)
        outer.pitch[s] = inner.pitch[s] * inner.size;
    append(w, &outer);
    append(w, &inner);
    return size % inner.size == 0;
}

static bool make_walk(const opc_case *c, const opc_view *views, int count, walk *w)
{
    static const int orders[][OPC_MAX_RANK] = {
        [OPC_PLAIN] = {0, 1, 2, 3, 4, 5},
        [OPC_CHANNELS_LAST] = {0, 2, 3, 4, 5, 1},
    };
    opc_geometry dst = opc_geometry_of(&c->dst), sources[OPC_MAX_SOURCES];
    opc_geometry dense = opc_geometry_of(&(opc_tensor){.shape = c->dst.shape});
    *w = (walk){.origin[DST] = dst.origin};
    for (int s = 0; s < count; s++) {
        sources[s] = opc_geometry_of(views[s].tensor);
        w->origin[FIRST_SOURCE + s] = sources[s].origin;
    }
    bool full = opc_chain_has_scope(&c->post, OPC_PER_ELEMENT);
    bool channel = opc_chain_has_scope(&c->post, OPC_PER_CHANNEL);
    bool whole = opc_is_unblocked(c);
    for (int i = 0; i < OPC_MAX_RANK && whole; i++) {
        int a = orders[c->dst_layout][i];
        walk_axis axis = {dst.size[a],
                          {dst.pitch[a], full ? dense.pitch[a] : 0, channel && a == 1}};
        whole = add_axis(w, axis, a, views, sources, count);
    }
    return whole && w->rank <= OPC_MAX_RANK;
}

bool opc_can_walk(const opc_case *c, const opc_view *views, int count)
{
    walk w;
    return make_walk(c, views, count, &w);
}

/* Whether each stream that has neighbours in a row starts every row at a multiple of the width. */
static bool is_aligned(const walk *w, int width)
{
    bool aligned = w->rank > 0 && width != 3;
    for (int s = 0; s < STREAMS && aligned; s++) {
        if (w->axis[w->rank - 1].pitch[s] != 1)
            continue;
        aligned = w->origin[s] % width == 0;
        for (int i = 0; i < w->rank - 1; i++)
            aligned &= w->axis[i].pitch[s] % width == 0;
    }
    return aligned;
}

void opc_plan_walk(opc_plan *plan, const opc_view *views, int count, int room, const char *kernel)
{
    walk w;
    make_walk(plan->c, views, count, &w);
    opc_vectors v = opc_plan_vectors(plan);
    opc_plan_flavour(plan, "ALIGNED", plan->build != OPC_GENERIC && is_aligned(&w, v.width));

    int64_t *sizes = opc_plan_array(plan, "WALK", OPC_MAX_RANK), runs = 1;
    int64_t *streams = opc_plan_array(plan, "STREAMS", (FIRST_SOURCE + room) * (OPC_MAX_RANK + 1));
    for (int i = 0; i < OPC_MAX_RANK; i++) {
        int from = i - (OPC_MAX_RANK - w.rank);
        walk_axis axis = from < 0 ? (walk_axis){.size = 1} : w.axis[from];
        sizes[i] = axis.size;
        runs *= i == OPC_MAX_RANK - 1 ? opc_ceil_div(axis.size, v.width) : axis.size;
        for (int s = 0; s < FIRST_SOURCE + count; s++)
            streams[s * (OPC_MAX_RANK + 1) + i] = axis.pitch[s];
    }
    for (int s = 0; s < FIRST_SOURCE + count; s++)
        streams[s * (OPC_MAX_RANK + 1) + OPC_MAX_RANK] = w.origin[s];
    opc_plan_source(plan, "walk.cl");
    opc_plan_launch_items(plan, kernel, opc_ceil_div(runs, v.repeat));
}

void opc_plan_copy_vectors(opc_plan *plan, const opc_view *view)
{
    opc_plan_input(plan, 0);
    opc_plan_walk(plan, view, 1, 1, "copy_vector");
    opc_plan_source(plan, "copy_vector.cl");
}
