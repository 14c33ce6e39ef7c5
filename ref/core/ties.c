/*
 * fill=ties: inputs whose results, after the leading scale and linear steps, lie on the ties of the
 * output's type, next to them, and at its saturation edges.
 *
 * Where an op carries one source value through, that value is a tie mapped backwards through those
 * steps. Where it sums, all terms lie on a lattice of half output steps, and the bias or a rare
 * term moves some sums just off it. Whatever else is added or multiplied keeps a tie a tie.
 */
#include "ref/core/filler.h"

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

INLINE double double_from_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

INLINE double power_of_two(int64_t exponent)
{
    return double_from_bits((uint64_t)(exponent + 1023) << 52);
}

INLINE double take_sign(uint64_t *random)
{
    return (double)(1 - 2 * opc_take(random, 2));
}

INLINE double between(uint64_t *random, int64_t range)
{
    return (double)(opc_take(random, 2 * range + 1) - range);
}

INLINE double take_centred(uint64_t *random, opc_divisor values)
{
    int64_t centred = opc_take_by(random, values) - (int64_t)values.count / 2;
    return (double)centred;
}

/* The tie halfway from the whole number at or below y to the next. */
INLINE double whole_tie(double y)
{
    int64_t whole = (int64_t)y;
    return (double)(whole - ((double)whole > y)) + 0.5;
}

/* The tie of the output's type in the same step as y. */
INLINE double tie_near(const opc_type_info *dst, double y)
{
    if (dst->integer)
        return whole_tie(y);
    uint64_t bits;
    memcpy(&bits, &y, sizeof bits);
    int64_t exponent = y == 0 ? -1 : (int64_t)(bits >> 52 & 0x7ff) - 1023;
    int64_t step = opc_max(exponent, dst->min_exponent) + 1 - dst->precision;
    return whole_tie(y * power_of_two(-step)) * power_of_two(step);
}

static opc_aim aim_of(const opc_case *c, const opc_ties *ties)
{
    const opc_type_info *src = &opc_types[c->type], *dst = &opc_types[c->dst_type];
    double a = src->min * ties->gain + ties->offset, b = src->max * ties->gain + ties->offset;
    /* A float source has halves only up to its precision. */
    double reach = src->integer ? 0x1p22 : ldexp(1, src->precision - 2);
    double last = dst->integer ? dst->max : tie_near(dst, dst->max);
    return (opc_aim){*ties,
                     *dst,
                     .sources = opc_divisor_of(2 * ties->src_range + 1),
                     .weights = opc_divisor_of(2 * ties->weight_range + 1),
                     .terms = opc_divisor_of(c->terms + 1),
                     .subnormal_binades = opc_divisor_of(dst->precision + 2),
                     .spread = dst->integer || src->size == 1,
                     .lo = fmax(fmin(a, b), fmax(dst->min, -reach)),
                     .hi = fmin(fmax(a, b), fmin(dst->max, reach)),
                     .ends = {last, dst->integer ? dst->min : -last},
                     .unit = ldexp(1, ilogb(ties->gain) + 4 - dst->precision),
                     .base = ldexp(1, dst->precision)};
}

/* A result that the source can reach, before it is moved to a tie. */
INLINE double any_result(const opc_aim *a, bool integer_source, uint64_t *random)
{
    uint64_t share = (uint64_t)opc_take(random, 1 << 26);
    if (a->spread)
        return a->lo + (double)(int64_t)share * 0x1p-26 * (a->hi - a->lo);
    uint64_t sign = (uint64_t)opc_take(random, 2);
    int64_t quarter = opc_take(random, 4), exponent = a->dst.precision + quarter;
    if (!integer_source) { /* one in four is subnormal in the output's type, or nearly so */
        int64_t usual = (int64_t)((uint32_t)*random % 25) - 10;
        int64_t tiny = a->dst.min_exponent + 1 - opc_take_by(random, a->subnormal_binades);
        exponent = (int64_t)opc_choose(quarter, (uint64_t)usual, (uint64_t)tiny);
    }
    return double_from_bits(sign << 63 | (uint64_t)(exponent + 1023) << 52 | share << 26);
}

/* Half stay on the tie. */
INLINE int take_nudge(uint64_t *random)
{
    static const int nudges[] = {0, 0, -1, 1};
    return nudges[opc_take(random, OPC_COUNT(nudges))];
}

