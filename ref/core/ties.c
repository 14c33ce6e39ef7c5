/*
 * fill=ties: inputs whose results, after the leading scale and linear steps, lie on the ties of the
 * output's type, next to them, and at its saturation edges.
 *
 * Where an op carries one source value through, that value is a tie mapped backwards through those
 * steps. Where it sums, all terms lie on a lattice of half output steps, and the bias or a rare
 * term moves some sums just off it. Whatever else is added or multiplied keeps a tie a tie.
 */
#include <math.h>

#include "ref/core/fill.h"
#include "ref/core/random.h"

static double clamped(double x, double min, double max)
{
    return fmin(fmax(x, min), max);
}

/* Results of about this size have ties half a unit (integers) or one unit (floats) apart. */
static double typical_result(opc_type type)
{
    if (opc_is_integer(type))
        return type == OPC_S32 ? 1000 : 64;
    return ldexp(1.5, opc_types[type].precision);
}

static void choose_lattice(const opc_case *c, opc_ties *ties)
{
    double half_step = opc_is_integer(c->dst_type) ? 0.5 : 1;
    ties->step = half_step / fabs(ties->gain);
    ties->src_unit = ties->step;
    ties->weight_unit = 1;
    if (opc_is_integer(c->type)) {
        ties->step = clamped(rint(ties->step), 1, 4096);
        while (fmod(ties->step, 2 * ties->weight_unit) == 0 &&
               4 * ties->weight_unit * ties->weight_unit <= ties->step)
            ties->weight_unit *= 2;
        ties->src_unit = ties->step / ties->weight_unit;
    }
    /* A sum of K products of numbers up to m and n has a spread of m n sqrt(K) / 3. */
    double steps = fmin(typical_result(c->dst_type) / (ties->step * fabs(ties->gain)), 0x1p14);
    double product = 3 * steps / sqrt((double)c->terms);
    bool weighted = c->inputs > 1 && c->input[1].role == OPC_WEIGHTS;
    double most = opc_is_integer(c->type) ? 127 : 255;
    ties->weight_range = (int64_t)clamped(fmin(sqrt(product), most / ties->weight_unit), 1, most);
    if (weighted) {
        product /= (double)ties->weight_range;
    } else {
        ties->src_unit = ties->step;
        ties->weight_range = 1;
    }
    if (opc_is_integer(c->type))
        product = fmin(product, most / ties->src_unit);
    ties->src_range = (int64_t)clamped(product, 1, weighted ? most : 0x1p14);
}

/* A tie is worth nothing in a float sum unless every order of adding gives the same bits. */
static void keep_sums_exact(const opc_case *c, opc_ties *ties)
{
    double steps = (double)c->terms * (double)(ties->src_range * ties->weight_range) + 9;
    int exponent;
    frexp(1.25 * (steps * ties->step + fabs(ties->offset / ties->gain)), &exponent);
    ties->nudge = ldexp(1, exponent - 24);
    ties->src_unit = ties->step = fmax(rint(ties->step / ties->nudge), 1) * ties->nudge;
}

opc_ties opc_ties_of(const opc_case *c)
{
    opc_ties ties = {.gain = 1};
    for (int i = 0; i < c->post.count && opc_form_of(&c->post.step[i]) != OPC_POST_NARROW; i++) {
        const opc_post *step = &c->post.step[i];
        if (opc_post_is(step, "scale") || opc_post_is(step, "linear")) {
            ties.gain *= step->a;
            ties.offset = ties.offset * step->a + step->b;
        }
    }
    if (!(fabs(ties.gain) > 0x1p-60 && fabs(ties.gain) < 0x1p60 && fabs(ties.offset) < 0x1p60))
        ties = (opc_ties){.gain = 1};
    choose_lattice(c, &ties);
    ties.nudge = 1;
    if (c->sums && !opc_is_integer(c->type))
        keep_sums_exact(c, &ties);
    bool coarse = !c->sums && !opc_is_integer(c->type) &&
                  opc_types[c->type].precision <= opc_types[c->dst_type].precision;
    for (int i = 0; i < c->inputs; i++) {
        ties.biased |= c->input[i].role == OPC_BIAS;
        ties.by_adding |= coarse && c->input[i].use == OPC_ADDED;
    }
    return ties;
}

static uint32_t nearest(opc_type type, double x)
{
    x = clamped(x, opc_types[type].min, opc_types[type].max);
    return opc_encode(type, opc_is_integer(type) ? rint(x) : x);
}

static double between(uint64_t *random, int64_t range)
{
    return (double)(opc_take(random, 2 * range + 1) - range);
}

/* The tie of the output's type in the same step as y. */
static double tie_near(opc_type type, double y)
{
    const opc_type_info *info = &opc_types[type];
    int exponent;
    frexp(y, &exponent);
    exponent = (int)opc_max(exponent - 1, info->min_exponent);
    double step = info->integer ? 1 : ldexp(1, exponent + 1 - info->precision);
    return (floor(y / step) + 0.5) * step;
}

