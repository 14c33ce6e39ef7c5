/* Ops whose outputs each depend on a few elements. */
#include "ocl/generator/forms.h"
#include "ref/ops/broadcast/broadcast.h"
#include "ref/ops/concat/concat.h"
#include "ref/ops/eltwise/eltwise.h"
#include "ref/ops/gather/gather.h"
#include "ref/ops/permute/permute.h"
#include "ref/ops/resample/resample.h"
#include "ref/ops/rope/rope.h"
#include "ref/ops/slice/slice.h"

static opc_ref source_size(opc_builder *b, int axis)
{
    return opc_size(b, b->c->input->shape.dim[axis], "src_size%d", axis);
}

/* The output at `at`, before its post-ops. */
static opc_ref converted(opc_builder *b, const opc_ref *at)
{
    return opc_name_source(b, "x", opc_load_at(b, 0, at));
}

static opc_ref broadcast(opc_builder *b, const opc_ref *at)
{
    const opc_broadcast_params *p = opc_broadcast_of(b->c);
    opc_ref from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < p->dst.rank; axis++)
        if (p->source_axis[axis] >= 0)
            from[p->source_axis[axis]] = MODULO(at[axis], source_size(b, p->source_axis[axis]));
    return converted(b, from);
}

static opc_ref permuted(opc_builder *b, const opc_ref *at)
{
    opc_ref from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < b->c->dst.shape.rank; axis++)
        from[opc_permuted_axis(b->c, axis)] = at[axis];
    return converted(b, from);
}

static opc_ref sliced(opc_builder *b, const opc_ref *at)
{
    const opc_slice_params *p = opc_slice_of(b->c);
    opc_ref from[OPC_MAX_RANK] = {0}, inside = INT(1);
    for (int axis = 0; axis < p->dst.rank; axis++) {
        opc_ref first = opc_size(b, opc_slice_number(&p->start, axis), "start%d", axis);
        from[axis] = opc_let(
            b, "p",
            OP(ADD, first,
               TIMES(at[axis], opc_size(b, opc_slice_number(&p->step, axis), "step%d", axis))));
        inside = OP(BOTH, OP(BOTH, inside, OP(GE, from[axis], INT(0))),
                    OP(LT, from[axis], source_size(b, axis)));
    }
    return opc_name_source(b, "x", opc_load_or(b, 0, from, inside, NULL, 0));
}

static opc_ref gathered(opc_builder *b, const opc_ref *at)
{
    const opc_gather_params *p = opc_gather_of(b->c);
    opc_ref from[OPC_MAX_RANK] = {0};
    for (int axis = 0; axis < p->src.rank; axis++)
        from[axis] = axis == p->axis
                         ? opc_let(b, "picked", opc_load_at(b, OPC_GATHER_INDICES, at + axis))
                         : at[opc_gather_kept_axis(p, axis)];
    return converted(b, from);
}

static opc_ref joined(opc_builder *b, const opc_ref *at)
{
    const opc_concat_params *p = opc_concat_of(b->c);
    opc_ref from[OPC_MAX_RANK],
        x = opc_declare_unset(b, "x", opc_is_integer(b->c->type) ? TYPE(INT) : TYPE(FLOAT), 0);
    memcpy(from, at, sizeof from);
    for (int i = 0; i + 1 < p->src.count; i++) {
        opc_ref length = opc_size(b, opc_concat_length(p, i), "src%d_size%d", i, (int)p->axis);
        opc_ref branch = opc_begin_if(b, OP(LT, from[p->axis], length), false);
        SET(x, opc_load_at(b, i, from));
        opc_end(b);
        opc_begin_else(b, branch);
        from[p->axis] = OP(SUB, from[p->axis], length);
    }
    SET(x, opc_load_at(b, p->src.count - 1, from));
    for (int i = 0; i + 1 < p->src.count; i++)
        opc_end(b);
    return opc_name_source(b, "joined", x);
}

static opc_ref truth(opc_builder *b, opc_ref x)
{
    return OP(NE, x, LIKE(x, 0));
}

