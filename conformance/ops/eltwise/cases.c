/* eltwise's generator and classes. */
#include "conformance/cases/chain.h"
#include "ref/ops/eltwise/eltwise.h"

static opc_eltwise_params *params(opc_draft *d)
{
    return (opc_eltwise_params *)d->c.params;
}

/* Gives every input the whole shape, with no stride. */
static void set_inputs(opc_draft *d, int count, const opc_shape *dst)
{
    opc_eltwise_params *p = params(d);
    if (count != p->src.count)
        p->coeffs.count = 0;
    p->src.count = count;
    p->stride.count = 0;
    for (int i = 0; i < count; i++)
        p->src.item[i] = *dst;
}

static void resize(opc_draft *d, const opc_shape *dst)
{
    set_inputs(d, params(d)->src.count, dst);
}

static void set_mode(opc_draft *d, opc_eltwise_mode mode, int count)
{
    params(d)->mode = mode;
    params(d)->coeffs.count = 0;
    set_inputs(d, count, &d->c.dst.shape);
}

static void draw_mode(opc_draft *d)
{
    opc_eltwise_mode mode = opc_one_in(d, 4) ? OPC_MODE_SUM : opc_draw(d, 0, OPC_MODES - 1);
    if (mode == OPC_MODE_POW && opc_is_integer(d->c.type))
        mode = OPC_MODE_SUB;
    int64_t most = mode <= OPC_MODE_PROD || mode == OPC_MODE_XOR ? 5 : 3;
    bool two = (mode >= OPC_MODE_POW && mode <= OPC_MODE_GE) || opc_one_in(d, 2);
    set_mode(d, mode, two ? 2 : (int)opc_draw(d, 2, most));
}

static void set_coeffs(opc_draft *d)
{
    opc_eltwise_params *p = params(d);
    p->coeffs.count = p->src.count;
    for (int i = 0; i < p->src.count; i++)
        p->coeffs.item[i] =
            (double)OPC_PICK(d, -7, -2, -1, 1, 2, 3, 5) / (opc_is_integer(d->c.type) ? 1 : 2.5);
}

static void draw_coeffs(opc_draft *d)
{
    if (params(d)->mode == OPC_MODE_SUM && opc_one_in(d, 2))
        set_coeffs(d);
}

/* Makes the axes in `ones` of size 1, and may then drop leading ones. */
static void shrink(opc_draft *d, opc_shape *shape, int64_t ones)
{
    for (int axis = 0; axis < shape->rank; axis++)
        if (ones >> axis & 1)
            shape->dim[axis] = 1;
    while (shape->rank > 1 && shape->dim[0] == 1 && opc_one_in(d, 3))
        memmove(shape->dim, shape->dim + 1, (size_t)--shape->rank * sizeof *shape->dim);
}

static void broadcast_input(opc_draft *d, int input)
{
    opc_eltwise_params *p = params(d);
    shrink(d, &p->src.item[input], opc_draw(d, 1, (1 << p->src.item[input].rank) - 1));
}

static void draw_broadcast(opc_draft *d)
{
    int whole = (int)opc_draw(d, 0, params(d)->src.count - 1);
    for (int i = 0; i < params(d)->src.count; i++)
        if (i != whole && opc_one_in(d, 3))
            broadcast_input(d, i);
}

static void set_strides(opc_draft *d)
{
    opc_eltwise_params *p = params(d);
    p->stride.count = p->src.count;
    for (int i = 0; i < p->src.count; i++) {
        opc_shape *src = &p->src.item[i], *stride = &p->stride.item[i];
        *stride = (opc_shape){(int)opc_max(src->rank - 2, 1), {1}};
        for (int axis = 2; axis < src->rank; axis++) {
            int64_t step = stride->dim[axis - 2] = opc_draw(d, 1, src->rank > 4 ? 2 : 3);
            src->dim[axis] = (src->dim[axis] - 1) * step + opc_draw(d, 1, step);
        }
    }
}

static void draw_strides(opc_draft *d)
{
    if (opc_one_in(d, 5))
        set_strides(d);
}

/* Equal operands and zeros are rare under other fills, and fill=ties aims only sums and products.
 */
