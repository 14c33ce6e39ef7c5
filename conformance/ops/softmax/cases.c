/* softmax's generator and classes. */
#include "conformance/cases/row.h"
#include "ref/ops/softmax/softmax.h"

static opc_softmax_params *params(opc_draft *d)
{
    return (opc_softmax_params *)d->c.params;
}

/* A row of one element has only one answer, so the axis moves to a longer one if there is any. */
static void resize(opc_draft *d, const opc_shape *dst)
{
    opc_softmax_params *p = params(d);
    p->src = *dst;
    int axis = p->axis == OPC_AUTO || p->axis >= dst->rank ? dst->rank - 1 : (int)p->axis;
    for (int i = 0; i < dst->rank && dst->dim[axis] == 1; i++)
        axis = (axis + dst->rank - 1) % dst->rank;
    p->axis = p->along = axis;
    opc_fit_mask(&p->mask, dst);
}

static bool set_extent(opc_draft *d, opc_tile_axis axis, int64_t extent)
{
    if (axis != OPC_TILE_TAPS)
        return false;
    opc_stretch_axis(&d->c.dst.shape, params(d)->along, extent);
    params(d)->axis = params(d)->along;
    resize(d, &d->c.dst.shape);
    return true;
}

static void draw_axis(opc_draft *d)
{
    opc_softmax_params *p = params(d);
    p->axis = opc_one_in(d, 2) ? OPC_AUTO : opc_draw(d, 0, p->src.rank - 1);
    resize(d, &d->c.dst.shape);
}

static void draw_scores(opc_draft *d)
{
    opc_softmax_params *p = params(d);
    p->scale = (double)OPC_PICK(d, 40, 40, 40, 5, 12, 100, -28) / 40;
    p->log = opc_one_in(d, 4);
    p->mask = opc_one_in(d, 3) ? opc_draw_mask(d, &p->src, p->along) : (opc_shape){0};
}

/* A narrow output or a post-op would turn the small probabilities of some fills into one value. */
static double result_size(opc_draft *d)
{
    opc_case *c = &d->c;
    bool tells_small = c->dst_type == OPC_F32 || c->dst_type == OPC_BF16;
    if ((c->fill == OPC_SPARSE && (!tells_small || d->steps > 0)) ||
        (c->fill == OPC_TIES && opc_is_integer(c->dst_type)))
        c->fill = OPC_UNIFORM;
    /* A masked element's logarithm is -Inf, of which post-ops and integers make little sense. */
    if (c->mask >= 0 && (d->steps > 0 || d->step || opc_is_integer(c->dst_type)))
        params(d)->log = 0;
    if (params(d)->log)
        return 1 + ilogb((double)c->terms);
    return (c->mask < 0 ? 1.5 : 3) / (double)c->terms;
}

static int64_t masked_length(const opc_case *c)
{
    const opc_softmax_params *p = opc_softmax_of(c);
    int axis = p->along - p->src.rank + p->mask.rank;
    return axis < 0 ? 1 : p->mask.dim[axis];
}

static bool masks_blocks(const opc_case *c)
{
    return masked_length(c) >= 64;
}

static void to_masked_blocks(opc_draft *d)
{
    set_extent(d, OPC_TILE_TAPS, opc_draw(d, 64, 700));
    params(d)->mask = opc_draw_mask(d, &params(d)->src, params(d)->along);
}

static bool shares_mask(const opc_case *c)
{
    int64_t elements = opc_elements(&opc_softmax_of(c)->mask);
    return masked_length(c) > 1 && elements > c->terms && elements < opc_elements(&c->dst.shape);
}

static void to_shared_mask(opc_draft *d)
{
    opc_softmax_params *p = params(d);
    p->axis = OPC_AUTO;
    opc_draft_resize(d, &(opc_shape){4, {2, 3, 4, opc_draw(d, 5, 40)}});
    p->mask = p->src;
    p->mask.dim[opc_draw(d, 0, 2)] = 1;
}

static bool has_strided_rows(const opc_case *c)
{
    return c->terms > 1 && c->row.step > 1;
}

static void to_strided_rows(opc_draft *d)
{
    params(d)->axis = opc_draw(d, 0, 1);
    resize(d, &d->c.dst.shape);
}

static bool has_deep_logarithms(const opc_case *c)
{
    return opc_softmax_of(c)->log && fabs(opc_softmax_of(c)->scale) >= 64 && c->fill == OPC_UNIFORM;
}

static void to_deep_logarithms(opc_draft *d)
{
    params(d)->log = 1;
    params(d)->scale = 100;
    d->c.fill = OPC_UNIFORM;
    d->c.dst_type = d->c.type;
    d->steps = OPC_NO_STEPS;
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=2x70001 fill=exact");
    if (d->level > OPC_SMOKE)
        opc_emit(d, "src=1x128256 type=f16 dst_type=f32 mask=128256 fill=sparse");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x9x16 type=f16 halo=15000");
}

static const opc_edge_class classes[] = {
    {"masked_blocks",
     "Whole leading blocks of a row are masked, so a running maximum meets only -Inf", OPC_SMOKE,
     masks_blocks, .steer = to_masked_blocks},
    {"shared_mask", "A mask that some axes share and others do not", OPC_SMOKE, shares_mask,
     .steer = to_shared_mask},
    {"strided_rows", "An axis that is not the last", OPC_SMOKE, has_strided_rows,
     .steer = to_strided_rows},
    {"deep_logarithms", "Logarithms of probabilities that f32 cannot hold", OPC_SMOKE,
     has_deep_logarithms, .steer = to_deep_logarithms},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_softmax_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){opc_draw_float_source, draw_axis, draw_scores, NULL},
    .result_size = result_size,
    .classes = {opc_row_classes, classes},
    .without = (const char *const[]){OPC_WITHOUT_TIES, NULL},
    .extent = opc_row_length,
    .set_extent = set_extent,
};
