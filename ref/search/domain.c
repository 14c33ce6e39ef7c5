#include "ref/search/domain.h"

#include <stdio.h>

#include "ref/core/op.h"
#include "ref/search/shrink.h"

#define OTHER_SEEDS 16

static int position_of(const opc_domain *domain, const char *name, size_t length)
{
    int k = domain->key_count;
    while (k-- && (strlen(domain->keys[k]->name) != length ||
                   strncasecmp(domain->keys[k]->name, name, length) != 0))
        continue;
    return k;
}

static opc_status read_varied(opc_domain *domain, const char *names)
{
    for (size_t length; *(names += strspn(names, ", ")); names += length) {
        length = strcspn(names, ", ");
        int k = position_of(domain, names, length);
        if (k < 0)
            return opc_fail("vary: %s has no key '%.*s'; `opcert help %s` lists its keys",
                            domain->example.op->name, (int)length, names, domain->example.op->name);
        if (domain->keys[k]->kind == OPC_KEY_POST)
            return opc_fail("vary: post-ops are not drawn; give an example for each chain");
        domain->varied |= UINT64_C(1) << k;
    }
    return OPC_OK;
}

opc_status opc_domain_read(const char *example, const char *vary, opc_domain *domain)
{
    *domain = (opc_domain){.nan_given = strcasestr(example, "nan=")};
    opc_case *c = &domain->example;
    OPC_TRY(opc_case_read(example, c));
    /* Libraries differ on the maximum of a NaN and a number, and neither reading is a defect. */
    if (!domain->nan_given && c->drops_nan) {
        c->nan = OPC_NAN_EITHER;
        OPC_TRY(opc_case_from_keys(c, c));
    }
    domain->key_count = opc_keys_of(c->op, domain->keys);
    OPC_TRY(read_varied(domain, vary ? vary : ""));
    uint64_t counts = 0;
    for (int k = 0; k < domain->key_count; k++) {
        const opc_key *key = domain->keys[k];
        if (key->kind == OPC_KEY_INT && key->min > 0 && !key->names_axes)
            counts |= domain->varied & UINT64_C(1) << k;
    }
    opc_sizes_find(c, counts, &domain->sizes);
    return OPC_OK;
}

void opc_domain_follow(const opc_domain *domain, opc_case *c)
{
    for (int k = 0; k < domain->key_count; k++) {
        const opc_key *key = domain->keys[k];
        int leader = key->follows ? position_of(domain, key->follows, strlen(key->follows)) : k;
        if (!(domain->varied >> leader & 1) || domain->varied >> k & 1 ||
            !opc_key_is_default(&domain->example, key))
            continue;
        char buffer[OPC_MAX_LINE];
        opc_text value = opc_text_over(buffer, sizeof buffer);
        opc_text_add_key(&value, key, opc_key_field(c, domain->keys[leader]));
        opc_key_parse(key, buffer, (char *)c + key->offset);
    }
}

void opc_domain_keep_derived(const opc_domain *domain, opc_case *c)
{
    for (int k = 0; k < domain->key_count; k++) {
        const opc_key *key = domain->keys[k];
        if (key->derive && !(domain->varied >> k & 1)) /* an int64_t or a double */
            memcpy((char *)c + key->offset, opc_key_field(&domain->example, key), sizeof(double));
    }
}

static bool has_same_ranks(opc_case *a, opc_case *b, const opc_key *key)
{
    opc_shape *x, *y;
    int count = opc_key_shapes(a, key, &x);
    bool same = count == opc_key_shapes(b, key, &y);
    for (int i = 0; i < count && same; i++)
        same = x[i].rank == y[i].rank;
    return same;
}

