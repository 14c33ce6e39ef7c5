#include "ref/search/shrink.h"

#include <search.h>
#include <stdlib.h>

#include "ref/core/op.h"
#include "ref/search/sizes.h"

#define MAX_NUMBERS (OPC_MAX_KEYS * OPC_MAX_RANK + 2 * OPC_MAX_SOURCES * OPC_MAX_RANK)

typedef struct {
    opc_case *best;
    opc_case draft; /* the best case, with keys being changed */
    const opc_key *keys[OPC_MAX_KEYS];
    int key_count;
    opc_shrink_test test;
    void *context;
    void *tried; /* a tsearch() tree of attempts */
    bool gave_up;
    int taken;
} shrinker;

static void *field_of(shrinker *s, const opc_key *key)
{
    return (char *)&s->draft + key->offset;
}

typedef struct {
    char id[sizeof((opc_case *)0)->id];
    opc_choice choice; /* what a second offer of it gets */
} attempt;

static int by_id(const void *a, const void *b)
{
    return strcmp(a, b);
}

static opc_choice remember(shrinker *s, const opc_case *c, opc_choice choice)
{
    attempt *entry = malloc(sizeof *entry);
    if (!entry)
        return OPC_GIVE_UP;
    memcpy(entry->id, c->id, sizeof entry->id);
    entry->choice = choice == OPC_TAKE ? OPC_KEEP_LOOKING : choice;
    if (tsearch(entry, &s->tried, by_id))
        return choice;
    free(entry);
    return OPC_GIVE_UP;
}

/* Tests the draft, and then starts a new one. Most drafts break a shape rule, and cost nothing. */
static opc_choice offer(shrinker *s)
{
    opc_choice choice = s->gave_up ? OPC_GIVE_UP : OPC_UNFIT;
    /* Dropping a stride may enlarge the output, but not without bound. */
    if (!s->gave_up && opc_case_from_keys(&s->draft, &s->draft) == OPC_OK &&
        opc_case_memory(&s->draft) <= 8 * opc_case_memory(s->best)) {
        attempt **earlier = tfind(s->draft.id, &s->tried, by_id);
        choice =
            earlier ? (*earlier)->choice : remember(s, &s->draft, s->test(s->context, &s->draft));
    }
    s->gave_up |= choice == OPC_GIVE_UP;
    if (choice == OPC_TAKE) {
        *s->best = s->draft;
        s->taken++;
    }
    s->draft = *s->best;
    return choice;
}

static void reset_key(shrinker *s, const opc_key *key)
{
    char buffer[OPC_MAX_LINE];
    opc_text value = opc_text_over(buffer, sizeof buffer);
    if (key->follows)
        opc_text_add_key(&value, key, field_of(s, opc_key_find(s->draft.op, key->follows)));
    else
        opc_text_add(&value, "%s", key->fallback);
    opc_key_parse(key, buffer, field_of(s, key));
}

/* Each key takes its default: first together with the key that follows it, then alone. */
static void reset_keys(shrinker *s)
{
    for (int i = 0; i < s->key_count; i++) {
        const opc_key *key = s->keys[i];
        if (!key->fallback && !key->follows)
            continue;
        reset_key(s, key);
        for (int j = 0; j < s->key_count; j++)
            if (s->keys[j]->follows && !strcmp(s->keys[j]->follows, key->name))
                reset_key(s, s->keys[j]);
        offer(s);
        reset_key(s, key);
        offer(s);
    }
}

static void remove_item(void *items, size_t size, int *count, int position)
{
    if (position < 0 || position >= *count)
        return;
    char *item = (char *)items + size * (size_t)position;
    memmove(item, item + size, size * (size_t)(--*count - position));
}

