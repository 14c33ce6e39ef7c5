/* norm's generator and classes. */
#include "conformance/cases/row.h"
#include "ref/ops/norm/norm.h"

static opc_norm_params *params(opc_draft *d)
{
    return (opc_norm_params *)d->c.params;
}

static int64_t length_from(const opc_shape *shape, int64_t axis)
{
    return opc_rows_of(shape, ~0u << axis).length;
}

/* Rows of one or two elements say little about a variance, and very long ones hide a lost term. */
static void resize(opc_draft *d, const opc_shape *dst)
{
    opc_norm_params *p = params(d);
    p->src = *dst;
    int last = dst->rank - 1;
    if (p->mode == OPC_NORM_GROUP && last > 0) {
        while (dst->dim[1] % p->groups)
            p->groups--;
        if (length_from(dst, 1) / p->groups > 1024)
            p->groups = dst->dim[1];
        int64_t length = length_from(dst, 1) / p->groups;
        if (length > 2 && length <= 1024)
            return;
    }
    p->mode = p->mode == OPC_NORM_GROUP ? OPC_NORM_LAYER : p->mode;
    p->groups = 1;
    if (p->axis == OPC_AUTO || p->axis > last || length_from(dst, p->axis) > 1024)
        p->axis = last;
    while (p->axis > 0 && length_from(dst, p->axis) < 3)
        p->axis--;
    if (length_from(dst, p->axis) < 3)
        p->mode = OPC_NORM_RMS;
}

static void set_mode(opc_draft *d, opc_norm_mode mode)
{
    opc_norm_params *p = params(d);
    p->mode = mode;
    p->groups = opc_draw(d, 1, 8);
    p->axis =
        mode == OPC_NORM_GROUP || opc_one_in(d, 2) ? OPC_AUTO : opc_draw(d, 0, p->src.rank - 1);
    resize(d, &d->c.dst.shape);
}

static bool set_extent(opc_draft *d, opc_tile_axis axis, int64_t extent)
{
    opc_norm_params *p = params(d);
    if (axis != OPC_TILE_TAPS)
        return false;
    opc_stretch_axis(&d->c.dst.shape, p->src.rank - 1, extent);
    p->mode = p->mode == OPC_NORM_GROUP ? OPC_NORM_LAYER : p->mode;
    p->axis = OPC_AUTO;
    resize(d, &d->c.dst.shape);
    return true;
}

static void draw_keys(opc_draft *d)
{
    static const double epsilons[] = {1e-5, 1e-5, 1e-6, 1e-12, 0.01, 0.5};
    opc_norm_params *p = params(d);
    set_mode(d, opc_draw(d, OPC_NORM_LAYER, OPC_NORM_GROUP));
    p->eps = opc_to_f32(epsilons[opc_draw(d, 0, OPC_COUNT(epsilons) - 1)]);
    p->affine = opc_draw(d, OPC_AFFINE_NONE, OPC_AFFINE_BOTH);
    p->variance = opc_one_in(d, 4) ? OPC_NORM_ONE_PASS : OPC_NORM_CENTRED;
}

/* Most outputs of a sparse row are zero, unless a mean or a shift moves them. */
static double result_size(opc_draft *d)
{
    if (d->c.fill == OPC_SPARSE && d->steps != OPC_NO_STEPS && d->c.terms > 16)
        d->c.fill = OPC_UNIFORM;
    if (d->c.fill == OPC_SPARSE)
        params(d)->affine = OPC_AFFINE_BOTH;
    return 1.25;
}

static bool has_squared_tail(const opc_case *c)
{
    return opc_norm_of(c)->mode == OPC_NORM_RMS && c->terms > 4 && c->terms % 4;
}

static void to_squared_tail(opc_draft *d)
{
    params(d)->mode = OPC_NORM_RMS;
    int64_t runs = opc_draw(d, 1, 20);
    set_extent(d, OPC_TILE_TAPS, 4 * runs + opc_draw(d, 1, 3));
}