static opc_status compare_key(opc_case *wanted, opc_case *c, const opc_key *key)
{
    if (key->derive && !opc_key_is_default(wanted, key) &&
        opc_key_number(wanted, key) == opc_key_number(c, key))
        return OPC_OK;
    char buffer[2][OPC_MAX_LINE];
    for (int i = 0; i < 2; i++) {
        opc_text value = opc_text_over(buffer[i], sizeof buffer[i]);
        opc_text_add_key(&value, key, opc_key_field(i ? c : wanted, key));
    }
    if (opc_key_has_sizes(key) ? has_same_ranks(wanted, c, key) : !strcmp(buffer[0], buffer[1]))
        return OPC_OK;
    return opc_fail("%s=%.200s is unlike the example's %.200s", key->name, buffer[1], buffer[0]);
}

static bool fill_holds_nan(opc_fill_kind fill)
{
    return fill == OPC_SPECIAL || fill == OPC_SWEEP || fill == OPC_BINADES;
}

opc_status opc_domain_compare(const opc_domain *domain, const opc_case *given)
{
    opc_case wanted = domain->example, c = *given;
    if (c.op != wanted.op)
        return opc_fail("%s is not the example's op, %s", c.op->name, wanted.op->name);
    wanted.fill = c.fill;
    wanted.seed = c.seed;
    if (!domain->nan_given && !fill_holds_nan(c.fill))
        wanted.nan = c.nan;
    opc_case followed = c;
    opc_domain_follow(domain, &followed);
    for (int k = 0; k < domain->key_count; k++) {
        const opc_key *key = domain->keys[k];
        int leader = key->follows ? position_of(domain, key->follows, strlen(key->follows)) : k;
        bool follows = domain->varied >> leader & 1 && opc_key_is_default(&wanted, key);
        if (opc_key_has_sizes(key) || !(domain->varied >> k & 1))
            OPC_TRY(compare_key(follows && leader != k ? &followed : &wanted, &c, key));
    }
    if (!opc_sizes_match(&domain->sizes, &wanted, &c))
        return opc_fail("its sizes are not tied together or broadcast as the example's are");
    return OPC_OK;
}

typedef struct {
    const opc_domain *domain;
    opc_nan nan;
    opc_case_test fails;
    void *context;
} shrinking;

static opc_choice fails_within(void *context, const opc_case *c)
{
    const shrinking *s = context;
    if (c->nan != s->nan || opc_domain_compare(s->domain, c) != OPC_OK)
        return OPC_UNFIT;
    int answer = s->domain->accepts ? s->domain->accepts(s->domain->context, c) : 1;
    if (!answer)
        return OPC_UNFIT;
    if (answer > 0)
        answer = s->fails(s->context, c);
    return answer < 0 ? OPC_GIVE_UP : answer ? OPC_TAKE : OPC_KEEP_LOOKING;
}

/* Where only some values fail, a smaller case may hold none of them, but do so with another seed.
 */
static bool halve_with_other_values(shrinking *s, opc_case *c)
{
    const opc_sizes *sizes = &s->domain->sizes;
    for (int g = 0; g < sizes->groups; g++) {
        int64_t half = opc_group_value(sizes, sizes->group[g], c) / 2;
        opc_choice choice = half ? OPC_KEEP_LOOKING : OPC_UNFIT;
        for (uint64_t seed = 1; seed <= OTHER_SEEDS && choice == OPC_KEEP_LOOKING; seed++) {
            opc_case other = *c;
            other.seed = seed;
            opc_group_set(sizes, sizes->group[g], half, &other);
            choice =
                opc_case_from_keys(&other, &other) == OPC_OK ? fails_within(s, &other) : OPC_UNFIT;
            if (choice == OPC_TAKE)
                *c = other;
        }
        if (choice == OPC_TAKE || choice == OPC_GIVE_UP)
            return choice == OPC_TAKE;
    }
    return false;
}

void opc_shrink_within(const opc_domain *domain, opc_case *c, opc_case_test fails, void *context)
{
    shrinking s = {domain, c->nan, fails, context};
    while (opc_shrink(c, fails_within, &s) && halve_with_other_values(&s, c))
        continue;
}
