/*
 * A greedy cover. Each round grows a rule, one feature at a time, as a decision tree grows a branch
 * towards the failures that are left; the failures under it become a group. Then groups that one
 * feature explains are joined, since a fault need not keep to one op or variant.
 */
#include "conformance/report/grouping.h"

#include <math.h>

#define UNGROUPED (-1)
#define ANY_GROUP (-2)

/* In nats. Among a few hundred features, the best gains about this much by chance. */
#define SIGNIFICANT 4.0

/* Sums this long are rare enough that failures in them are taken to be one fault. */
#define LONG_SUM 4096

typedef struct {
    const opc_evidence *evidence;
    opc_suspect *suspect;
    int count;
} inquiry;

typedef struct {
    double failed, passed;
} odds;

/* The checks under a rule, and those of them that have each feature. */
typedef struct {
    odds all, with[OPC_FEATURES];
} census;

static double rate(odds o)
{
    return o.failed ? o.failed / (o.failed + o.passed) : 0;
}

static odds without(odds all, odds part)
{
    return (odds){all.failed - part.failed, all.passed - part.passed};
}

static double log_likelihood(odds o)
{
    return o.failed && o.passed ? o.failed * log(rate(o)) + o.passed * log1p(-rate(o)) : 0;
}

/* How much better two failure rates, in and out of `part`, explain the checks than one. */
static double gain(odds all, odds part)
{
    odds rest = without(all, part);
    if (rate(part) <= rate(all))
        return 0;
    return log_likelihood(part) + log_likelihood(rest) - log_likelihood(all);
}

static bool obeys(const opc_features *set, const opc_features *rule)
{
    for (int w = 0; w < OPC_COUNT(rule->word); w++)
        if (rule->word[w] & ~set->word[w])
            return false;
    return true;
}

static void count_row(census *c, const opc_features *set, const opc_features *rule, odds weight)
{
    if (!obeys(set, rule))
        return;
    c->all.failed += weight.failed;
    c->all.passed += weight.passed;
    for (int w = 0; w < OPC_COUNT(set->word); w++) {
        for (uint64_t bits = set->word[w]; bits; bits &= bits - 1) {
            odds *with = &c->with[64 * w + __builtin_ctzll(bits)];
            with->failed += weight.failed;
            with->passed += weight.passed;
        }
    }
}

static bool has_failures_of(const inquiry *q, const opc_site *site, int group)
{
    for (int i = 0; i < q->count; i++)
        if (q->suspect[i].site == site && q->suspect[i].group == group)
            return true;
    return false;
}

/* Failures of `group` against passes: all the device's, or those in the sites of `sites_of`. */
static void take_census(const inquiry *q, const opc_features *rule, int group, int sites_of,
                        census *c)
{
    *c = (census){0};
    for (int i = 0; i < q->count; i++)
        if (q->suspect[i].group == group)
            count_row(c, &q->suspect[i].row->features, rule,
                      (odds){.failed = q->suspect[i].site->is_generated
                                           ? 1
                                           : (double)q->suspect[i].row->count});
    for (int i = 0; i < q->evidence->sites; i++) {
        const opc_site *site = &q->evidence->site[i];
        if (site->device != q->suspect[0].site->device ||
            site->is_generated != q->suspect[0].site->is_generated ||
            (sites_of != ANY_GROUP && !has_failures_of(q, site, sites_of)))
            continue;
        odds weight = {.passed = ldexp(1, site->thinning)};
        for (int j = 0; j < site->passes; j++)
            count_row(c, &site->passed[j].features, rule, weight);
    }
}

/* Features are numbered as they come, so ties go by kind and name. */
static bool is_preferred(const opc_evidence *evidence, int a, int b)
{
    if (evidence->feature_kind[a] != evidence->feature_kind[b])
        return evidence->feature_kind[a] < evidence->feature_kind[b];
    return strcmp(evidence->feature_name[a], evidence->feature_name[b]) < 0;
}

/*
 * Narrowing a rule must lose no failure, or else pick out checks that nearly always fail from
 * others that seldom do. A fault that merely shows more often with some data stays in one piece.
 */