static bool has_scaled_groups(const opc_case *c)
{
    const opc_norm_params *p = opc_norm_of(c);
    return p->groups > 1 && p->row.dim[1] > 1 && p->affine;
}

static void to_scaled_groups(opc_draft *d)
{
    opc_norm_params *p = params(d);
    p->mode = OPC_NORM_GROUP;
    p->axis = OPC_AUTO;
    p->groups = opc_draw(d, 2, 4);
    p->affine = OPC_AFFINE_BOTH;
    opc_shape dst = opc_draw_shape(d, (int)opc_draw(d, 2, 4));
    opc_stretch_axis(&dst, 1, p->groups * opc_draw(d, 3, 10));
    opc_draft_resize(d, &dst);
}

static bool has_several_axes(const opc_case *c)
{
    const opc_norm_params *p = opc_norm_of(c);
    return p->mode != OPC_NORM_GROUP && c->terms > p->src.dim[p->src.rank - 1] && p->affine;
}

static void to_several_axes(opc_draft *d)
{
    opc_norm_params *p = params(d);
    p->mode = OPC_PICK(d, OPC_NORM_LAYER, OPC_NORM_RMS);
    p->axis = opc_max(p->src.rank - 2, 0);
    p->affine = OPC_PICK(d, OPC_AFFINE_SCALE, OPC_AFFINE_BOTH);
    resize(d, &d->c.dst.shape);
}

static bool is_far_from_zero(const opc_case *c)
{
    const opc_norm_params *p = opc_norm_of(c);
    return c->fill == OPC_WIDE && c->type == OPC_F32 && p->mode != OPC_NORM_RMS && !p->variance &&
           c->terms <= OPC_NORM_OFFSET_TERMS && opc_elements(&p->src) > c->terms;
}

static void to_far_from_zero(opc_draft *d)
{
    params(d)->mode = OPC_NORM_LAYER;
    params(d)->variance = OPC_NORM_CENTRED;
    set_extent(d, OPC_TILE_TAPS, opc_draw(d, 6, 60));
    d->c.fill = OPC_WIDE;
    d->c.type = d->c.dst_type = OPC_F32;
}

static bool has_one_pass(const opc_case *c)
{
    return opc_norm_of(c)->variance == OPC_NORM_ONE_PASS;
}

static void to_one_pass(opc_draft *d)
{
    set_mode(d, OPC_PICK(d, OPC_NORM_LAYER, OPC_NORM_GROUP));
    params(d)->variance = OPC_NORM_ONE_PASS;
}

static void list_long_loops(opc_draft *d)
{
    opc_emit(d, "src=2x70001 mode=rms fill=exact");
    if (d->level > OPC_SMOKE)
        opc_emit(d, "src=1x4x190x191 mode=group groups=2 affine=both fill=sparse");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x9x16 type=f16 halo=15000");
}

static const opc_edge_class classes[] = {
    {"squared_tail", "An RMS norm whose row ends inside a vector", OPC_SMOKE, has_squared_tail,
     .steer = to_squared_tail},
    {"scaled_groups", "Several groups, whose channels each have their own scale", OPC_SMOKE,
     has_scaled_groups, .steer = to_scaled_groups},
    {"several_axes", "Rows, and a scale, of more than one axis", OPC_SMOKE, has_several_axes,
     .steer = to_several_axes},
    {"far_from_zero", "Rows whose variance the mean of squares cannot give", OPC_SMOKE,
     is_far_from_zero, .steer = to_far_from_zero},
    {"one_pass", "The variance may come from the mean of squares", OPC_SMOKE, has_one_pass,
     .steer = to_one_pass},
    OPC_LONG_LOOP_CLASS(list_long_loops),
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_norm_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){opc_draw_float_source, draw_keys, NULL},
    .result_size = result_size,
    .classes = {opc_row_classes, classes},
    .without = (const char *const[]){OPC_WITHOUT_TIES, NULL},
    .extent = opc_row_length,
    .set_extent = set_extent,
};