/* Drops a post-op, or the same item of every other list. */
static void drop_items(shrinker *s)
{
    opc_chain *chain = &s->draft.post;
    for (int position = chain->count - 1; position >= 0; position--) {
        remove_item(chain->step, sizeof chain->step[0], &chain->count, position);
        offer(s);
    }
    for (int position = OPC_MAX_SOURCES - 1; position >= 0; position--) {
        for (int i = 0; i < s->key_count; i++) {
            opc_shapes *shapes = field_of(s, s->keys[i]);
            opc_numbers *numbers = field_of(s, s->keys[i]);
            if (s->keys[i]->kind == OPC_KEY_SHAPES || s->keys[i]->kind == OPC_KEY_SPATIALS)
                remove_item(shapes->item, sizeof shapes->item[0], &shapes->count, position);
            else if (s->keys[i]->kind == OPC_KEY_NUMBERS)
                remove_item(numbers->item, sizeof numbers->item[0], &numbers->count, position);
        }
        offer(s);
    }
}

static void renumber_axes(shrinker *s, const opc_key *key, int dropped)
{
    if (key->kind == OPC_KEY_INT) {
        int64_t *axis = field_of(s, key);
        *axis -= *axis > dropped;
        return;
    }
    opc_numbers *axes = field_of(s, key);
    for (int i = axes->count - 1; i >= 0; i--)
        if (axes->item[i] == dropped)
            remove_item(axes->item, sizeof axes->item[0], &axes->count, i);
        else
            axes->item[i] -= axes->item[i] > dropped;
}

/* A list of numbers with a number for its default, which stands for every axis. */
static bool is_for_each_axis(const shrinker *s, const opc_key *key)
{
    const opc_numbers *list = opc_key_field(s->best, key);
    int64_t plain;
    return key->kind == OPC_KEY_NUMBERS && !key->names_axes && key->fallback &&
           opc_parse_int(key->fallback, &plain) &&
           (list->count == 1 || list->count == s->best->input[0].shape.rank);
}

/* Moves each number of such a list toward the default, by ever smaller steps. */
static void settle_numbers(shrinker *s, const opc_key *key)
{
    opc_numbers *list = field_of(s, key);
    int64_t plain;
    opc_parse_int(key->fallback, &plain);
    for (int i = 0; i < list->count; i++)
        for (int64_t by = (int64_t)list->item[i] - plain; by && i < list->count; by /= 2)
            if (llabs((int64_t)list->item[i] - plain) >= llabs(by)) {
                list->item[i] -= (double)by;
                offer(s);
            }
}

/* Drops the same axis, counted from the last, from every shape. */
static void drop_axes(shrinker *s)
{
    for (int back = OPC_MAX_RANK; back >= 1; back--) {
        for (int i = 0; i < s->key_count; i++) {
            if (s->keys[i]->names_axes && back <= s->draft.input[0].shape.rank)
                renumber_axes(s, s->keys[i], s->draft.input[0].shape.rank - back);
            opc_numbers *list = field_of(s, s->keys[i]);
            if (is_for_each_axis(s, s->keys[i]) && list->count > 1)
                remove_item(list->item, sizeof list->item[0], &list->count, list->count - back);
            opc_shape *shape;
            for (int count = opc_key_shapes(&s->draft, s->keys[i], &shape); count--; shape++)
                if (shape->rank > 1)
                    remove_item(shape->dim, sizeof shape->dim[0], &shape->rank, shape->rank - back);
        }
        offer(s);
    }
}

typedef struct {
    int64_t *value; /* in the draft */
    int64_t least;
    int back; /* its axis, counted from the last; 0 for a number of its own */
} number;

static int numbers_of(shrinker *s, number numbers[MAX_NUMBERS])
{
    int count = 0;
    for (int i = 0; i < s->key_count; i++) {
        const opc_key *key = s->keys[i];
        bool sizes = opc_key_has_sizes(key);
        opc_shape *shape;
        if (key->kind == OPC_KEY_INT)
            numbers[count++] = (number){field_of(s, key), opc_max(key->min, 0), 0};
        for (int shapes = opc_key_shapes(&s->draft, key, &shape); shapes--; shape++)
            for (int axis = 0; axis < shape->rank; axis++)
                numbers[count++] =
                    (number){&shape->dim[axis], sizes ? 1 : key->min, shape->rank - axis};
    }
    return count;
}

/* Shape rules tie numbers together, so a number also moves with its equals and its neighbours. */
typedef enum { EQUALS_ON_AXIS, ALL_EQUALS, ALL_ON_AXIS, ALONE, COUPLINGS } coupling;