static void choose_fill(opc_draft *d)
{
    opc_eltwise_mode mode = params(d)->mode;
    opc_fill_kind *fill = &d->c.fill;
    bool needs_equals = mode == OPC_MODE_EQ || mode == OPC_MODE_NE || mode >= OPC_MODE_AND;
    bool special_will_do = mode == OPC_MODE_NE || mode == OPC_MODE_AND || mode == OPC_MODE_OR;
    if ((needs_equals && !(special_will_do && *fill == OPC_SPECIAL)) ||
        (mode > OPC_MODE_MAX && *fill == OPC_TIES) || (mode == OPC_MODE_POW && *fill == OPC_WIDE))
        *fill = OPC_EXACT;
}

static double result_size(opc_draft *d)
{
    const opc_eltwise_params *p = params(d);
    choose_fill(d);
    double each = opc_source_size(d), size = 0;
    switch (p->mode) {
    case OPC_MODE_SUM:
    case OPC_MODE_SUB:
        for (int i = 0; i < p->src.count; i++)
            size += opc_eltwise_coeff(p, i) * opc_eltwise_coeff(p, i);
        size = each * sqrt(size);
        break;
    case OPC_MODE_PROD:
        size = each;
        for (int i = 1; i < p->src.count; i++)
            size *= 0.6 * each;
        break;
    case OPC_MODE_DIV: size = d->c.integer || p->src.count == 2 ? 2 : 4 / each; break;
    case OPC_MODE_MIN:
    case OPC_MODE_MAX: size = each; break;
    case OPC_MODE_MOD: size = each / 2; break;
    case OPC_MODE_SQUARED_DIFF: size = each * each; break;
    default: size = 1;
    }
    return d->c.integer ? fmin(size, 0x1p30) : size;
}

static bool is_broadcast(const opc_case *c, int input)
{
    return !opc_eltwise_of(c)->stride.count &&
           opc_elements(&c->input[input].shape) < opc_elements(&c->dst.shape);
}

static bool broadcasts_first(const opc_case *c)
{
    return is_broadcast(c, 0);
}

static bool broadcasts_second(const opc_case *c)
{
    return is_broadcast(c, 1);
}

static bool broadcasts_both(const opc_case *c)
{
    return is_broadcast(c, 0) && is_broadcast(c, 1);
}

static void to_broadcast_first(opc_draft *d)
{
    resize(d, &d->c.dst.shape);
    broadcast_input(d, 0);
}

static void to_broadcast_second(opc_draft *d)
{
    resize(d, &d->c.dst.shape);
    broadcast_input(d, 1);
}

static void to_broadcast_both(opc_draft *d)
{
    set_inputs(d, 2, &d->c.dst.shape);
    int64_t ones = opc_draw(d, 1, (1 << d->c.dst.shape.rank) - 1);
    shrink(d, &params(d)->src.item[0], ones);
    shrink(d, &params(d)->src.item[1], ~ones);
}

/* Every subset of the axes, under a mode whose operands do not commute. */
static void list_subsets(opc_draft *d, bool first)
{
    for (int rank = 4; rank <= OPC_MAX_RANK; rank++)
        for (int ones = 1; ones < 1 << rank; ones++) {
            opc_shape whole = {rank, {2, 3, 4, 5, 2, 3}}, part = whole;
            for (int axis = 0; axis < rank; axis++)
                part.dim[axis] = ones >> axis & 1 ? 1 : whole.dim[axis];
            opc_emit(d, "src=%s,%s mode=sub halo=%d", opc_shape_text(first ? &part : &whole).text,
                     opc_shape_text(first ? &whole : &part).text, ones % 3 == 0);
        }
}

static void list_first_subsets(opc_draft *d)
{
    list_subsets(d, true);
}

static void list_second_subsets(opc_draft *d)
{
    list_subsets(d, false);
}

static bool is_strided(const opc_case *c)
{
    return opc_eltwise_of(c)->stride.count;
}

static void to_strided(opc_draft *d)
{
    resize(d, &d->c.dst.shape);
    set_strides(d);
}

static bool has_most_inputs(const opc_case *c)
{
    return opc_eltwise_of(c)->src.count == OPC_MAX_SOURCES;
}

static void to_most_inputs(opc_draft *d)
{
    set_mode(d, OPC_PICK(d, OPC_MODE_SUM, OPC_MODE_SUB), OPC_MAX_SOURCES);
    draw_coeffs(d);
    draw_broadcast(d);
}

static bool has_coeffs(const opc_case *c)
{
    return opc_eltwise_of(c)->coeffs.count;
}