/* Dividing by 1 in their place keeps 0 and INT_MIN / -1 away from the divider. */
static opc_ref divide_integers(opc_builder *b, opc_operation operation, opc_ref x, opc_ref t)
{
    opc_ref overflows = OP(BOTH, OP(EQ, t, INT(-1)), OP(EQ, x, INT(INT32_MIN)));
    opc_ref divisor = OP(CHOOSE, OP(EITHER, OP(EQ, t, INT(0)), overflows), INT(1), t);
    return OP(CHOOSE, truth(b, t), opc_operate(b, operation, (opc_ref[3]){x, divisor}), INT(0));
}

static opc_ref fold_pair(opc_builder *b, opc_eltwise_mode mode, opc_ref x, opc_ref t)
{
    static const struct {
        opc_operation on_integers;
        opc_primitive on_floats;
    } steps[OPC_MODES] = {[OPC_MODE_SUM] = {OPC_FN_ADD, OPC_ADD},
                          [OPC_MODE_SUB] = {OPC_FN_SUB, OPC_SUB},
                          [OPC_MODE_PROD] = {OPC_FN_MUL, OPC_MUL},
                          [OPC_MODE_DIV] = {OPC_FN_DIV, OPC_DIV},
                          [OPC_MODE_MIN] = {OPC_FN_MIN, OPC_MIN},
                          [OPC_MODE_MAX] = {OPC_FN_MAX, OPC_MAX},
                          [OPC_MODE_MOD] = {OPC_FN_REM, OPC_FMOD},
                          [OPC_MODE_POW] = {.on_floats = OPC_POW},
                          [OPC_MODE_EQ] = {OPC_FN_EQ, OPC_EQ},
                          [OPC_MODE_NE] = {OPC_FN_NE, OPC_NE},
                          [OPC_MODE_LT] = {OPC_FN_LT, OPC_LT},
                          [OPC_MODE_LE] = {OPC_FN_LE, OPC_LE},
                          [OPC_MODE_GT] = {OPC_FN_GT, OPC_GT},
                          [OPC_MODE_GE] = {OPC_FN_GE, OPC_GE},
                          [OPC_MODE_AND] = {.on_integers = OPC_FN_BOTH},
                          [OPC_MODE_OR] = {.on_integers = OPC_FN_EITHER},
                          [OPC_MODE_XOR] = {.on_integers = OPC_FN_XOR}};
    opc_operation operation = steps[mode].on_integers;
    if (mode == OPC_MODE_SQUARED_DIFF) {
        x = opc_declare(b, "difference", fold_pair(b, OPC_MODE_SUB, x, t));
        return fold_pair(b, OPC_MODE_PROD, x, x);
    }
    if (mode >= OPC_MODE_AND)
        return opc_convert(b, NODE(x)->type.scalar,
                           opc_operate(b, operation, (opc_ref[3]){truth(b, x), truth(b, t)}));
    if (!b->c->integer)
        return opc_math(b, steps[mode].on_floats, x, t);
    if (mode == OPC_MODE_DIV || mode == OPC_MODE_MOD)
        return divide_integers(b, operation, opc_declare(b, "dividend", x), t);
    return mode <= OPC_MODE_PROD ? opc_wrapping(b, operation, x, t)
                                 : opc_operate(b, operation, (opc_ref[3]){x, t});
}

static opc_ref folded(opc_builder *b, const opc_ref *at)
{
    const opc_eltwise_params *p = opc_eltwise_of(b->c);
    opc_ref x = 0;
    for (int i = 0; i < p->src.count; i++) {
        const opc_shape *shape = &p->src.item[i];
        opc_ref from[OPC_MAX_RANK] = {0};
        for (int axis = 0; axis < shape->rank; axis++) {
            int64_t stride = opc_eltwise_stride(p, i, axis);
            from[axis] = shape->dim[axis] <= stride
                             ? INT(0)
                             : TIMES(at[b->c->dst.shape.rank - shape->rank + axis], INT(stride));
        }
        /* These modes would show an identity that changed the sign of a zero. */
        bool shows_sign = !b->c->integer && (p->mode == OPC_MODE_DIV || p->mode == OPC_MODE_POW);
        opc_ref t = opc_load_at(b, i, from);
        t = shows_sign ? opc_declare_as(b, OPC_ROLE_VALUE, "x", t) : opc_name_source(b, "x", t);
        if (opc_eltwise_coeff(p, i) != 1)
            t = fold_pair(b, OPC_MODE_PROD, LIKE(t, opc_eltwise_coeff(p, i)), t);
        x = i ? fold_pair(b, p->mode, x, t) : t;
    }
    return x;
}

