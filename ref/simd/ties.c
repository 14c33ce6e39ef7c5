/* carried() of ref/core/ties.c, on vectors. It takes the same bits of each random word. */
#include "ref/simd/ties.h"

#include "ref/core/filler.h"
#include "ref/simd/element.h"

INLINE vd clamped(vd x, double min, double max)
{
    return lower(higher(x, doubles(min)), doubles(max));
}

/* The sum leaves the biased exponent in the lowest bits. */
INLINE vd power_of_two(vd exponent)
{
    return (vd)(((vl)(exponent + (0x1p52 + 1023)) & 0x7ff) << 52);
}

INLINE vd tie_near(const opc_aim *a, double normal, double last_bit, vd y)
{
    vd binade = choose(eq(y, doubles(0)), doubles(0.5), (vd)((vl)y & INT64_C(0x7ff) << 52));
    vd step = a->dst.integer ? doubles(1) : higher(binade, doubles(normal)) * last_bit;
    vd steps = a->dst.integer ? y : y / step, nearest = whole(steps, false);
    return (choose(lt(steps, nearest), nearest - 1, nearest) + 0.5) * step;
}

INLINE vi any_exponent(const opc_aim *a, bool integer_source, vu high)
{
    vi quarter = (vi)(high >> 1 & 3);
    if (integer_source)
        return a->dst.precision + quarter;
    vu rest = high >> 3;
    vu below = a->dst.precision == 24 ? rest % 26 : a->dst.precision == 11 ? rest % 13 : rest % 10;
    return choose_words(quarter == 0, a->dst.min_exponent + 1 - (vi)below, (vi)(rest % 25) - 10);
}

/* opc_step(), of a float type. */
INLINE vi stepped(opc_type type, vi bits, vi steps)
{
    int top = 8 * size_of(type) - 1;
    int32_t largest = (int32_t)opc_encode(type, opc_types[type].max);
    vi negative = (bits >> top & 1) != 0, size = bits & (int32_t)((1u << top) - 1);
    vi place = least(most((size ^ negative) - negative + steps, words(-largest)), words(largest));
    negative = place < 0;
    return ((place ^ negative) - negative) | (negative & (int32_t)(1u << top));
}

INLINE void carry(opc_type type, const opc_aim *a, bool integer_source, opc_batch *batch)
{
    double normal = ldexp(1, a->dst.min_exponent), last_bit = ldexp(1, 1 - a->dst.precision);
    double min = opc_types[type].min, max = opc_types[type].max;
    for (int i = 0; i < batch->count; i += WORDS) {
        vi first = load_words(batch->random.word + i),
           next = load_words(batch->random.word + i + DOUBLES);
        vu low = (vu)lookup(first, next, 2 * lane_numbers());
        vu high = (vu)lookup(first, next, 2 * lane_numbers() + 1);
        vi nudge = ((low & 3) == 2) - ((low & 3) == 3), sign = 1 - 2 * (vi)(high & 1);
        vi exponent = a->spread ? words(0) : any_exponent(a, integer_source, high);
        /* 0 for no saturation edge, and else 1 or -1 for its end; and the side of an integer end.
         */
        vi end = ((low >> 2 & 15) == 0) & (1 - (vi)(low >> 5 & 2));
        vi side = a->dst.integer ? (vi)(low >> 6 & 2) - 1 : words(0);
        vd x[2];
        UNROLL
        for (int half = 0; half < 2; half++) {
            vd share = widen_ints((vi)(low >> 6), half) * 0x1p-26, at = widen_ints(end, half);
            vd y = a->spread ? a->lo + share * (a->hi - a->lo)
                             : widen_ints(sign, half) * (1 + share) *
                                   power_of_two(widen_ints(exponent, half));
            vd edge = choose(lt(at, doubles(0)), doubles(a->ends[1]), doubles(a->ends[0])) +
                      0.5 * widen_ints(side, half);
            y = choose(eq(at, doubles(0)), tie_near(a, normal, last_bit, y), edge);
            x[half] = clamped((y - a->ties.offset) / a->ties.gain, min, max);
            if (is_integer(type))
                x[half] = clamped(whole(x[half], false) + widen_ints(nudge, half), min, max);
        }
        store_words((int32_t *)batch->bits + i,
                    is_integer(type) ? narrow_ints(x[0], x[1])
                                     : stepped(type, encode(type, (vi)narrow(x[0], x[1])), nudge));
    }
}

void opc_carry_ties(const opc_aim *aim, opc_type type, bool integer_source, opc_batch *batch)
{
    const opc_aim copy = *aim; /* which the stores cannot seem to change */
    FOR_TYPE(type, carry, &copy, integer_source, batch);
}
