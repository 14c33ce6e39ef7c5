#include "ref/search/sizes.h"

#include "ref/core/op.h"

#define BIT(i) (UINT64_C(1) << (i))

typedef struct {
    opc_sizes *sizes;
    opc_case c;
    int shape[OPC_MAX_SIZES]; /* numbers the shape, or the integer key, that each size is from */
    int back[OPC_MAX_SIZES];  /* its axis, counted from the last */
} finder;

typedef bool (*group_test)(const finder *f, opc_size_group group);

static int64_t size_at(const opc_sizes *sizes, int i, const opc_case *c)
{
    return *(const int64_t *)((const char *)c + sizes->offset[i]);
}

int opc_key_shapes(opc_case *c, const opc_key *key, opc_shape **first)
{
    bool list = key->kind == OPC_KEY_SHAPES || key->kind == OPC_KEY_SPATIALS;
    void *field = (char *)c + key->offset;
    opc_shapes *shapes = field;
    *first = list ? shapes->item : field;
    return list ? shapes->count : key->kind == OPC_KEY_SHAPE || key->kind == OPC_KEY_SPATIAL;
}

opc_status opc_case_from_keys(const opc_case *keys, opc_case *c)
{
    char line[OPC_MAX_LINE + 2];
    opc_text text = opc_text_over(line, sizeof line);
    opc_text_add_case(&text, keys);
    return opc_case_read(line, c);
}

int64_t opc_group_value(const opc_sizes *sizes, opc_size_group group, const opc_case *c)
{
    int64_t divisor = 0;
    for (int i = 0; i < sizes->count; i++)
        for (int64_t rest = group & BIT(i) ? size_at(sizes, i, c) : 0; rest;) {
            int64_t next = divisor % rest;
            divisor = rest;
            rest = next;
        }
    return opc_max(divisor, 1);
}

void opc_group_set(const opc_sizes *sizes, opc_size_group group, int64_t value, opc_case *c)
{
    int64_t old = opc_group_value(sizes, group, c);
    for (int i = 0; i < sizes->count; i++) {
        int64_t *size = (int64_t *)((char *)c + sizes->offset[i]);
        if (group & BIT(i) && __builtin_mul_overflow(*size / old, value, size))
            *size = INT64_MAX;
    }
}

int64_t opc_nearby(int64_t target, int direction, int step)
{
    if (step >= OPC_ROUNDINGS)
        return opc_max(target + direction * (int64_t)(step - OPC_ROUNDINGS + 1), 0);
    int64_t unit = INT64_C(1) << step, down = direction < 0;
    int64_t rounded = opc_round_up(target - down * (unit - 1), unit);
    return step && rounded == opc_round_up(target - down * (unit / 2 - 1), unit / 2) ? 0 : rounded;
}

bool opc_sizes_match(const opc_sizes *sizes, const opc_case *example, const opc_case *c)
{
    for (int i = 0; i < sizes->count; i++) {
        int other = sizes->equals[i];
        if (size_at(sizes, i, c) !=
            (other < 0 ? size_at(sizes, i, example) : size_at(sizes, other, c)))
            return false;
    }
    return true;
}

/* Whether the op takes the case with these values for one group, or two. */
static bool is_valid(const finder *f, opc_size_group a, int64_t a_value, opc_size_group b,
                     int64_t b_value)
{
    opc_case c = f->c;
    opc_group_set(f->sizes, a, a_value, &c);
    opc_group_set(f->sizes, b, b_value, &c);
    return opc_case_from_keys(&c, &c) == OPC_OK;
}

/* Its sizes are equal, and take the next two values on one side. */
static bool moves_freely(const finder *f, opc_size_group group)
{
    int64_t value = opc_group_value(f->sizes, group, &f->c);
    for (int i = 0; i < f->sizes->count; i++)
        if (group & BIT(i) && size_at(f->sizes, i, &f->c) != value)
            return false;
    for (int64_t by = 1; by >= (value > 2 ? -1 : 1); by -= 2)
        if (is_valid(f, group, value + by, 0, 0) && is_valid(f, group, value + 2 * by, 0, 0))
            return true;
    return false;
}

/* For sizes that must be multiples of something, or keep a ratio. A 1 in a shape stays a 1. */
static bool scales(const finder *f, opc_size_group group)
{
    for (int i = 0; i < f->sizes->count; i++)
        if (group & BIT(i) && f->back[i] && size_at(f->sizes, i, &f->c) == 1)
            return false;
    int64_t value = opc_group_value(f->sizes, group, &f->c);
    return is_valid(f, group, 3 * value, 0, 0) && is_valid(f, group, 5 * value, 0, 0);
}

