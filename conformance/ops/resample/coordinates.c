#include "conformance/ops/resample/coordinates.h"

static const char *const coords[] = {"half_pixel", "align_corners", "asymmetric"};
static const char *const modes[] = {"linear", "nearest", "nearest nearest=round_down",
                                    "nearest nearest=floor", "nearest nearest=ceil"};

static opc_resample_params *params(opc_draft *d)
{
    return (opc_resample_params *)d->c.params;
}

static bool is_backward(const opc_op *op)
{
    return op->index == OPC_OP_resample_bwd;
}

/* The sizes of the forward op's input and output along an axis. */
typedef struct {
    int64_t in, out;
} size_pair;

static size_pair pair_of(const opc_case *c, int axis)
{
    int64_t src = opc_resample_of(c)->src.dim[axis], dst = opc_resample_of(c)->dst.dim[axis];
    return is_backward(c->op) ? (size_pair){dst, src} : (size_pair){src, dst};
}

static void set_pair(opc_draft *d, size_pair pair)
{
    opc_resample_params *p = params(d);
    int axis = (int)opc_draw(d, 2, p->dst.rank - 1);
    p->src.dim[axis] = is_backward(d->op) ? pair.out : pair.in;
    p->dst.dim[axis] = is_backward(d->op) ? pair.in : pair.out;
    d->c.dst.shape = p->dst;
}

/* A gradient that is much smaller than the output would leave most of that zero. */
void opc_resample_resize(opc_draft *d, const opc_shape *dst)
{
    opc_resample_params *p = params(d);
    p->src = p->dst = *dst;
    for (int axis = 2; axis < dst->rank; axis++) {
        int64_t size = dst->dim[axis];
        p->src.dim[axis] = opc_draw(d, is_backward(d->op) ? (2 * size + 2) / 3 : 1, 2 * size + 2);
    }
}

static void draw_mode(opc_draft *d)
{
    params(d)->mode = OPC_PICK(d, OPC_NEAREST, OPC_LINEAR);
    params(d)->nearest = opc_draw(d, OPC_ROUND_UP, OPC_CEIL);
}

static void draw_coords(opc_draft *d)
{
    params(d)->coords = opc_draw(d, OPC_HALF_PIXEL, OPC_ASYMMETRIC);
}

const opc_move opc_resample_moves[] = {draw_mode, draw_coords, NULL};

static bool some_axis(const opc_case *c, bool (*test)(const opc_case *c, size_pair pair))
{
    for (int axis = 2; axis < c->dst.shape.rank; axis++)
        if (test(c, pair_of(c, axis)))
            return true;
    return false;
}

/* Every mode and coordinate rule, along one axis. */
static void emit_pairs(opc_draft *d, const size_pair *pairs, int count)
{
    for (int i = 0; i < count; i++)
        for (int j = 0; j < OPC_COUNT(coords) * OPC_COUNT(modes); j++) {
            int src = (int)(is_backward(d->op) ? pairs[i].out : pairs[i].in);
            int dst = (int)(pairs[i].in + pairs[i].out) - src;
            int mode = j / OPC_COUNT(coords);
            if (d->level > OPC_SMOKE || mode < 2)
                opc_emit(d, "src=1x2x%d dst=1x2x%d mode=%s coords=%s", src, dst, modes[mode],
                         coords[j % OPC_COUNT(coords)]);
        }
}

static bool is_small(const opc_case *c)
{
    for (int axis = 2; axis < c->dst.shape.rank; axis++)
        if (opc_max(pair_of(c, axis).in, pair_of(c, axis).out) > 128)
            return false;
    return true;
}

/*
 * A case has a pair along its height, and the reverse pair along its width. The rules only shift a
 * fraction, so past EVERY_RULE a pair has one of them, which changes with the level's seed.
 */
static void list_small_pairs(opc_draft *d)
{
    enum { RULES = OPC_COUNT(coords) * OPC_COUNT(modes), EVERY_RULE = 24 };
    static const int limits[OPC_LEVELS] = {4, 14, 128};
    uint64_t turn = d->seed;
    for (int a = 1; a <= limits[d->level]; a++)
        for (int b = 1; b <= a; b++, turn++)
            for (int rule = 0; rule < RULES; rule++) {
                int h = (a + b) % 2 ? a : b, w = a + b - h;
                if (a <= EVERY_RULE || (int)(turn % RULES) == rule)
                    opc_emit(d, "src=1x1x%dx%d dst=1x1x%dx%d mode=%s coords=%s", h, w, w, h,
                             modes[rule % OPC_COUNT(modes)], coords[rule / OPC_COUNT(modes)]);
            }
}