/* Output o lies at (slope * o + start) / denominator. Gives the input before that, and the rest. */
static opc_ref tap_below(opc_builder *b, int axis, opc_ref o, opc_ref *fraction)
{
    const opc_resample_params *p = opc_resample_of(b->c);
    opc_coordinate s = opc_resample_coordinate(p->coords, p->src.dim[axis], p->dst.dim[axis]);
    const int64_t rounding[] = {[OPC_ROUND_UP] = s.denominator,
                                [OPC_ROUND_DOWN] = s.denominator - 1,
                                [OPC_CEIL] = 2 * s.denominator - 1};
    char name[] = {'s', 't', 'a', 'r', 't', (char)('0' + axis), 0};
    opc_ref start =
        opc_number(b, name, 2 * s.offset + (p->mode == OPC_NEAREST ? rounding[p->nearest] : 0));
    opc_ref unit = opc_size(b, 2 * s.denominator, "unit%d", axis);
    opc_ref exact = OP(ADD, TIMES(opc_size(b, 2 * s.slope, "slope%d", axis), o), start);
    opc_ref place = opc_let(
        b, "place", OP(CLAMP, exact, INT(0), TIMES(OP(SUB, source_size(b, axis), INT(1)), unit)));
    if (p->mode == OPC_LINEAR)
        *fraction = opc_declare(b, "fraction",
                                OP(DIV, CAST(FLOAT, OP(REM, place, unit)), CAST(FLOAT, unit)));
    return opc_let(b, "below", OP(DIV, place, unit));
}

/* The blend along `axis` and those after it. A tap of no weight is not read. */
static opc_ref blend(opc_builder *b, int axis, opc_ref *from, const opc_ref *fraction)
{
    if (axis == b->c->dst.shape.rank)
        return CAST(FLOAT, opc_load_at(b, 0, from));
    opc_ref f = fraction[axis], below = from[axis];
    opc_ref sum = opc_declare(b, "blend",
                              OP(MUL, OP(SUB, LIKE(f, 1), f), blend(b, axis + 1, from, fraction)));
    opc_begin_if(b, OP(GT, f, LIKE(f, 0)), false);
    from[axis] = OP(ADD, below, INT(1));
    opc_ref above = blend(b, axis + 1, from, fraction);
    UPDATE(sum, ADD, OP(MUL, f, above));
    from[axis] = below;
    opc_end(b);
    return sum;
}

static opc_ref resampled(opc_builder *b, const opc_ref *at)
{
    opc_ref from[OPC_MAX_RANK] = {at[0], at[1]}, fraction[OPC_MAX_RANK] = {0};
    for (int axis = 2; axis < b->c->dst.shape.rank; axis++)
        from[axis] = tap_below(b, axis, at[axis], &fraction[axis]);
    if (opc_resample_of(b->c)->mode == OPC_NEAREST)
        return converted(b, from);
    return opc_declare_as(b, OPC_ROLE_VALUE, "result", blend(b, 2, from, fraction));
}

/* Its coordinates must be whole numbers that a float holds, and that identities can double. */
static bool takes_resample(const opc_case *c)
{
    bool fits = true;
    for (int axis = 2; axis < c->dst.shape.rank; axis++)
        fits &= c->input->shape.dim[axis] * c->dst.shape.dim[axis] < 1 << 18;
    return fits;
}