/* Adds `more` sizes from position `from` on, no two of one shape, so that the test passes; or 0. */
static opc_size_group extend(const finder *f, opc_size_group group, int from, int more,
                             group_test test)
{
    if (!more)
        return test(f, group) ? group : 0;
    for (int i = from; i < f->sizes->count; i++) {
        bool shape_used = false;
        for (int j = 0; j < f->sizes->count; j++)
            shape_used |= group & BIT(j) && f->shape[j] == f->shape[i];
        opc_size_group found = shape_used ? 0 : extend(f, group | BIT(i), i + 1, more - 1, test);
        if (found)
            return found;
    }
    return 0;
}

/* The fewest sizes, among them size `i`, that pass the test; or 0. */
static opc_size_group least_group(const finder *f, int i, group_test test)
{
    opc_size_group group = 0;
    for (int more = 0; more < (f->sizes->count > 24 ? 2 : 4) && !group; more++)
        group = extend(f, BIT(i), 0, more, test);
    if (group)
        return group;
    /* A long list of shapes has too many subsets to try, and ties its sizes axis by axis. */
    for (int j = 0; j < f->sizes->count; j++)
        if (f->back[j] == f->back[i] && size_at(f->sizes, j, &f->c) == size_at(f->sizes, i, &f->c))
            group |= BIT(j);
    return test(f, group) ? group : 0;
}

/* Each 1 of "1x8,1x8" is free only by broadcasting, which that example does not ask for. */
static bool are_tied(const finder *f, opc_size_group a, opc_size_group b)
{
    return opc_group_value(f->sizes, a, &f->c) == 1 && opc_group_value(f->sizes, b, &f->c) == 1 &&
           is_valid(f, a, 2, b, 2) && !is_valid(f, a, 2, b, 3) && !is_valid(f, a, 3, b, 2);
}

static void add_free_group(const finder *f, opc_size_group group)
{
    opc_sizes *sizes = f->sizes;
    int place = 0;
    while (place < sizes->groups && !are_tied(f, sizes->group[place], group))
        place++;
    sizes->groups += place == sizes->groups;
    sizes->group[place] |= group;
    for (int i = 0; i < sizes->count; i++)
        if (sizes->group[place] & BIT(i))
            sizes->equals[i] = __builtin_ctzll(sizes->group[place]);
}

static void add_size(finder *f, const void *size, int shape, int back)
{
    int i = f->sizes->count;
    if (i == OPC_MAX_SIZES)
        return;
    f->sizes->offset[i] = (size_t)((const char *)size - (const char *)&f->c);
    f->sizes->equals[i] = -1;
    f->shape[i] = shape;
    f->back[i] = back;
    f->sizes->count++;
}

static void list_sizes(finder *f, uint64_t counts)
{
    const opc_key *keys[OPC_MAX_KEYS];
    for (int k = 0, count = opc_keys_of(f->c.op, keys), number = 0; k < count; k++) {
        opc_shape *shape;
        if (counts & BIT(k))
            add_size(f, opc_key_field(&f->c, keys[k]), number++, 0);
        if (opc_key_has_sizes(keys[k]))
            for (int left = opc_key_shapes(&f->c, keys[k], &shape); left--; shape++, number++)
                for (int axis = 0; axis < shape->rank; axis++)
                    add_size(f, &shape->dim[axis], number, shape->rank - axis);
    }
}

void opc_sizes_find(const opc_case *c, uint64_t counts, opc_sizes *sizes)
{
    *sizes = (opc_sizes){0};
    finder f = {.sizes = sizes, .c = *c};
    list_sizes(&f, counts);
    opc_size_group grouped = 0;
    for (int i = 0; i < sizes->count; i++) {
        opc_size_group group = grouped & BIT(i) ? 0 : least_group(&f, i, moves_freely);
        if (group && !(group & grouped)) {
            add_free_group(&f, group);
            grouped |= group;
        }
    }
    for (int i = 0; i < sizes->count; i++) {
        opc_size_group group = sizes->equals[i] >= 0 ? 0 : least_group(&f, i, scales);
        if (group)
            sizes->group[sizes->groups++] = group;
        for (int j = 0; j < sizes->count; j++)
            if (group & BIT(j) && sizes->equals[j] < 0)
                sizes->equals[j] = j;
    }
}