static bool is_decisive(odds all, odds part)
{
    odds rest = without(all, part);
    return !rest.failed || (rate(part) >= 0.8 && rate(rest) <= 0.25);
}

static int best_feature(const inquiry *q, const census *c, bool first)
{
    int best = -1;
    double most = 0;
    for (int f = 0; f < OPC_FEATURES; f++) {
        double g = gain(c->all, c->with[f]);
        if (g < SIGNIFICANT || (!first && !is_decisive(c->all, c->with[f])))
            continue;
        if (g > most || (g == most && is_preferred(q->evidence, f, best))) {
            most = g;
            best = f;
        }
    }
    return best;
}

/* Drops the features that later ones have made idle. */
static void prune(const inquiry *q, opc_features *rule, const int *order, int count)
{
    census wider;
    for (int i = 0; i < count - 1; i++) {
        opc_toggle_feature(rule, order[i]);
        take_census(q, rule, UNGROUPED, ANY_GROUP, &wider);
        if (gain(wider.all, wider.with[order[i]]) >= SIGNIFICANT)
            opc_toggle_feature(rule, order[i]);
    }
}

/* The op with the most failures. */
static int worst_op(const inquiry *q, const census *c)
{
    int best = -1;
    for (int f = 0; f < OPC_FEATURES; f++)
        if (c->with[f].failed && !strncmp(q->evidence->feature_name[f], "op ", 3) &&
            (best < 0 || c->with[f].failed > c->with[best].failed ||
             (c->with[f].failed == c->with[best].failed && is_preferred(q->evidence, f, best))))
            best = f;
    return best;
}

static opc_features grow_rule(const inquiry *q)
{
    opc_features rule = {0};
    census c;
    int order[4], count = 0;
    for (;;) {
        take_census(q, &rule, UNGROUPED, ANY_GROUP, &c);
        int best = count < OPC_COUNT(order) ? best_feature(q, &c, count == 0) : -1;
        if (best < 0)
            break;
        opc_toggle_feature(&rule, order[count++] = best);
    }
    prune(q, &rule, order, count);
    /* A handful of failures among many passes shows no pattern, and so no common cause. */
    bool few = c.all.failed < 8 && rate(c.all) < 0.25;
    int op = few && !q->suspect[0].site->is_generated ? worst_op(q, &c) : -1;
    if (op >= 0 && !opc_has_feature(&rule, op))
        opc_toggle_feature(&rule, op);
    return rule;
}

static void intersect(opc_features *set, const opc_features *other)
{
    for (int w = 0; w < OPC_COUNT(set->word); w++)
        set->word[w] &= other->word[w];
}

/* Gives the group the failures under its rule, and returns the number of rows. */
static int claim(const inquiry *q, opc_group *group, int number)
{
    int rows = 0;
    for (int i = 0; i < q->count; i++) {
        const opc_failed *row = q->suspect[i].row;
        if (q->suspect[i].group != UNGROUPED || !obeys(&row->features, &group->rule))
            continue;
        q->suspect[i].group = number;
        if (!rows++) {
            group->common = row->features;
            group->least_terms = row->terms;
        }
        intersect(&group->common, &row->features);
        group->least_terms = opc_min(group->least_terms, row->terms);
        group->failures += row->count;
    }
    group->long_sums = group->least_terms >= LONG_SUM;
    return rows;
}

/* What, other than its site, most of a group's likes fail with and most of the rest lack. */
static opc_features explanations(const inquiry *q, const opc_group *group, int number)
{
    census c;
    take_census(q, &(opc_features){0}, number, number, &c);
    opc_features found = {0};
    for (int f = 0; f < OPC_FEATURES; f++) {
        odds with = c.with[f];
        bool narrow = 2 * (with.failed + with.passed) <= c.all.failed + c.all.passed;
        if (opc_has_feature(&group->common, f) &&
            q->evidence->feature_kind[f] != OPC_FEATURE_SITE && narrow && rate(with) >= 0.5)
            opc_toggle_feature(&found, f);
    }
    return found;
}

static bool is_empty(const opc_features *set)
{
    return obeys(&(opc_features){0}, set);
}