static opc_ref rotated(opc_builder *b, const opc_ref *at)
{
    const opc_rope_params *p = opc_rope_of(b->c);
    int last = p->src.rank - 1;
    bool halves = p->mode == OPC_ROPE_HALVES;
    opc_ref pairs = opc_size(b, p->rotated / 2, "pairs"), d = at[last], from[OPC_MAX_RANK];
    opc_ref x = opc_declare(b, "turned", converted(b, at));
    opc_begin_if(b, p->dims == OPC_AUTO ? INT(1) : OP(LT, d, TIMES(pairs, INT(2))),
                 p->dims == OPC_AUTO);
    opc_ref second = opc_let(b, "second", halves ? OP(GE, d, pairs) : MODULO(d, INT(2)));
    opc_ref apart = halves ? pairs : INT(1),
            entry[] = {at[last - 1], halves ? MODULO(d, pairs) : OVER(d, INT(2))};
    memcpy(from, at, sizeof from);
    from[last] = OP(CHOOSE, second, OP(SUB, d, apart), OP(ADD, d, apart));
    opc_ref other = converted(b, from);
    opc_ref sine = opc_declare_as(b, OPC_ROLE_VALUE, "sine", opc_load_at(b, OPC_ROPE_SIN, entry));
    opc_ref own = OP(MUL, x, opc_load_at(b, OPC_ROPE_COS, entry));
    SET(x, OP(ADD, own, OP(MUL, other, OP(CHOOSE, second, sine, OP(NEGATE, sine)))));
    opc_end(b);
    return opc_declare_as(b, OPC_ROLE_VALUE, "result", x);
}

#define LOWER(name)                                  \
    static void lower_##name(opc_builder *b)         \
    {                                                \
        opc_ref at[OPC_MAX_RANK] = {0};              \
        opc_begin_jobs(b, &b->c->dst.shape, at);     \
        opc_write_output(b, at, name(b, at), false); \
    }

LOWER(converted)
LOWER(folded)
LOWER(broadcast)
LOWER(resampled)
LOWER(rotated)
LOWER(gathered)
LOWER(joined)
LOWER(permuted)
LOWER(sliced)

const opc_lowering opc_map_lowerings[] = {
    {&opc_convert_op, OPC_MAP, 3, lower_converted, "src={N|N|AxW|2xAxB}", NULL},
    {&opc_eltwise_op, OPC_MAP, 3, lower_folded,
     "src={N,N|N,N|AxW,W|AxW,Ax1|N,N,N} mode={sum|sum "
     "coeffs=2,-1|sub|prod|div|min|max|mod|squared_diff|eq|lt|ge|and|xor}",
     NULL},
    {&opc_broadcast_op, OPC_MAP, 1, lower_broadcast,
     "{src=W dst=AxW|src=Ax1 dst=AxW|src=3 dst=Ax12}", NULL},
    {&opc_resample_op, OPC_MAP, 1, lower_resampled,
     "{src=1x2xB dst=1x2xW|src=1x1xAxB dst=1x1xBxW} mode={nearest|linear} "
     "{||coords=align_corners|coords=asymmetric}",
     takes_resample},
    {&opc_rope_op, OPC_MAP, 1, lower_rotated, "src=Ax{8|12 dims=8} mode={halves|pairs}", NULL},
    {&opc_gather_op, OPC_MAP, 1, lower_gathered,
     "{src=W indices=N|src=WxA indices=B|src=AxW indices=B axis=1}", NULL},
    {&opc_concat_op, OPC_MAP, 1, lower_joined, "{src=W,N axis=0|src=AxB,AxW|src=A,W,B axis=0}",
     NULL},
    {&opc_permute_op, OPC_MAP, 1, lower_permuted,
     "{src=AxW order=1,0|src=2xAxB order={2,0,1|0,2,1}}", NULL},
    {&opc_slice_op, OPC_MAP, 1, lower_sliced,
     "{src=N dst=W start=2 step={1|2}|src=N dst=N start=-3|src=AxW dst=AxW start=0,9 step=1,-1}",
     NULL},
    {0},
};