/* A result that the source can reach, before it is moved to a tie. */
static double any_result(const opc_case *c, const opc_ties *ties, uint64_t *random)
{
    const opc_type_info *src = &opc_types[c->type], *dst = &opc_types[c->dst_type];
    double share = (double)opc_take(random, 1 << 26) * 0x1p-26;
    if (dst->integer || src->size == 1) {
        double a = src->min * ties->gain + ties->offset, b = src->max * ties->gain + ties->offset;
        /* A float source has halves only up to its precision. */
        double reach = src->integer ? 0x1p22 : ldexp(1, src->precision - 2);
        double lo = fmax(fmin(a, b), fmax(dst->min, -reach));
        double hi = fmin(fmax(a, b), fmin(dst->max, reach));
        return lo + share * (hi - lo);
    }
    double sign = opc_take(random, 2) ? -1 : 1;
    if (src->integer)
        return ldexp(sign + sign * share, dst->precision + (int)opc_take(random, 4));
    /* One in four is subnormal in the output's type, or nearly so. */
    if (!opc_take(random, 4))
        return ldexp(sign + sign * share,
                     dst->min_exponent + 1 - (int)opc_take(random, dst->precision + 2));
    return ldexp(sign + sign * share, (int)opc_take(random, 25) - 10);
}

/* Half stay on the tie. */
static int take_nudge(uint64_t *random)
{
    static const int nudges[] = {0, 0, -1, 1};
    return nudges[opc_take(random, OPC_COUNT(nudges))];
}

static uint32_t carried(const opc_case *c, const opc_ties *ties, opc_type type, uint64_t random)
{
    const opc_type_info *dst = &opc_types[c->dst_type];
    int nudge = take_nudge(&random);
    double result;
    if (opc_take(&random, 16)) {
        result = tie_near(c->dst_type, any_result(c, ties, &random));
    } else if (dst->integer) {
        result = opc_take(&random, 2) ? dst->min : dst->max;
        result += opc_take(&random, 2) ? 0.5 : -0.5;
    } else {
        result = (opc_take(&random, 2) ? -1 : 1) * tie_near(c->dst_type, dst->max);
    }
    return opc_step(type, nearest(type, (result - ties->offset) / ties->gain), nudge);
}

static uint32_t bias(const opc_ties *ties, opc_type type, uint64_t random)
{
    double nudges = take_nudge(&random) - rint(ties->offset / ties->gain / ties->nudge);
    return nearest(type, between(&random, 8) * ties->step + nudges * ties->nudge);
}

static uint32_t term(const opc_case *c, const opc_ties *ties, opc_type type, uint64_t random)
{
    double value = between(&random, ties->src_range) * ties->src_unit;
    if (!ties->biased && !opc_is_integer(type) && !opc_take(&random, c->terms + 1))
        value = take_nudge(&random) * ties->nudge;
    return nearest(type, type == OPC_U8 ? fabs(value) : value);
}

/* The first source gives an even number of units, in the binade whose ties are the odd numbers. */
static uint32_t addend(const opc_case *c, const opc_ties *ties, const opc_tensor *tensor,
                       uint64_t random)
{
    int precision = opc_types[c->dst_type].precision;
    double unit = ldexp(1, ilogb(ties->gain) + 4 - precision);
    if (tensor->use != OPC_ADDED) {
        double sign = opc_take(&random, 2) ? -1 : 1;
        double units = ldexp(1, precision) + 2 * (double)opc_take(&random, 1 << (precision - 1));
        return nearest(tensor->type, (sign * units * unit - ties->offset) / ties->gain);
    }
    double value = between(&random, 3) * unit / (tensor->role == OPC_SOURCE ? ties->gain : 1);
    /* A step of the source's type: one of an f32 operand would be lost in the sum. */
    uint32_t bits = opc_step(c->type, nearest(c->type, value), value ? take_nudge(&random) : 0);
    return nearest(tensor->type, opc_decode(c->type, bits));
}

uint32_t opc_tie_bits(const opc_case *c, const opc_ties *ties, const opc_tensor *tensor,
                      uint64_t random)
{
    opc_type type = tensor->type;
    bool to_integer = opc_is_integer(c->dst_type);
    if (tensor->role == OPC_BIAS)
        return bias(ties, type, random);
    if (tensor->role == OPC_WEIGHTS)
        return nearest(type, between(&random, ties->weight_range) * ties->weight_unit);
    if (tensor->use == OPC_MULTIPLIED) {
        /* Half of an odd integer is a tie. */
        bool halves = tensor->role == OPC_OPERAND && c->integer && to_integer && ties->gain == 1;
        double factor = halves ? 0.5 + (double)opc_take(&random, 2) : 1;
        return nearest(type, type != OPC_U8 && opc_take(&random, 2) ? -factor : factor);
    }
    if (ties->by_adding)
        return addend(c, ties, tensor, random);
    if (tensor->use == OPC_ADDED) {
        double unit = tensor->role == OPC_SOURCE ? 2 * ties->step : 1;
        return nearest(type, to_integer ? between(&random, 2) * unit : 0);
    }
    if (tensor->role == OPC_SOURCE && c->sums)
        return term(c, ties, type, random);
    return carried(c, ties, type, random);
}
