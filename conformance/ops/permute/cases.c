/* permute's generator and classes. */
#include "conformance/cases/draft.h"
#include "ref/ops/permute/permute.h"

/* Gives the output this shape, in a random order of the source's first `shuffled` axes. */
static void shuffle(opc_draft *d, const opc_shape *dst, int shuffled)
{
    opc_permute_params *p = (opc_permute_params *)d->c.params;
    p->src.rank = p->order.count = dst->rank;
    for (int axis = 0; axis < dst->rank; axis++) {
        int other = axis < shuffled ? (int)opc_draw(d, 0, axis) : axis;
        p->order.item[axis] = p->order.item[other];
        p->order.item[other] = axis;
    }
    for (int axis = 0; axis < dst->rank; axis++)
        p->src.dim[opc_permuted_axis(&d->c, axis)] = dst->dim[axis];
}

static void resize(opc_draft *d, const opc_shape *dst)
{
    shuffle(d, dst, dst->rank);
}

static bool moves_whole_rows(const opc_case *c)
{
    int last = c->dst.shape.rank - 1;
    return opc_permuted_axis(c, last) == last && opc_permuted_axis(c, 0) != 0;
}

static void to_whole_rows(opc_draft *d)
{
    shuffle(d, &d->c.dst.shape, d->c.dst.shape.rank - 1);
}

static bool is_not_its_own_inverse(const opc_case *c)
{
    return opc_permuted_axis(c, opc_permuted_axis(c, 0)) != 0;
}

/* With equal sizes, a kernel that applies the inverse order stays inside its buffers. */
static void to_cube(opc_draft *d)
{
    opc_draft_resize(d, &(opc_shape){(int)opc_draw(d, 3, 5), {3, 3, 3, 3, 3}});
}

static bool transposes_matrix(const opc_case *c)
{
    const opc_shape *dst = &c->dst.shape;
    int last = dst->rank - 1;
    return last && opc_permuted_axis(c, last - 1) == last && dst->dim[last] > 16 &&
           dst->dim[last - 1] > 16;
}

static void to_matrix(opc_draft *d)
{
    opc_shape dst = {3, {opc_draw(d, 1, 2)}};
    for (int axis = 1; axis < 3; axis++)
        dst.dim[axis] = opc_draw(d, 17, 50);
    opc_draft_resize(d, &dst);
    *(opc_permute_params *)d->c.params =
        (opc_permute_params){{3, {dst.dim[0], dst.dim[2], dst.dim[1]}}, {3, {0, 2, 1}}};
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=27001x3x27001 order=1,0,2 type=u8");
}

static const opc_edge_class classes[] = {
    {"whole_rows", "The last axis stays last, as when heads are split", OPC_SMOKE, moves_whole_rows,
     .steer = to_whole_rows},
    {"cycle", "An order that differs from its inverse", OPC_SMOKE, is_not_its_own_inverse,
     .steer = to_cube},
    {"matrix", "The last two axes swap, and each spans several tiles", OPC_SMOKE, transposes_matrix,
     .steer = to_matrix},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_permute_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){NULL},
    .result_size = opc_source_size,
    .classes = {classes},
};