/* Whether a coordinate lies where the rule for nearest decides. The fractions repeat soon. */
static bool pair_has_tie(const opc_case *c, size_pair pair)
{
    const opc_resample_params *p = opc_resample_of(c);
    opc_coordinate s = opc_resample_coordinate(p->coords, pair.in, pair.out);
    for (int64_t o = 0; o < opc_min(pair.out, 256) && pair.in != pair.out; o++) {
        int64_t n = s.slope * o + s.offset, d = s.denominator;
        if (n > 0 && n < (pair.in - 1) * d && 2 * (n % d) == (p->nearest <= OPC_ROUND_DOWN ? d : 0))
            return true;
    }
    return false;
}

static bool has_tie(const opc_case *c)
{
    return opc_resample_of(c)->mode == OPC_NEAREST && some_axis(c, pair_has_tie);
}

static void to_tie(opc_draft *d)
{
    params(d)->mode = OPC_NEAREST;
    int64_t unit = opc_draw(d, 2, 5), corners = params(d)->coords == OPC_ALIGN_CORNERS;
    int64_t in = OPC_PICK(d, 2, 3, 4), out = OPC_PICK(d, 2, 3, 4);
    set_pair(d, (size_pair){in * unit + corners, out * unit + corners});
}

static bool pair_has_one(const opc_case *c, size_pair pair)
{
    (void)c;
    return (pair.in == 1) != (pair.out == 1);
}

static bool has_size_one(const opc_case *c)
{
    return some_axis(c, pair_has_one);
}

static void to_size_one(opc_draft *d)
{
    int64_t other = opc_draw(d, 2, 4);
    set_pair(d, opc_one_in(d, 2) ? (size_pair){1, other} : (size_pair){other, 1});
}

static const size_pair float_traps[] = {{2905, 2938}, {2899, 2899}, {2, 33}};

static bool pair_is_trap(const opc_case *c, size_pair pair)
{
    (void)c;
    return opc_min(pair.in, pair.out) > 2048 || (pair.in == 2 && pair.out == 33);
}

static bool is_float_trap(const opc_case *c)
{
    return some_axis(c, pair_is_trap);
}

static void list_float_traps(opc_draft *d)
{
    emit_pairs(d, float_traps, OPC_COUNT(float_traps));
    /* Here the product of two sizes passes 32 bits. */
    for (int mode = 0; mode < 2; mode++)
        opc_emit(d, "src=1x1x50021 dst=1x1x49999 mode=%s", modes[mode]);
}

static bool pair_is_far(const opc_case *c, size_pair pair)
{
    (void)c;
    return pair.in >= 100 * pair.out || pair.out >= 100 * pair.in;
}

static bool has_large_ratio(const opc_case *c)
{
    return some_axis(c, pair_is_far);
}

static void list_large_ratios(opc_draft *d)
{
    static const size_pair pairs[] = {{3, 2000}, {1000, 7}};
    /* Backwards, the second leaves nearly every output zero: one case of that is enough. */
    emit_pairs(d, pairs, is_backward(d->op) ? 1 : 2);
    if (is_backward(d->op))
        opc_emit(d, "src=1x2x7 dst=1x2x1000 mode=linear");
}

static const size_pair uneven[] = {{26, 7}, {6, 1}, {7, 3}, {3, 1}, {7, 26}, {3, 7}};

static bool pair_is_uneven(const opc_case *c, size_pair pair)
{
    (void)c;
    return pair.in > 2 * pair.out || (pair.out > 2 * pair.in && pair.out % pair.in);
}

static bool is_uneven(const opc_case *c)
{
    return some_axis(c, pair_is_uneven);
}

static void to_uneven(opc_draft *d)
{
    set_pair(d, uneven[opc_draw(d, 0, OPC_COUNT(uneven) - 1)]);
}

static void list_uneven(opc_draft *d)
{
    emit_pairs(d, uneven, OPC_COUNT(uneven));
}

const opc_edge_class opc_resample_coordinate_classes[] = {
    {"small_pairs", "Sizes to 128; every pair to 4, 14 or 128 by level, to 24 under every rule",
     OPC_SMOKE, is_small, .list = list_small_pairs},
    {"coordinate_tie", "A coordinate exactly where the rule for nearest decides", OPC_SMOKE,
     has_tie, .steer = to_tie},
    {"size_one", "An axis that grows from 1 or shrinks to it", OPC_SMOKE, has_size_one,
     .steer = to_size_one},
    {"float_coordinates", "Sizes at which f32 coordinates go wrong, such as 2905 to 2938",
     OPC_SMOKE, is_float_trap, .list = list_float_traps},
    {"large_ratio", "A ratio of 100 or more", OPC_SMOKE, has_large_ratio,
     .list = list_large_ratios},
    {"uneven_ratio", "Inputs read unequally often or never, as in 26 to 7", OPC_SMOKE, is_uneven,
     to_uneven, list_uneven},
    {0},
};