INLINE double saturation_edge(const opc_aim *a, uint64_t random)
{
    double end = a->ends[opc_take(&random, 2)];
    return a->dst.integer ? end - 0.5 * take_sign(&random) : end;
}

INLINE uint32_t carried(opc_type type, const opc_aim *a, bool integer_source, uint64_t random)
{
    int nudge = take_nudge(&random);
    double result = opc_take(&random, 16)
                        ? tie_near(&a->dst, any_result(a, integer_source, &random))
                        : saturation_edge(a, random);
    return opc_step(type, opc_nearest_in(type, (result - a->ties.offset) / a->ties.gain), nudge);
}

static uint32_t bias(opc_type type, const opc_ties *ties, uint64_t random)
{
    double nudges = take_nudge(&random) - rint(ties->offset / ties->gain / ties->nudge);
    return opc_nearest_in(type, between(&random, 8) * ties->step + nudges * ties->nudge);
}

INLINE uint32_t term(opc_type type, const opc_aim *a, uint64_t random)
{
    double value = take_centred(&random, a->sources) * a->ties.src_unit;
    if (!a->ties.biased && !opc_is_integer(type) && !opc_take_by(&random, a->terms))
        value = take_nudge(&random) * a->ties.nudge;
    return opc_nearest_in(type, type == OPC_U8 ? fabs(value) : value);
}

/* Half of an odd integer is a tie. */
INLINE uint32_t factor(opc_type type, bool halves, uint64_t random)
{
    double size = halves ? 0.5 + (double)opc_take(&random, 2) : 1;
    return opc_nearest_in(type, type == OPC_U8 ? size : take_sign(&random) * size);
}

/* The first source gives an even number of units, in the binade whose ties are the odd numbers. */
INLINE uint32_t first_addend(opc_type type, const opc_aim *a, uint64_t random)
{
    double sign = take_sign(&random);
    double units = a->base + 2 * (double)(int64_t)(random & ((uint64_t)a->base / 2 - 1));
    return opc_nearest_in(type, (sign * units * a->unit - a->ties.offset) / a->ties.gain);
}

/* It moves by a step of the source's type: one of an f32 operand would be lost in the sum. */
INLINE uint32_t later_addend(opc_type type, opc_type source, double unit, double gain,
                             uint64_t random)
{
    double value = between(&random, 3) * unit / gain;
    uint32_t bits =
        opc_step(source, opc_nearest_in(source, value), take_nudge(&random) * (value != 0));
    return opc_nearest_in(type, opc_decode(source, bits));
}

INLINE void make_ties(opc_type type, const opc_filler *f, opc_batch *batch)
{
    const opc_case *c = f->c;
    const opc_aim a = aim_of(c, &f->ties);
    opc_role role = f->tensor->role;
    opc_type source = c->type;
    bool added = f->tensor->use == OPC_ADDED, integer_source = opc_is_integer(source);
    bool halves = role == OPC_OPERAND && c->integer && a.dst.integer && a.ties.gain == 1;
    double gain = role == OPC_SOURCE ? a.ties.gain : 1;
    double unit = role == OPC_SOURCE ? 2 * a.ties.step : 1;
    if (role == OPC_BIAS)
        OPC_SET_EACH(batch, bias(type, &f->ties, random))
    else if (role == OPC_WEIGHTS)
        OPC_SET_EACH(batch,
                     opc_nearest_in(type, take_centred(&random, a.weights) * a.ties.weight_unit))
    else if (f->tensor->use == OPC_MULTIPLIED)
        OPC_SET_EACH(batch, factor(type, halves, random))
    else if (a.ties.by_adding && !added)
        OPC_SET_EACH(batch, first_addend(type, &a, random))
    else if (a.ties.by_adding)
        OPC_SET_EACH(batch, later_addend(type, source, a.unit, gain, random))
    else if (added)
        OPC_SET_EACH(batch, opc_nearest_in(type, a.dst.integer ? between(&random, 2) * unit : 0))
    else if (role == OPC_SOURCE && c->sums)
        OPC_SET_EACH(batch, term(type, &a, random))
    else if (f->tier)
        f->tier->carry_ties(&a, type, integer_source, batch);
    else
        OPC_SET_EACH(batch, carried(type, &a, integer_source, random))
}

__attribute__((flatten)) void opc_make_ties(const opc_filler *f, opc_batch *batch)
{
    FOR_TYPE(f->tensor->type, make_ties, f, batch);
}
