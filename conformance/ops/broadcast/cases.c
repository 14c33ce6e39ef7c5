/* broadcast's generator and classes. */
#include "conformance/cases/draft.h"
#include "ref/ops/broadcast/broadcast.h"

static opc_broadcast_params *params(opc_draft *d)
{
    return (opc_broadcast_params *)d->c.params;
}

/* The source lacks the axes in `inserted`, and has `sizes` along the others. */
static void set_source(opc_broadcast_params *p, const opc_shape *sizes, int64_t inserted)
{
    p->src.rank = p->axes.count = 0;
    for (int axis = 0; axis < sizes->rank; axis++)
        if (inserted >> axis & 1)
            p->axes.item[p->axes.count++] = axis;
        else
            p->src.dim[p->src.rank++] = sizes->dim[axis];
}

/* Each axis is copied, stretched from 1, or tiled. Few source values would tell little. */
static void resize(opc_draft *d, const opc_shape *dst)
{
    opc_shape sizes = *dst;
    int64_t inserted = 0;
    for (int axis = 0; axis < dst->rank; axis++) {
        int64_t how = opc_draw(d, 0, 5), size = how < 2 ? 1 : opc_draw(d, 1, dst->dim[axis]);
        if (how > 2 || opc_elements(&sizes) / sizes.dim[axis] * size < 6)
            continue;
        sizes.dim[axis] = size;
        inserted |= (int64_t)(how == 0) << axis;
    }
    params(d)->dst = *dst;
    set_source(params(d), &sizes, inserted);
}

static bool inserts_axes(const opc_case *c)
{
    return opc_broadcast_of(c)->src.rank < c->dst.shape.rank;
}

static void to_inserted_axes(opc_draft *d)
{
    opc_broadcast_params *p = params(d);
    set_source(p, &p->dst, opc_draw(d, 0, (1 << p->dst.rank) - 2));
    d->c.halo = (opc_shape){1, {opc_draw(d, 0, 1)}};
}

static void list_subsets(opc_draft *d, bool insert)
{
    for (int rank = 2; rank <= OPC_MAX_RANK; rank++)
        for (int subset = 1; subset < (1 << rank) - insert; subset++) {
            opc_broadcast_params p = {.dst = {rank, {2, 3, 4, 5, 2, 3}}};
            opc_shape sizes = p.dst;
            char list[32];
            opc_text axes = opc_text_over(list, sizeof list);
            for (int axis = 0; axis < rank; axis++)
                if (subset >> axis & 1) {
                    sizes.dim[axis] = 1;
                    opc_text_add(&axes, axes.length ? ",%d" : "%d", axis);
                }
            set_source(&p, &sizes, insert ? subset : 0);
            opc_emit(d, "src=%s dst=%s axes=%s halo=%d", opc_shape_text(&p.src).text,
                     opc_shape_text(&p.dst).text, insert ? list : "none", subset % 3 == 0);
        }
}

static void list_inserted_axes(opc_draft *d)
{
    list_subsets(d, true);
}

static void list_stretched_axes(opc_draft *d)
{
    list_subsets(d, false);
}

/* Whether the condition, in the sizes `in` and `out`, holds along some axis of the source. */
#define ALONG_SOME_AXIS(name, condition)                                \
    static bool name(const opc_case *c)                                 \
    {                                                                   \
        const opc_broadcast_params *p = opc_broadcast_of(c);            \
        for (int axis = 0; axis < p->dst.rank; axis++) {                \
            int64_t in = p->expanded.dim[axis], out = p->dst.dim[axis]; \
            if (p->source_axis[axis] >= 0 && (condition))               \
                return true;                                            \
        }                                                               \
        return false;                                                   \
    }

ALONG_SOME_AXIS(stretches, in == 1 && out > 1)
ALONG_SOME_AXIS(tiles_evenly, in > 1 && out > in && out % in == 0)
ALONG_SOME_AXIS(tiles_raggedly, out > in && out % in)
ALONG_SOME_AXIS(crops, out < in)

/* The last axis is the one that kernels vectorise, so it is chosen most often. */
static void set_axis(opc_draft *d, int64_t in, int64_t out)
{
    opc_broadcast_params *p = params(d);
    int axis = opc_one_in(d, 2) ? p->dst.rank - 1 : (int)opc_draw(d, 0, p->dst.rank - 1);
    set_source(p, &p->dst, 0);
    p->src.dim[axis] = in;
    d->c.dst.shape.dim[axis] = p->dst.dim[axis] = out;
}

static void to_stretch(opc_draft *d)
{
    set_axis(d, 1, opc_draw(d, 2, 19));
}

static void to_even_tiles(opc_draft *d)
{
    int64_t in = opc_draw(d, 2, 9);
    set_axis(d, in, in * opc_draw(d, 2, 3));
}

static void to_ragged_tiles(opc_draft *d)
{
    int64_t in = opc_draw(d, 2, 9);
    set_axis(d, in, 2 * in + opc_draw(d, 1, in - 1));
}

static void to_crop(opc_draft *d)
{
    int64_t out = opc_draw(d, 1, 17);
    set_axis(d, out + opc_draw(d, 1, 5), out);
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=3x7x1021 dst=1x3x27001x27001 type=u8");
}

static const opc_edge_class classes[] = {
    {"inserted_axes", "The source lacks axes: every subset of them", OPC_SMOKE, inserts_axes,
     to_inserted_axes, list_inserted_axes},
    {"stretched_axes", "Axes of size 1 repeat: every subset of them", OPC_SMOKE, stretches,
     to_stretch, list_stretched_axes},
    {"even_tiles", "An axis repeats a whole number of times", OPC_SMOKE, tiles_evenly,
     .steer = to_even_tiles},
    {"ragged_tiles", "An axis repeats, and its last copy is cut short", OPC_SMOKE, tiles_raggedly,
     .steer = to_ragged_tiles},
    {"cropped", "An axis is longer in the source", OPC_SMOKE, crops, .steer = to_crop},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_broadcast_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){NULL},
    .result_size = opc_source_size,
    .classes = {classes},
};
