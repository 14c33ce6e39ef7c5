/* reduction's generator and classes. */
#include "conformance/cases/row.h"
#include "ref/ops/reduction/reduction.h"

static opc_reduction_params *params(opc_draft *d)
{
    return (opc_reduction_params *)d->c.params;
}

static void set_rows(opc_draft *d, opc_shape src, unsigned axes)
{
    opc_reduction_params *p = params(d);
    if (src.rank != d->c.dst.shape.rank)
        d->c.halo = d->c.dst_halo = (opc_shape){1, {0}};
    p->src = d->c.dst.shape = src;
    p->rows = opc_rows_of(&src, axes);
    p->axes.count = 0;
    for (int axis = 0; axis < src.rank; axis++)
        if (axes >> axis & 1) {
            p->axes.item[p->axes.count++] = axis;
            d->c.dst.shape.dim[axis] = 1;
        }
}

/* A large output gains an axis to reduce. A small one gives up some of its own. */
static void resize(opc_draft *d, const opc_shape *dst)
{
    opc_shape src = *dst;
    if (opc_elements(dst) > 2000 && src.rank >= 2 && src.rank < OPC_MAX_RANK) {
        int axis = (int)opc_draw(d, 2, src.rank++);
        memmove(src.dim + axis + 1, src.dim + axis,
                (size_t)(src.rank - 1 - axis) * sizeof *src.dim);
        src.dim[axis] = OPC_PICK(d, 3, 4, 8, 13);
        set_rows(d, src, 1u << axis);
        return;
    }
    unsigned axes = 1u << (opc_one_in(d, 3) ? src.rank - 1 : opc_draw(d, 0, src.rank - 1));
    if (!opc_reduction_gives_index(params(d)->mode) && opc_one_in(d, 2))
        axes |= (unsigned)opc_draw(d, 0, (1 << src.rank) - 1);
    int64_t longest = __builtin_popcount(axes) > 2 ? 3 : __builtin_popcount(axes) > 1 ? 9 : 40;
    for (int axis = 0; axis < src.rank; axis++)
        if (axes >> axis & 1 && src.dim[axis] < 3)
            src.dim[axis] = opc_draw(d, 1, longest);
    set_rows(d, src, axes);
}

static bool set_extent(opc_draft *d, opc_tile_axis axis, int64_t extent)
{
    opc_shape src = params(d)->src;
    if (axis != OPC_TILE_TAPS)
        return false;
    int along = (int)params(d)->axes.item[params(d)->axes.count - 1];
    opc_stretch_axis(&src, along, extent);
    set_rows(d, src, 1u << along);
    return true;
}

static void set_mode(opc_draft *d, opc_reduction_mode mode)
{
    opc_reduction_params *p = params(d);
    p->mode = mode;
    if (opc_reduction_gives_index(mode))
        set_rows(d, p->src, 1u << (int)p->axes.item[p->axes.count - 1]);
}

static void draw_mode(opc_draft *d)
{
    set_mode(d, opc_one_in(d, 4) ? opc_draw(d, OPC_REDUCTION_SUM, OPC_REDUCTION_MEAN)
                                 : opc_draw(d, OPC_REDUCTION_SUM, OPC_REDUCTION_ARGMAX));
}

static void finish(opc_draft *d)
{
    if (opc_reduction_gives_index(params(d)->mode))
        d->c.dst_type = OPC_S32;
}

static double result_size(opc_draft *d)
{
    const opc_case *c = &d->c;
    opc_reduction_mode mode = params(d)->mode;
    double terms = (double)(c->fill == OPC_SPARSE ? opc_min(c->terms, 4) : c->terms);
    if (opc_reduction_gives_index(mode))
        return (double)c->terms;
    if (mode == OPC_REDUCTION_PROD)
        return !c->integer ? 2 : c->fill == OPC_WIDE ? 0x1p30 : 16;
    if (opc_reduction_selects(mode))
        return 1.3 * opc_source_size(d);
    bool cancels = c->type != OPC_U8 && c->fill != OPC_SAME_SIGN && opc_elements(&c->dst.shape) > 2;
    double sum = opc_source_size(d) * (cancels ? sqrt(terms) : terms);
    return mode == OPC_REDUCTION_MEAN ? sum / (double)c->terms
           : c->integer               ? fmin(sum, 0x1p30)
                                      : sum;
}

