/*
 * Draws cases around an example. Each case starts as the smallest accepted one, and then changes
 * one group of sizes or one key at a time, going from accepted case to accepted case. So
 * constraints on several sizes cost the sum of their odds, and not the product.
 */
#include <stdlib.h>

#include "ref/core/op.h"
#include "ref/core/random.h"
#include "ref/core/twins.h"
#include "ref/search/domain.h"

#define LONGEST 16384 /* size, and sum */

/* What a case may cost, and what it may while its one long size is chosen. */
#define USUAL_WORK 0x1p23
#define USUAL_BYTES 0x1p21
#define LONG_WORK 0x1p31
#define LONG_BYTES 0x1p27

/* The search for a first accepted case, where the example is not one. */
#define SEARCH_TRIES 40000
#define SEARCH_SECONDS 5

/* After so many long searches in a row find no value for a group, it is probably fixed. */
#define PATIENCE 8

typedef struct {
    const opc_domain *domain;
    const opc_sizes *sizes;
    opc_case c; /* the last one accepted */
    opc_case first, smallest;
    double work, bytes, terms; /* limits */
    double excess; /* the last refused case's cost over the limits; 0 if it is invalid */
    int patience[OPC_MAX_SIZES];
    int64_t ceiling[OPC_MAX_SIZES]; /* a long search found no value near this, nor has any since */
    int stretched;                  /* the group that is long in this case, or -1 */
    uint64_t seed, position;
    bool stopped;
} drawing;

static int64_t draw(drawing *d, int64_t min, int64_t max)
{
    uint64_t bits = opc_random(d->seed, 0, d->position++).v[0];
    return min + opc_take(&bits, opc_max(max - min + 1, 1));
}

static bool ask(drawing *d, opc_case_test test, void *context, const opc_case *c)
{
    int answer = d->stopped ? 0 : test ? test(context, c) : 1;
    d->stopped |= answer < 0;
    return answer > 0;
}

static bool is_accepted(drawing *d, const opc_case *c)
{
    return ask(d, d->domain->accepts, d->domain->context, c);
}

/* Takes the case that these keys spell, if it may. */
static bool offer(drawing *d, opc_case *keys)
{
    d->excess = 0;
    opc_domain_keep_derived(d->domain, keys);
    if (!opc_sizes_match(d->sizes, &d->domain->example, keys) ||
        opc_case_from_keys(keys, keys) != OPC_OK)
        return false;
    d->excess = fmax(fmax(opc_case_work(keys) / d->work, opc_case_memory(keys) / d->bytes),
                     (double)keys->terms / d->terms);
    if (d->excess > 1 || !is_accepted(d, keys))
        return false;
    d->c = *keys;
    return true;
}

/* The limits leave room for `times` the cost of the case as it stands. */
static void set_limits(drawing *d, double work, double bytes, double times)
{
    d->work = fmax(work, times * opc_case_work(&d->c));
    d->bytes = fmax(bytes, times * opc_case_memory(&d->c));
}

static bool offer_value(drawing *d, opc_size_group group, int64_t value)
{
    opc_case keys = d->c;
    opc_group_set(d->sizes, group, value, &keys);
    return offer(d, &keys);
}

/* Gives a group the target, cut down to the limits, or else a new value near that. */
static bool move_near(drawing *d, opc_size_group group, int64_t target, int steps)
{
    int64_t old = opc_group_value(d->sizes, group, &d->c);
    for (; !offer_value(d, group, target); target = (int64_t)((double)target / d->excess)) {
        if (d->excess > 1 && (double)target / d->excess < (double)old + 1)
            return true;
        if (d->excess > 1)
            continue;
        for (int step = 1; step < steps && !d->stopped; step++) {
            int64_t value = opc_nearby(target, target > OPC_NEARBY ? -1 : 1, step);
            if (value && value != old && offer_value(d, group, value))
                return true;
        }
        return false;
    }
    return true;
}