static void to_coeffs(opc_draft *d)
{
    params(d)->mode = OPC_MODE_SUM;
    set_coeffs(d);
}

static bool divides_integers(const opc_case *c)
{
    opc_eltwise_mode mode = opc_eltwise_of(c)->mode;
    return c->integer && (mode == OPC_MODE_DIV || mode == OPC_MODE_MOD);
}

static void to_integer_division(opc_draft *d)
{
    set_mode(d, OPC_PICK(d, OPC_MODE_DIV, OPC_MODE_MOD), 2);
    d->c.type = d->c.dst_type = OPC_PICK(d, OPC_S32, OPC_S8, OPC_U8);
    d->c.fill = OPC_PICK(d, OPC_WIDE, OPC_SPECIAL);
    d->steps = OPC_NO_STEPS;
}

static bool has_edge_operands(const opc_case *c)
{
    return !c->post.count && (c->fill == OPC_SPECIAL || c->fill == OPC_EXACT);
}

/* Bytes go in blocks and the rest in rows, which are what the wide kernels take. */
static void list_modes(opc_draft *d)
{
    static const char *const types[] = {"f32", "s32",  "s8 layout=n4c32 overflow=wrap",
                                        "f16", "bf16", "u8 layout=n4c32 overflow=wrap"};
    for (int mode = 0; mode < OPC_MODES; mode++)
        for (int i = 0; i < (d->level == OPC_SMOKE ? 3 : OPC_COUNT(types)); i++)
            for (int special = 0; special < 2; special++)
                if (mode != OPC_MODE_POW || strchr("fb", types[i][0]))
                    opc_emit(d, "src=3x7x3x11,3x7x3x11 mode=%s type=%s fill=%s",
                             opc_eltwise_modes[mode], types[i], special ? "special" : "exact");
}

static bool sums_in_half(const opc_case *c)
{
    return c->accumulate == OPC_ACCUMULATE_F16;
}

static void to_half_sums(opc_draft *d)
{
    opc_eltwise_mode mode = OPC_PICK(d, OPC_MODE_SUM, OPC_MODE_SUB);
    set_mode(d, mode, (int)opc_draw(d, 3, OPC_MAX_SOURCES));
    d->c.type = OPC_F16;
    d->c.dst_type = OPC_PICK(d, OPC_F16, OPC_F32);
    d->c.accumulate = OPC_ACCUMULATE_F16;
    d->c.fill = OPC_PICK(d, OPC_EXACT, OPC_EXACT, OPC_UNIFORM);
    d->steps = OPC_NO_STEPS;
}

static bool passes_65504(const opc_case *c)
{
    return c->fill == OPC_SAME_SIGN && c->type == OPC_F16 && c->dst_type == OPC_F32 &&
           opc_eltwise_of(c)->mode == OPC_MODE_SUM && !c->accumulate;
}

static void to_past_65504(opc_draft *d)
{
    set_mode(d, OPC_MODE_SUM, (int)opc_draw(d, 2, OPC_MAX_SOURCES));
    d->c.type = OPC_F16;
    d->c.dst_type = OPC_F32;
    d->c.fill = OPC_SAME_SIGN;
    d->steps = OPC_NO_STEPS;
}

static bool meets_nan(const opc_case *c)
{
    return c->nan != OPC_NAN_IGNORE && c->fill == OPC_SPECIAL && !c->integer &&
           opc_eltwise_selects(opc_eltwise_of(c));
}

static void to_nan(opc_draft *d)
{
    opc_eltwise_mode mode = OPC_PICK(d, OPC_MODE_MIN, OPC_MODE_MAX);
    set_mode(d, mode, (int)opc_draw(d, 2, 4));
    d->c.type = d->c.dst_type = OPC_PICK(d, OPC_F32, OPC_F16, OPC_BF16);
    d->c.nan = OPC_PICK(d, OPC_NAN_PROPAGATE, OPC_NAN_PROPAGATE, OPC_NAN_EITHER);
    d->c.fill = OPC_SPECIAL;
    d->steps = OPC_NO_STEPS;
}

static const char *const comparisons[] = {"eq", "ne", "lt", "le", "gt", "ge"};

static bool compares_equals(const opc_case *c)
{
    for (int i = 0; i < OPC_COUNT(comparisons) && c->fill == OPC_EXACT; i++)
        if (opc_has_step(c, comparisons[i]))
            return true;
    return false;
}