static bool reduces_spare_lanes(const opc_case *c)
{
    const opc_reduction_params *p = opc_reduction_of(c);
    return c->layout >= OPC_C16 && p->rows.axes & 2 && p->src.dim[1] % 16;
}

static void to_spare_lanes(opc_draft *d)
{
    opc_shape src = opc_draw_shape(d, 4);
    opc_stretch_axis(&src, 1, OPC_PICK(d, 3, 5, 17, 35));
    set_rows(d, src, 2);
    d->c.layout = OPC_PICK(d, OPC_C16, OPC_N4C32);
}

static bool has_split_axes(const opc_case *c)
{
    const opc_rows *rows = &opc_reduction_of(c)->rows;
    return rows->length > 2 && opc_row_index(rows, 0, rows->length - 1) !=
                                   opc_row_index(rows, 0, 1) * (rows->length - 1);
}

static void to_split_axes(opc_draft *d)
{
    params(d)->mode = opc_draw(d, OPC_REDUCTION_SUM, OPC_REDUCTION_MAX);
    opc_shape src = {.rank = 4};
    for (int axis = 0; axis < src.rank; axis++)
        src.dim[axis] = opc_draw(d, 2, 7);
    set_rows(d, src, (unsigned)OPC_PICK(d, 5, 9, 10, 13));
}

static bool has_tied_extremes(const opc_case *c)
{
    return opc_reduction_gives_index(opc_reduction_of(c)->mode) && c->fill == OPC_EXACT &&
           c->terms > 16;
}

static void to_tied_extremes(opc_draft *d)
{
    set_mode(d, OPC_PICK(d, OPC_REDUCTION_ARGMIN, OPC_REDUCTION_ARGMAX));
    set_extent(d, OPC_TILE_TAPS, opc_draw(d, 17, 90));
    d->c.fill = OPC_EXACT;
    d->steps = OPC_NO_STEPS;
}

static bool meets_nan(const opc_case *c)
{
    return opc_reduction_selects(opc_reduction_of(c)->mode) && c->fill == OPC_SPECIAL &&
           !opc_is_integer(c->type) && c->nan == OPC_NAN_PROPAGATE;
}

static void to_nan(opc_draft *d)
{
    set_mode(d, opc_draw(d, OPC_REDUCTION_MIN, OPC_REDUCTION_ARGMAX));
    set_extent(d, OPC_TILE_TAPS, opc_draw(d, 3, 9));
    d->c.type = d->c.dst_type = OPC_PICK(d, OPC_F32, OPC_F16);
    d->c.fill = OPC_SPECIAL;
    d->c.nan = OPC_NAN_PROPAGATE;
    d->steps = OPC_NO_STEPS;
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=2x70001 axes=1 mode=sum fill=exact");
    if (d->level == OPC_SMOKE)
        return;
    opc_emit(d, "src=3x128256 axes=1 mode=argmax");
    opc_emit(d, "src=3x263x257 axes=0,1,2 mode=mean type=s8 dst_type=f32 fill=exact");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x9x16 axes=1 type=s8 dst_type=s32 halo=15000");
}

static const opc_edge_class classes[] = {
    {"reduced_block", "Channels that do not fill their block, whose spare lanes must not count",
     OPC_SMOKE, reduces_spare_lanes, .steer = to_spare_lanes},
    {"split_axes", "Reduced axes with a kept one between them", OPC_SMOKE, has_split_axes,
     .steer = to_split_axes},
    {"tied_extremes", "Several equal extremes, of which the first must be named", OPC_SMOKE,
     has_tied_extremes, .steer = to_tied_extremes},
    {"nan_wins", "A minimum or maximum that must pass on a NaN, or name the first", OPC_SMOKE,
     meets_nan, .steer = to_nan},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_reduction_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){draw_mode, NULL},
    .result_size = result_size,
    .classes = {opc_row_classes, classes},
    .finish = finish,
    .extent = opc_row_length,
    .set_extent = set_extent,
};