static void lower(shrinker *s, const number *numbers, int count, int which, int64_t by,
                  coupling with)
{
    int64_t value = *numbers[which].value;
    for (int i = 0; i < count; i++) {
        bool equal = *numbers[i].value == value, on_axis = numbers[i].back == numbers[which].back;
        bool moves = with == EQUALS_ON_AXIS ? equal && on_axis
                     : with == ALL_EQUALS   ? equal
                     : with == ALL_ON_AXIS  ? on_axis
                                            : i == which;
        if (moves && *numbers[i].value > numbers[i].least)
            *numbers[i].value = opc_max(*numbers[i].value - by, numbers[i].least);
    }
    offer(s);
}

/* Tries the least value, and then bisects. The canonical form may merge numbers at any step. */
static void lower_number(shrinker *s, int which, coupling with)
{
    number numbers[MAX_NUMBERS];
    for (int64_t by = INT64_MAX; by > 0; by = by > 1 ? (by + 1) / 2 : 0) {
        int count = numbers_of(s, numbers);
        if (which >= count || *numbers[which].value <= numbers[which].least)
            return;
        by = opc_min(by, *numbers[which].value - numbers[which].least);
        lower(s, numbers, count, which, by, with);
    }
}

/* Bisects a group of sizes among the values that fit, which may be few and far apart. */
static void lower_group(shrinker *s, const opc_sizes *sizes, opc_size_group group)
{
    int64_t low = 1, high = opc_group_value(sizes, group, s->best);
    for (int64_t target = 1; low < high; target = low + (high - low) / 2) {
        opc_choice choice = OPC_UNFIT;
        int64_t value = target;
        for (int step = 0; step < OPC_NEARBY && choice == OPC_UNFIT; step++) {
            value = opc_nearby(target, 1, step);
            if (value && value < high) {
                opc_group_set(sizes, group, value, &s->draft);
                choice = offer(s);
            }
        }
        if (choice == OPC_TAKE)
            high = value;
        else if (choice != OPC_UNFIT)
            low = value + 1;
        else if (target == 1)
            low = 2;
        else
            high = target;
    }
}

static void lower_groups(shrinker *s)
{
    opc_sizes sizes;
    opc_sizes_find(s->best, 0, &sizes);
    for (int g = 0; g < sizes.groups; g++)
        lower_group(s, &sizes, sizes.group[g]);
}

/* One group of a grouped convolution: a count becomes 1, and divides two sizes. */
static bool divide_out(shrinker *s)
{
    number n[MAX_NUMBERS];
    int count = numbers_of(s, n);
    for (int divisor = 0; divisor < count; divisor++) {
        int64_t by = *n[divisor].value;
        for (int a = 0; a < count && !n[divisor].back && by > 1; a++)
            for (int b = a + 1; b < count; b++) {
                if (!n[a].back || !n[b].back || *n[a].value % by || *n[b].value % by)
                    continue;
                *n[a].value /= by;
                *n[b].value /= by;
                *n[divisor].value = 1;
                if (offer(s) == OPC_TAKE)
                    return true;
            }
    }
    return false;
}

bool opc_shrink(opc_case *c, opc_shrink_test test, void *context)
{
    shrinker s = {.best = c, .draft = *c, .test = test, .context = context};
    s.key_count = opc_keys_of(c->op, s.keys);
    s.gave_up = remember(&s, c, OPC_TAKE) == OPC_GIVE_UP;
    for (int before = -1; s.taken > before && !s.gave_up;) {
        before = s.taken;
        reset_keys(&s);
        drop_items(&s);
        divide_out(&s);
        for (int i = 0; i < s.key_count; i++)
            if (is_for_each_axis(&s, s.keys[i]))
                settle_numbers(&s, s.keys[i]);
        lower_groups(&s);
        number numbers[MAX_NUMBERS];
        for (coupling with = EQUALS_ON_AXIS; with < COUPLINGS; with++)
            for (int which = 0; which < numbers_of(&s, numbers); which++)
                lower_number(&s, which, with);
        drop_axes(&s);
    }
    tdestroy(s.tried, free);
    return !s.gave_up;
}