/* A constraint may tie groups together too, as one for square matrices does. */
static bool move_with_others(drawing *d, int g, int64_t target)
{
    const opc_sizes *sizes = d->sizes;
    opc_size_group group = sizes->group[g], equals = group;
    for (int other = 0; other < sizes->groups; other++) {
        if (other == g || other == d->stretched)
            continue;
        if (move_near(d, group | sizes->group[other], target, OPC_ROUNDINGS))
            return true;
        if (opc_group_value(sizes, sizes->group[other], &d->c) ==
            opc_group_value(sizes, group, &d->c))
            equals |= sizes->group[other];
    }
    return equals != group && move_near(d, equals, target, OPC_ROUNDINGS);
}

static bool move_group(drawing *d, int g, int64_t target)
{
    opc_size_group group = d->sizes->group[g];
    if (target == opc_group_value(d->sizes, group, &d->c))
        return true;
    int64_t old = opc_group_value(d->sizes, group, &d->c);
    bool is_long = (d->patience[g] > 0 && target < d->ceiling[g]) || !draw(d, 0, 31);
    bool moved = move_near(d, group, target, is_long ? OPC_NEARBY : OPC_ROUNDINGS) ||
                 (is_long && move_with_others(d, g, target));
    if (is_long)
        d->patience[g] = moved ? PATIENCE : d->patience[g] - 1;
    if (!moved && is_long && target > old)
        d->ceiling[g] = opc_min(d->ceiling[g], target);
    else if (opc_group_value(d->sizes, group, &d->c) >= opc_max(d->ceiling[g], old + 1))
        d->ceiling[g] = INT64_MAX;
    return moved;
}

/* Tails of tiles are what kernels get wrong, so sizes are small, or lie beside powers of two. */
static int64_t draw_size(drawing *d, int g)
{
    int64_t least = opc_group_value(d->sizes, d->sizes->group[g], &d->smallest);
    int64_t given = opc_group_value(d->sizes, d->sizes->group[g], &d->first);
    int64_t power = INT64_C(1) << draw(d, 1, 8), off = draw(d, -1, 1);
    switch (draw(d, 0, 9)) {
    case 0:
    case 1:
    case 2: return least * draw(d, 1, 9);
    case 3:
    case 4: return power + off;
    case 5: return draw(d, 1, 3 * power);
    case 6: return draw(d, 1, 40);
    case 7: return opc_max(given + off, 1);
    case 8: return draw(d, 1, 2 * given);
    default: return given;
    }
}

static int64_t draw_integer(drawing *d, const opc_key *key, int64_t given)
{
    int64_t least = opc_max(key->min, opc_min(2 * given, 0));
    return draw(d, least, opc_min(key->max, opc_max(2 * given, least + 3)));
}

/* Some axes of the first input, in any order. */
static void draw_axes(drawing *d, opc_numbers *axes)
{
    int rank = d->c.input[0].shape.rank;
    for (int i = 0; i < rank; i++) {
        int other = (int)draw(d, 0, i);
        axes->item[i] = axes->item[other];
        axes->item[other] = i;
    }
    axes->count = draw(d, 0, 1) ? rank : (int)draw(d, 1, rank);
}

static void draw_spatial(drawing *d, const opc_key *key, opc_shape *value, int64_t given)
{
    value->rank = draw(d, 0, 1) ? 1 : (int)opc_max(d->c.dst.shape.rank - 2, 1);
    for (int axis = 0; axis < value->rank; axis++)
        value->dim[axis] = draw_integer(d, key, given);
}