static bool names_a_cause(const inquiry *q, const opc_features *rule)
{
    for (int f = 0; f < OPC_FEATURES; f++)
        if (opc_has_feature(rule, f) && q->evidence->feature_kind[f] != OPC_FEATURE_SITE)
            return true;
    return false;
}

static bool blames_a_step(const inquiry *q, const opc_features *rule)
{
    for (int f = 0; f < OPC_FEATURES; f++)
        if (opc_has_feature(rule, f) && (q->evidence->feature_kind[f] == OPC_FEATURE_POST ||
                                         q->evidence->feature_kind[f] == OPC_FEATURE_FUNCTION))
            return true;
    return false;
}

static opc_features shared_functions(const inquiry *q, const opc_group *a, const opc_group *b)
{
    opc_features shared = {0};
    for (int f = 0; f < OPC_FEATURES; f++)
        if (q->evidence->feature_kind[f] == OPC_FEATURE_FUNCTION &&
            opc_has_feature(&a->common, f) && opc_has_feature(&b->common, f))
            opc_toggle_feature(&shared, f);
    return shared;
}

/* Whether two groups are one, and then under which rule. */
static bool find_link(const inquiry *q, const opc_group *a, const opc_group *b, opc_features shared,
                      opc_features *rule)
{
    for (int w = 0; w < OPC_COUNT(rule->word); w++)
        rule->word[w] = (a->rule.word[w] | b->rule.word[w]) & shared.word[w];
    if (!is_empty(rule) || (a->long_sums && b->long_sums))
        return true;
    *rule = shared_functions(q, a, b);
    if (!is_empty(rule) && blames_a_step(q, &a->rule) && blames_a_step(q, &b->rule))
        return true;
    /* The later group is what a narrower form of its own rule left behind. */
    *rule = b->rule;
    return obeys(&a->rule, &b->rule) && names_a_cause(q, &b->rule);
}

static void join(const inquiry *q, opc_group *groups, int into, int from, const opc_features *rule)
{
    opc_group *a = &groups[into], *b = &groups[from];
    a->rule = *rule;
    intersect(&a->common, &b->common);
    a->least_terms = opc_min(a->least_terms, b->least_terms);
    a->long_sums &= b->long_sums;
    a->failures += b->failures;
    for (int i = 0; i < q->count; i++)
        if (q->suspect[i].group == from)
            q->suspect[i].group = into;
}

/* One group of all the failures. A rule is only a hint for its title. */
static void claim_all(const inquiry *q, opc_group *group)
{
    opc_group hint = {.rule = grow_rule(q)};
    claim(q, &hint, 0);
    for (int i = 0; i < q->count; i++)
        q->suspect[i].group = UNGROUPED;
    *group = (opc_group){0};
    claim(q, group, 0);
    if (2 * hint.failures > group->failures) {
        hint.mostly = hint.failures < group->failures;
        hint.failures = group->failures;
        *group = hint;
    }
}

int opc_group_failures(const opc_evidence *evidence, opc_suspect *suspects, int count,
                       opc_group groups[OPC_MAX_GROUPS])
{
    inquiry q = {evidence, suspects, count};
    for (int i = 0; i < count; i++)
        suspects[i].group = UNGROUPED;
    if (suspects[0].row->asserted) {
        claim_all(&q, groups);
        return 1;
    }
    int made = 0;
    opc_features explained[OPC_MAX_GROUPS];
    for (int left = count; left; made++) {
        groups[made] = (opc_group){0};
        if (made < OPC_MAX_GROUPS - 1)
            groups[made].rule = grow_rule(&q);
        left -= claim(&q, &groups[made], made);
        explained[made] = explanations(&q, &groups[made], made);
        for (int earlier = 0; earlier < made; earlier++) {
            opc_features rule, shared = explained[earlier];
            intersect(&shared, &explained[made]);
            if (find_link(&q, &groups[earlier], &groups[made], shared, &rule)) {
                join(&q, groups, earlier, made--, &rule);
                explained[earlier] = shared;
                break;
            }
        }
    }
    return made;
}
