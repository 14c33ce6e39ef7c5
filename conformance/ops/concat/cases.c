/* concat's generator and classes. */
#include "conformance/cases/draft.h"
#include "ref/ops/concat/concat.h"

/* Cuts the output into sources along an axis, which grows if it has too few positions. */
static void cut(opc_draft *d, int axis, int64_t sources)
{
    opc_concat_params *p = (opc_concat_params *)d->c.params;
    opc_shape *dst = &d->c.dst.shape;
    dst->dim[axis] = opc_max(dst->dim[axis], sources);
    p->axis = axis;
    p->src.count = (int)sources;
    for (int i = 0; i < sources; i++) {
        p->src.item[i] = *dst;
        p->src.item[i].dim[axis] = 1;
    }
    for (int64_t left = dst->dim[axis] - sources; left;) {
        int64_t share = opc_draw(d, 1, opc_ceil_div(left, 2));
        p->src.item[opc_draw(d, 0, sources - 1)].dim[axis] += share;
        left -= share;
    }
}

static void resize(opc_draft *d, const opc_shape *dst)
{
    int axis = opc_one_in(d, 3) ? dst->rank > 1 : (int)opc_draw(d, 0, dst->rank - 1);
    for (int tries = 0; tries < dst->rank && dst->dim[axis] == 1; tries++)
        axis = (axis + 1) % dst->rank;
    int64_t sources = OPC_PICK(d, 2, 2, 2, 3, 3, 4, 6);
    cut(d, axis, opc_max(opc_min(sources, dst->dim[axis]), 2));
}

static bool has_most_sources(const opc_case *c)
{
    return opc_concat_of(c)->src.count == OPC_MAX_SOURCES;
}

static void to_most_sources(opc_draft *d)
{
    cut(d, (int)opc_concat_of(&d->c)->axis, OPC_MAX_SOURCES);
}

/* Whether the second source starts inside one of the output's blocks. */
static bool joins_in_block(const opc_case *c, int axis, int64_t block)
{
    const opc_concat_params *p = opc_concat_of(c);
    return p->axis == axis && opc_concat_length(p, 0) % block;
}

static bool splits_block(const opc_case *c)
{
    return c->layout == c->dst_layout && c->layout >= OPC_C16 &&
           (joins_in_block(c, 1, 16) || (c->layout == OPC_N4C32 && joins_in_block(c, 0, 4)));
}

static void to_split_block(opc_draft *d)
{
    d->c.layout = d->c.dst_layout = OPC_PICK(d, OPC_C16, OPC_C16, OPC_N4C32);
    int axis = d->c.dst.shape.rank > 1 && (d->c.layout == OPC_C16 || opc_one_in(d, 2));
    cut(d, axis, opc_draw(d, 2, 3));
}

static int fastest_axis(const opc_case *c)
{
    return c->dst_layout == OPC_CHANNELS_LAST ? c->dst.shape.rank > 1 : c->dst.shape.rank - 1;
}

static bool splits_vector(const opc_case *c)
{
    return c->dst_layout <= OPC_CHANNELS_LAST && joins_in_block(c, fastest_axis(c), 4);
}

static void to_split_vector(opc_draft *d)
{
    d->c.layout = d->c.dst_layout = OPC_PICK(d, OPC_PLAIN, OPC_CHANNELS_LAST);
    d->c.dst.shape.dim[fastest_axis(&d->c)] = opc_draw(d, 5, 23);
    cut(d, fastest_axis(&d->c), opc_draw(d, 2, 4));
}

static bool appends_one(const opc_case *c)
{
    const opc_concat_params *p = opc_concat_of(c);
    return p->axis == c->dst.shape.rank - 2 && p->src.count == 2 && opc_concat_length(p, 0) > 1 &&
           opc_concat_length(p, 1) == 1;
}

static void list_appended(opc_draft *d)
{
    opc_emit(d, "src=1x2x17x16,1x2x1x16 axis=2 type=f16");
    opc_emit(d, "src=2x3x8x20,2x3x1x20 axis=2");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x2x27001x27001,1x1x27001x27001 type=u8");
}

static const opc_edge_class classes[] = {
    {"eight_sources", "The most sources that there can be", OPC_SMOKE, has_most_sources,
     .steer = to_most_sources},
    {"split_block", "A source that starts among the spare lanes of the one before", OPC_SMOKE,
     splits_block, .steer = to_split_block},
    {"split_vector", "A source that starts inside a vector of the output", OPC_SMOKE, splits_vector,
     .steer = to_split_vector},
    {"appended_row", "One row after many, as when a key-value cache grows", OPC_SMOKE, appends_one,
     .list = list_appended},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_concat_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){NULL},
    .result_size = opc_source_size,
    .classes = {classes},
    .without = (const char *const[]){"one_output", NULL},
};