static void draw_key(drawing *d, const opc_key *key, opc_case *c)
{
    void *field = (char *)c + key->offset;
    const void *given = opc_key_field(&d->first, key);
    opc_numbers *numbers = field;
    opc_shape *value, *given_value;
    int count = 0;
    switch (key->kind) {
    case OPC_KEY_INT:
        *(int64_t *)field = key->names_axes ? draw(d, 0, c->input[0].shape.rank - 1)
                                            : draw_integer(d, key, *(const int64_t *)given);
        break;
    case OPC_KEY_REAL:
        *(double *)field = opc_to_f32(*(const double *)given * (double)draw(d, 1, 32) / 8);
        break;
    case OPC_KEY_CHOICE:
        while (key->choices[count])
            count++;
        *(int *)field = (int)draw(d, 0, count - 1);
        break;
    case OPC_KEY_NUMBERS:
        *numbers = *(const opc_numbers *)given;
        if (key->spell_out)
            key->spell_out(c, numbers);
        for (int i = 0; i < numbers->count; i++)
            numbers->item[i] += (double)draw(d, -3, 3);
        if (key->names_axes)
            draw_axes(d, numbers);
        break;
    case OPC_KEY_SPATIALS:
        ((opc_shapes *)field)->count = 0;
        while (count < c->inputs && c->input[count].role == OPC_SOURCE)
            ((opc_shapes *)field)->count = ++count;
        /* fall through */
    case OPC_KEY_SPATIAL:
        opc_key_shapes(&d->first, key, &given_value);
        for (count = opc_key_shapes(c, key, &value); count--; value++)
            draw_spatial(d, key, value, given_value->dim[0]);
        break;
    default: break;
    }
    opc_domain_follow(d->domain, c);
}

static bool move_key(drawing *d, const opc_key *key)
{
    for (int tries = 0; tries < 4; tries++) {
        opc_case keys = d->c;
        draw_key(d, key, &keys);
        if (offer(d, &keys))
            return true;
    }
    return false;
}

/* Moves come in random order. One that fails, as a window wider than its image does, comes again.
 */
static void move_all(drawing *d)
{
    int moves[OPC_MAX_SIZES + OPC_MAX_KEYS], count = 0, groups = d->sizes->groups;
    for (int move = 0; move < groups + d->domain->key_count; move++)
        if (move < groups ? move != d->stretched : d->domain->varied >> (move - groups) & 1) {
            int place = (int)draw(d, 0, count);
            moves[count] = move;
            moves[count++] = moves[place];
            moves[place] = move;
        }
    for (int pass = 0; pass < 2; pass++) {
        int left = 0;
        for (int i = 0; i < count; i++)
            if (!(moves[i] < groups ? move_group(d, moves[i], draw_size(d, moves[i]))
                                    : move_key(d, d->domain->keys[moves[i] - groups])))
                moves[left++] = moves[i];
        count = left < count ? left : 0;
    }
}

static void move_values(drawing *d, bool any_fill)
{
    opc_case keys = d->c;
    keys.seed = (uint64_t)draw(d, 1, 999999);
    offer(d, &keys);
    keys = d->c;
    keys.fill = any_fill ? (opc_fill_kind)draw(d, 0, OPC_FILLS - 1) : OPC_UNIFORM;
    offer(d, &keys);
}

/* Each group alone, and all together, count up from 1. Then all things are drawn at once. */
static bool search(drawing *d, int try)
{
    enum { COUNTED = 520 };
    const opc_sizes *sizes = d->sizes;
    opc_case keys = d->c;
    bool counting = try < COUNTED * (sizes->groups + 1);
    for (int g = 0; g < sizes->groups; g++) {
        int only = try % (sizes->groups + 1);
        if (counting && (only == g || only == sizes->groups))
            opc_group_set(sizes, sizes->group[g], 1 + try / (sizes->groups + 1), &keys);
        else if (!counting && draw(d, 0, 3))
            opc_group_set(sizes, sizes->group[g],
                          try % 4 ? draw(d, 1, 64) : INT64_C(1) << draw(d, 0, 14), &keys);
    }
    for (int k = 0; k < d->domain->key_count && !counting; k++)
        if (d->domain->varied >> k & 1)
            draw_key(d, d->domain->keys[k], &keys);
    if (!counting && try % 8 == 1)
        keys.fill = (opc_fill_kind)draw(d, 0, OPC_FILLS - 1);
    return offer(d, &keys);
}

