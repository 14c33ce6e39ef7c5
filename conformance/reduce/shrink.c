#include "conformance/reduce/shrink.h"

#include <jansson.h>

#include "ref/core/op.h"

#define MAX_NUMBERS (OPC_MAX_KEYS * OPC_MAX_RANK + 2 * OPC_MAX_SOURCES * OPC_MAX_RANK)

typedef struct {
    opc_case *best;
    opc_case draft; /* the best case, with keys being changed */
    const opc_key *keys[OPC_MAX_KEYS];
    int key_count;
    opc_shrink_test test;
    void *context;
    json_t *tried;
    bool gave_up;
    int taken;
} shrinker;

static void *field_of(shrinker *s, const opc_key *key)
{
    return (char *)&s->draft + key->offset;
}

/* Tests the draft, and then starts a new one. Most drafts break a shape rule, and cost nothing. */
static bool offer(shrinker *s)
{
    char line[OPC_MAX_LINE + 1];
    opc_text text = opc_text_over(line, sizeof line);
    opc_text_add_case(&text, &s->draft);
    opc_choice choice = OPC_KEEP_LOOKING;
    /* Dropping a stride may enlarge the output, but not without bound. */
    if (!s->gave_up && opc_case_read(line, &s->draft) == OPC_OK &&
        opc_case_memory(&s->draft) <= 8 * opc_case_memory(s->best) &&
        !json_object_get(s->tried, s->draft.id)) {
        json_object_set_new(s->tried, s->draft.id, json_true());
        choice = s->test(s->context, &s->draft);
    }
    s->gave_up |= choice == OPC_GIVE_UP;
    if (choice == OPC_TAKE) {
        *s->best = s->draft;
        s->taken++;
    }
    s->draft = *s->best;
    return choice == OPC_TAKE;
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

static int shapes_of(shrinker *s, const opc_key *key, opc_shape **first)
{
    bool list = key->kind == OPC_KEY_SHAPES || key->kind == OPC_KEY_SPATIALS;
    opc_shapes *shapes = field_of(s, key);
    *first = list ? shapes->item : field_of(s, key);
    return list ? shapes->count : key->kind == OPC_KEY_SHAPE || key->kind == OPC_KEY_SPATIAL;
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

/* Drops the same axis, counted from the last, from every shape. */
static void drop_axes(shrinker *s)
{
    for (int back = OPC_MAX_RANK; back >= 1; back--) {
        for (int i = 0; i < s->key_count; i++) {
            if (s->keys[i]->names_axes && back <= s->draft.input[0].shape.rank)
                renumber_axes(s, s->keys[i], s->draft.input[0].shape.rank - back);
            opc_shape *shape;
            for (int count = shapes_of(s, s->keys[i], &shape); count--; shape++)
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
        bool sizes = key->kind == OPC_KEY_SHAPE || key->kind == OPC_KEY_SHAPES;
        opc_shape *shape;
        if (key->kind == OPC_KEY_INT)
            numbers[count++] = (number){field_of(s, key), opc_max(key->min, 0), 0};
        for (int shapes = shapes_of(s, key, &shape); shapes--; shape++)
            for (int axis = 0; axis < shape->rank; axis++)
                numbers[count++] =
                    (number){&shape->dim[axis], sizes ? 1 : key->min, shape->rank - axis};
    }
    return count;
}

/* Shape rules tie numbers together, so a number also moves with its equals and its neighbours. */
typedef enum { EQUALS_ON_AXIS, ALL_EQUALS, ALL_ON_AXIS, ALONE, COUPLINGS } coupling;

static bool lower(shrinker *s, const number *numbers, int count, int which, int64_t by,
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
    return offer(s);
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
                if (offer(s))
                    return true;
            }
    }
    return false;
}

bool opc_shrink(opc_case *c, opc_shrink_test test, void *context)
{
    shrinker s = {.best = c, .draft = *c, .test = test, .context = context, .tried = json_object()};
    s.key_count = opc_keys_of(c->op, s.keys);
    json_object_set_new(s.tried, c->id, json_true());
    for (int before = -1; s.taken > before && !s.gave_up;) {
        before = s.taken;
        reset_keys(&s);
        drop_items(&s);
        divide_out(&s);
        number numbers[MAX_NUMBERS];
        for (coupling with = EQUALS_ON_AXIS; with < COUPLINGS; with++)
            for (int which = 0; which < numbers_of(&s, numbers); which++)
                lower_number(&s, which, with);
        drop_axes(&s);
    }
    json_decref(s.tried);
    return !s.gave_up;
}