/* After a logical mode, fill=exact draws operands from -2 to 2. */
static void list_comparisons(opc_draft *d)
{
    for (int i = 0; i < OPC_COUNT(comparisons); i++)
        opc_emit(d, "src=2x9x5x7,2x9x5x7 mode=xor post=%s:full fill=exact", comparisons[i]);
}

static bool is_calibrated(const opc_case *c)
{
    return c->integer && c->layout == OPC_N4C32 && opc_has_step(c, "narrow");
}

static void list_calibrated(opc_draft *d)
{
    static const char *const factors[] = {"mul:channel", "scale:0.5"};
    for (int i = 0; i < 4; i++)
        opc_emit(d,
                 "src=5x40x3x4,5x40x5x8 stride=1,2 type=s8 layout=n4c32 mode=sum "
                 "post=%s,narrow,relu round=away overflow=wrap fill=%s",
                 factors[i % 2], i / 2 ? "ties" : "uniform");
}

static bool has_all_pairs(const opc_case *c)
{
    return c->fill == OPC_SWEEP && opc_size_of(c->type) == 1 &&
           opc_elements(&c->input[0].shape) >= 65536 && opc_elements(&c->input[1].shape) >= 65536;
}

static void list_all_pairs(opc_draft *d)
{
    for (int mode = 0; mode < OPC_MODES; mode++)
        for (int i = 0; i < 4 && mode != OPC_MODE_POW; i++)
            opc_emit(d, "src=4x32x16x32,4x32x16x32 mode=%s type=%s %s fill=sweep",
                     opc_eltwise_modes[mode], i % 2 ? "u8" : "s8",
                     i / 2 ? "layout=n4c32 overflow=wrap" : "dst_type=s32");
}

static void list_huge(opc_draft *d)
{
    opc_emit(d, "src=1x3x27001x27001,1x3x31x31 stride=900,1 type=s8 overflow=wrap");
    opc_emit(d, "src=5x40x3x3,5x40x3x3 type=s8 layout=n4c32 dst_halo=1100 overflow=wrap");
}

static const opc_edge_class classes[] = {
    {"broadcast_first", "The first operand repeats, along every subset of the axes", OPC_SMOKE,
     broadcasts_first, to_broadcast_first, list_first_subsets},
    {"broadcast_second", "The same for the second operand", OPC_SMOKE, broadcasts_second,
     to_broadcast_second, list_second_subsets},
    {"broadcast_both", "Both operands repeat, along different axes", OPC_SMOKE, broadcasts_both,
     .steer = to_broadcast_both},
    {"strided", "Inputs read at a stride", OPC_SMOKE, is_strided, .steer = to_strided},
    {"eight_inputs", "The most inputs", OPC_SMOKE, has_most_inputs, .steer = to_most_inputs},
    {"coefficients", "A factor for each input", OPC_SMOKE, has_coeffs, .steer = to_coeffs},
    {"integer_division", "Quotients and remainders, with divisors of 0 and -1", OPC_SMOKE,
     divides_integers, .steer = to_integer_division},
    {"edge_operands", "Each mode on equal, zero and extreme operands", OPC_SMOKE, has_edge_operands,
     .list = list_modes},
    {"half_sums", "accumulate=f16, with three inputs or more", OPC_SMOKE, sums_in_half,
     .steer = to_half_sums},
    {"sum_past_65504", "f16 sums that an f16 accumulator would overflow", OPC_SMOKE, passes_65504,
     .steer = to_past_65504},
    {"nan_wins", "A minimum or maximum that may or must pass on a NaN", OPC_SMOKE, meets_nan,
     .steer = to_nan},
    {"equal_post_operands", "Comparison steps whose operands are often equal", OPC_SMOKE,
     compares_equals, .list = list_comparisons},
    {"calibrated", "Blocked integers that are scaled, narrowed and activated", OPC_SMOKE,
     is_calibrated, .list = list_calibrated},
    {"all_byte_pairs", "Every pair of 8-bit values, through each mode", OPC_STANDARD, has_all_pairs,
     .list = list_all_pairs},
    OPC_HUGE_CLASS(list_huge),
    {0},
};

const opc_case_generator opc_eltwise_case_generator = {
    .min_rank = 1,
    .max_rank = OPC_MAX_RANK,
    .resize = resize,
    .moves = (const opc_move[]){draw_mode, draw_coeffs, draw_broadcast, draw_strides, NULL},
    .result_size = result_size,
    .classes = {classes},
};