static double sum_of_groups(const drawing *d, const opc_case *c)
{
    double sum = 0;
    for (int g = 0; g < d->sizes->groups; g++)
        sum += (double)opc_group_value(d->sizes, d->sizes->group[g], c);
    return sum;
}

static opc_status find_first(drawing *d)
{
    set_limits(d, LONG_WORK, LONG_BYTES, 1);
    double deadline = opc_now() + SEARCH_SECONDS;
    bool found = is_accepted(d, &d->c);
    int tries = 0;
    for (; !found && !d->stopped && tries < SEARCH_TRIES && opc_now() < deadline; tries++)
        found = search(d, tries);
    if (!found && !d->stopped)
        return opc_fail(
            "the constraints accept neither '%s' nor any of %d cases around it: give an "
            "example that they accept",
            d->c.line, tries);
    d->first = d->c;
    for (int i = 0; i < 2 * d->sizes->groups; i++) {
        opc_case before = d->c;
        d->patience[i % d->sizes->groups] = PATIENCE;
        d->ceiling[i % d->sizes->groups] = INT64_MAX;
        move_group(d, i % d->sizes->groups, 1);
        if (sum_of_groups(d, &d->c) > sum_of_groups(d, &before))
            d->c = before;
    }
    d->smallest = d->c;
    return OPC_OK;
}

/* After the first and the smallest, each group is as long as may be; later, one case in 8 is long.
 */
static void draw_case(drawing *d, int number)
{
    int groups = d->sizes->groups;
    bool longest = number - 2 < groups;
    d->c = number ? d->smallest : d->first;
    d->stretched = -1;
    if (number < 2 && (!number || strcmp(d->smallest.id, d->first.id) != 0))
        return;
    set_limits(d, USUAL_WORK, USUAL_BYTES, 8);
    if (groups && number >= 2 && (longest || !draw(d, 0, 7))) {
        d->stretched = longest ? number - 2 : (int)draw(d, 0, groups - 1);
        int64_t length = longest ? LONGEST : draw(d, LONGEST / 2, LONGEST);
        length >>= longest ? 0 : draw(d, 0, 4);
        /* A size that takes another along, as a square's side does, may cost no more than one. */
        double work = fmax(2 * USUAL_WORK, LONGEST * opc_case_work(&d->c));
        if (longest)
            set_limits(d, fmin(work, LONG_WORK), LONG_BYTES, 1);
        move_group(d, d->stretched, length);
        set_limits(d, USUAL_WORK, USUAL_BYTES, 1);
    }
    move_all(d);
    move_values(d, !longest && draw(d, 0, 3));
}

static void visit_with_twins(drawing *d, opc_case_test visit, void *context)
{
    opc_case twins[OPC_MAX_TWINS];
    ask(d, visit, context, &d->c);
    for (int i = 0, count = opc_twins_of(&d->c, OPC_SAME_OUTPUT, twins); i < count; i++)
        if (is_accepted(d, &twins[i]))
            ask(d, visit, context, &twins[i]);
}

opc_status opc_draw_around(const opc_domain *domain, int count, uint64_t seed, opc_case_test visit,
                           void *context)
{
    drawing d = {domain, &domain->sizes, domain->example, .stretched = -1, .seed = seed};
    d.terms = fmax(LONGEST, (double)d.c.terms);
    if (!count && is_accepted(&d, &d.c))
        visit_with_twins(&d, visit, context);
    if (count)
        OPC_TRY(find_first(&d));
    for (int number = 0; number < count && !d.stopped; number++) {
        draw_case(&d, number);
        visit_with_twins(&d, visit, context);
    }
    return OPC_OK;
}
