/* rope's generator and classes. */
#include "conformance/cases/draft.h"
#include "ref/ops/rope/rope.h"

static opc_rope_params *params(opc_draft *d)
{
    return (opc_rope_params *)d->c.params;
}

static void set_row(opc_draft *d, int64_t length, int64_t dims)
{
    opc_shape *dst = &d->c.dst.shape;
    dst->dim[dst->rank - 1] = length;
    params(d)->src = *dst;
    params(d)->dims = dims;
}

static void resize(opc_draft *d, const opc_shape *dst)
{
    int64_t length = opc_max(dst->dim[dst->rank - 1], 2);
    set_row(d, length, 2 * (opc_one_in(d, 3) ? opc_draw(d, 1, length / 2) : length / 2));
}

static void draw_mode(opc_draft *d)
{
    params(d)->mode = OPC_PICK(d, OPC_ROPE_HALVES, OPC_ROPE_PAIRS);
    if (opc_one_in(d, 3))
        d->c.layout = d->c.dst_layout = OPC_PLAIN;
}

/* The tables of fill=exact make the turned elements far larger than the copied ones. */
static double result_size(opc_draft *d)
{
    return 1.2 * opc_source_size(d) * opc_input_size(d, OPC_ROPE_COS);
}

static bool has_pitched_tail(const opc_case *c)
{
    const opc_tensor *src = &c->input[OPC_ROPE_SRC];
    return opc_rope_of(c)->dims != OPC_AUTO && src->halo[src->shape.rank - 1];
}

static void to_pitched_tail(opc_draft *d)
{
    int64_t dims = 2 * opc_draw(d, 1, 8);
    set_row(d, dims + opc_draw(d, 1, 9), dims);
    d->c.halo = (opc_shape){1, {opc_draw(d, 1, 2)}};
}

static bool splits_vector(const opc_case *c)
{
    return opc_rope_of(c)->mode == OPC_ROPE_HALVES && opc_rope_of(c)->rotated % 8;
}

static void to_split_vector(opc_draft *d)
{
    int64_t pairs = 4 * opc_draw(d, 0, 3);
    set_row(d, 2 * (pairs + opc_draw(d, 1, 3)), OPC_AUTO);
    params(d)->mode = OPC_ROPE_HALVES;
}

static bool has_heads(const opc_case *c)
{
    const opc_rope_params *p = opc_rope_of(c);
    return p->src.rank == 4 && p->src.dim[1] > 1 && p->rotated % 32 == 0;
}

static void to_heads(opc_draft *d)
{
    opc_shape dst = {4, {1, 3, OPC_PICK(d, 1, 2, 5), 1}};
    opc_draft_resize(d, &dst);
    int64_t length = OPC_PICK(d, 64, 80, 128);
    set_row(d, length, length == 80 ? 32 : OPC_AUTO);
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x9x16 type=f16 halo=15000");
}

static const opc_edge_class classes[] = {
    {"pitched_tail", "Elements past dims, in rows that have a halo", OPC_SMOKE, has_pitched_tail,
     .steer = to_pitched_tail},
    {"split_vector", "Halves that meet inside a vector", OPC_SMOKE, splits_vector,
     .steer = to_split_vector},
    {"heads", "Several heads of a real size, which share the tables", OPC_SMOKE, has_heads,
     .steer = to_heads},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_rope_case_generator = {
    .min_rank = 2,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){draw_mode, NULL},
    .result_size = result_size,
    .classes = {classes},
    .without = (const char *const[]){"one_output", "wrap", "byte_extremes", NULL},
};
