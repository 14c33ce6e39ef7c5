/* gather's generator and classes. */
#include "conformance/cases/draft.h"
#include "ref/ops/gather/gather.h"

/* The output's `rank` axes from `axis` on are the indices', which pick among `size` positions. */
static void set_axes(opc_draft *d, int axis, int rank, int64_t size)
{
    opc_gather_params *p = (opc_gather_params *)d->c.params;
    const opc_shape *dst = &d->c.dst.shape;
    *p = (opc_gather_params){{.rank = dst->rank + 1 - rank}, {.rank = rank}, axis};
    memcpy(p->indices.dim, dst->dim + axis, (size_t)rank * sizeof *dst->dim);
    for (int i = 0; i < p->src.rank; i++)
        p->src.dim[i] = i == axis ? size : dst->dim[opc_gather_kept_axis(p, i)];
    d->c.halo.rank = 1;
}

static void resize(opc_draft *d, const opc_shape *dst)
{
    int axis = opc_one_in(d, 3) ? 0 : (int)opc_draw(d, 0, dst->rank - 1);
    int rank = opc_one_in(d, 2) ? 1 : (int)opc_draw(d, 1, dst->rank - axis);
    set_axes(d, axis, rank, opc_draw(d, 2, rank == dst->rank ? 60 : 11));
}

static bool is_embedding(const opc_case *c)
{
    const opc_gather_params *p = opc_gather_of(c);
    return p->axis == 0 && p->src.rank == 2 && p->src.dim[1] > 1;
}

static void to_embedding(opc_draft *d)
{
    opc_draft_set_rank(d, (int)opc_draw(d, 2, 3));
    set_axes(d, 0, d->c.dst.shape.rank - 1, opc_draw(d, 20, 90));
}

static bool picks_in_rows(const opc_case *c)
{
    const opc_gather_params *p = opc_gather_of(c);
    return p->axis > 0 && p->axis == p->src.rank - 1;
}

static void to_picks_in_rows(opc_draft *d)
{
    set_axes(d, d->c.dst.shape.rank - 1, 1, opc_draw(d, 2, 40));
}

static bool picks_channels(const opc_case *c)
{
    return opc_gather_of(c)->axis == 1 && c->layout >= OPC_C16 && c->input[0].shape.dim[1] > 32;
}

static void to_picked_channels(opc_draft *d)
{
    d->c.layout = OPC_PICK(d, OPC_C16, OPC_N4C32);
    set_axes(d, d->c.dst.shape.rank > 1, 1, opc_draw(d, 33, 50));
}

static bool has_long_axis(const opc_case *c)
{
    return opc_gather_of(c)->src.dim[opc_gather_of(c)->axis] > 65536;
}

static void list_long_axes(opc_draft *d)
{
    opc_emit(d, "src=128256x2 indices=40 type=s8");
    if (d->level > OPC_SMOKE) /* an index above 2^24 is no f32 */
        opc_emit(d, "src=20000003 indices=9x30 type=u8");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=81003x27001 indices=70 type=u8");
}

static const opc_edge_class classes[] = {
    {"embedding", "Whole rows of a table", OPC_SMOKE, is_embedding, .steer = to_embedding},
    {"last_axis", "Single elements of each row", OPC_SMOKE, picks_in_rows,
     .steer = to_picks_in_rows},
    {"blocked_channels", "Channels from several blocks", OPC_SMOKE, picks_channels,
     .steer = to_picked_channels},
    {"long_axis", "Indices past 16 bits, as in a large vocabulary", OPC_SMOKE, has_long_axis,
     .list = list_long_axes},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_gather_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){NULL},
    .result_size = opc_source_size,
    .classes = {classes},
};
