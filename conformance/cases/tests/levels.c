/* What the levels promise. One pass over a level takes every count. */
#include <stdio.h>
#include <stdlib.h>

#include "conformance/cases/chain.h"
#include "conformance/cases/tiles.h"
#include "ref/core/judge.h"
#include "ref/tests/support.h"

enum { MAX_VARIANTS = 16, MAX_TILES = 16, MAX_POSTS = 64 };

typedef struct {
    int cases, specialised, unoptimised;
    int at_tile[MAX_TILES][3];
} variant_counts;

typedef struct {
    int in_class[OPC_MAX_CLASSES], fill[OPC_FILLS], dst_type[OPC_TYPES], layout[OPC_N4C32 + 1];
    variant_counts variant[MAX_VARIANTS];
} op_counts;

typedef struct {
    op_counts op[OPC_OPS];
    int post[MAX_POSTS];
    uint64_t *ids;
    size_t count;
} census;

static void count_variant(variant_counts *counts, const opc_variant *variant, const opc_case *c,
                          opc_sample sample)
{
    if (!variant->takes(c)) {
        if (sample.variant == variant)
            ck_abort_msg("%s is sampled for %s, which does not take it", c->line, variant->name);
        return;
    }
    counts->cases++;
    counts->specialised += sample.variant == variant;
    counts->unoptimised += sample.variant == variant && sample.builds >> OPC_UNOPTIMISED & 1;
    for (int i = 0; variant->tiles[i].size; i++)
        for (int offset = -1; offset <= 1; offset++) {
            int64_t whole = opc_tile_extent(c, variant->tiles[i].axis) - offset;
            counts->at_tile[i][offset + 1] += whole > 0 && whole % variant->tiles[i].size == 0;
        }
}

static opc_status count_case(void *context, const opc_case *c, opc_sample sample)
{
    census *all = context;
    op_counts *op = &all->op[c->op->index];
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    for (int i = opc_edge_classes(c->op, classes); i--;)
        op->in_class[i] += classes[i]->holds(c);
    for (int i = 0; opc_variants_of(c->op)[i]; i++)
        count_variant(&op->variant[i], opc_variants_of(c->op)[i], c, sample);
    op->fill[c->fill]++;
    op->dst_type[c->dst_type]++;
    op->layout[c->layout]++;
    for (int i = 0; i < c->post.count; i++)
        all->post[c->post.step[i].kind]++;
    if (all->count % 4096 == 0) {
        uint64_t *ids = reallocarray(all->ids, all->count + 4096, sizeof *ids);
        if (!ids)
            return opc_no_memory();
        all->ids = ids;
    }
    all->ids[all->count++] = strtoull(strchr(c->id, '-') + 1, NULL, 16);
    return OPC_OK;
}

static int by_id(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void take_census(census *all, opc_level level, uint64_t seed)
{
    *all = (census){0};
    ck_assert_ok(opc_level_cases(level, seed, count_case, all));
    qsort(all->ids, all->count, sizeof *all->ids, by_id);
}

static void check_variant(const opc_op *op, const opc_variant *variant,
                          const variant_counts *counts, opc_level level)
{
    ck_assert_msg(counts->cases >= 20, "%s %s has %d cases", op->name, variant->name,
                  counts->cases);
    ck_assert_msg(level == OPC_SMOKE || (counts->specialised && counts->unoptimised),
                  "%s %s lacks a specialised or an unoptimised build", op->name, variant->name);
    for (int i = 0; variant->tiles[i].size; i++)
        for (int offset = -1; offset <= 1; offset++)
            ck_assert_msg(counts->at_tile[i][offset + 1], "%s %s has no case %+d from its tile %d",
                          op->name, variant->name, offset, i);
}

static void check_op(const opc_op *op, const op_counts *counts, opc_level level)
{
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    for (int i = opc_edge_classes(op, classes); i--;)
        ck_assert_msg(counts->in_class[i] || classes[i]->level > level, "%s leaves %s %s empty",
                      opc_level_names[level], op->name, classes[i]->name);
    int specialised = 0;
    for (int i = 0; opc_variants_of(op)[i]; i++) {
        check_variant(op, opc_variants_of(op)[i], &counts->variant[i], level);
        specialised += counts->variant[i].specialised;
    }
    ck_assert_int_gt(specialised, 0);
    for (int fill = 0; fill <= OPC_SPECIAL; fill++)
        ck_assert_msg(counts->fill[fill], "%s lacks fill %d", op->name, fill);
    for (int type = 0; type < OPC_TYPES; type++)
        ck_assert_msg(counts->dst_type[type], "%s lacks %s", op->name, opc_types[type].name);
    for (int layout = 0; layout <= OPC_N4C32; layout++)
        ck_assert_msg(counts->layout[layout] || op->refused_layouts >> layout & 1,
                      "%s lacks layout %d", op->name, layout);
}

static void check_coverage(const census *all, opc_level level)
{
    for (int op = 0; op < OPC_OPS; op++)
        check_op(opc_ops[op], &all->op[op], level);
    for (int kind = 0; kind < opc_post_count; kind++)
        ck_assert_msg(all->post[kind], "no case has the step %s", opc_posts[kind].name);
}

START_TEST(smoke_reaches_everything_with_any_seed)
{
    static census smoke;
    take_census(&smoke, OPC_SMOKE, (uint64_t)_i);
    check_coverage(&smoke, OPC_SMOKE);
    free(smoke.ids);
}
END_TEST

START_TEST(standard_reaches_everything_and_holds_smoke)
{
    static census smoke, standard;
    take_census(&smoke, OPC_SMOKE, 0);
    take_census(&standard, OPC_STANDARD, 0);
    check_coverage(&standard, OPC_STANDARD);
    int distinct = 1, missing = 0;
    for (size_t i = 1; i < standard.count; i++)
        distinct += standard.ids[i] != standard.ids[i - 1];
    ck_assert_int_ge(distinct, 20000);
    for (size_t i = 0; i < smoke.count; i++)
        missing += !bsearch(&smoke.ids[i], standard.ids, standard.count, sizeof(uint64_t), by_id);
    ck_assert_int_eq(missing, 0);
    free(smoke.ids);
    free(standard.ids);
}
END_TEST

typedef struct {
    const opc_edge_class *edge;
    int held;
} membership;

static opc_status count_members(void *context, const opc_case *c, opc_sample sample)
{
    (void)sample;
    membership *members = context;
    members->held += members->edge->holds(c);
    return OPC_OK;
}

/* Full holds standard, so only the classes that it adds could be empty. */
START_TEST(full_fills_its_own_classes)
{
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    for (int i = opc_edge_classes(opc_ops[_i], classes); i--;) {
        if (classes[i]->level != OPC_FULL)
            continue;
        membership members = {classes[i], 0};
        opc_draft d = {
            .op = opc_ops[_i], .level = OPC_FULL, .visit = count_members, .context = &members};
        classes[i]->list(&d);
        ck_assert_ok(d.status);
        ck_assert_msg(members.held, "full leaves %s %s empty", d.op->name, classes[i]->name);
    }
}
END_TEST

typedef struct {
    int cases[OPC_OPS], weak[OPC_OPS];
} weakness;

static opc_status count_weak(void *context, const opc_case *c, opc_sample sample)
{
    (void)sample;
    /* No choice of values helps these. evidence/twins shows that faulty sums still fail. */
    if (c->accumulate || c->precision || (c->fill == OPC_SPARSE && c->row.length > 1))
        return OPC_OK;
    weakness *counts = context;
    opc_inputs inputs;
    opc_result *result;
    OPC_TRY(opc_inputs_make(c, NULL, &inputs));
    opc_status status = opc_compute(c, &inputs, &(opc_model){0}, opc_best_tier(), &result);
    counts->cases[c->op->index]++;
    counts->weak[c->op->index] += status == OPC_OK && opc_result_is_weak(result);
    opc_result_free(result);
    opc_inputs_release(&inputs);
    return status;
}

/* A soak draws as the levels do, so it stands for the cases that standard and full add. */
START_TEST(few_cases_are_weak)
{
    weakness counts = {0};
    ck_assert_ok(_i ? opc_soak_cases(1, 2800, count_weak, &counts)
                    : opc_level_cases(OPC_SMOKE, 0, count_weak, &counts));
    for (int op = 0; op < OPC_OPS; op++)
        ck_assert_msg(counts.cases[op] > 100 && 100 * counts.weak[op] <= 3 * counts.cases[op],
                      "%d of %s's %d cases are weak", counts.weak[op], opc_ops[op]->name,
                      counts.cases[op]);
}
END_TEST

START_TEST(a_soak_depends_on_its_seed_alone)
{
    static census rounds[3];
    for (int i = 0; i < 3; i++) {
        ck_assert_ok(opc_soak_cases((uint64_t)i / 2, 100, count_case, &rounds[i]));
        ck_assert_uint_eq(rounds[i].count, 100);
    }
    for (int i = 0; i < 100; i++) {
        ck_assert_uint_eq(rounds[0].ids[i], rounds[1].ids[i]);
        ck_assert_uint_ne(rounds[0].ids[i], rounds[2].ids[i]);
    }
    for (int i = 0; i < 3; i++)
        free(rounds[i].ids);
}
END_TEST

static opc_status stop_at_zero(void *context, const opc_case *c, opc_sample sample)
{
    (void)c;
    (void)sample;
    return --*(int *)context ? OPC_OK : OPC_NO_MEMORY;
}

START_TEST(a_visitor_can_stop_a_level)
{
    int left = 1 + 150 * _i;
    ck_assert_int_eq(opc_level_cases(OPC_FULL, 0, stop_at_zero, &left), OPC_NO_MEMORY);
    ck_assert_int_eq(left, 0);
}
END_TEST

START_TEST(every_unary_step_is_an_activation)
{
    for (int kind = 0; kind < opc_post_count; kind++) {
        bool listed = false;
        for (const opc_activation *row = opc_activations; row->text; row++) {
            opc_case c;
            opc_test_case(&c, "convert src=1 post=%s", row->text);
            listed |= c.post.step[0].kind == kind;
        }
        ck_assert_msg(listed == (opc_posts[kind].form == OPC_POST_UNARY), "%s",
                      opc_posts[kind].name);
    }
}
END_TEST

static void add_page(opc_text *manual, const char *path)
{
    FILE *file = fopen(opc_test_path(path), "r");
    for (char line[1024]; file && fgets(line, sizeof line, file);)
        opc_text_add(manual, "%s", line);
    if (file)
        fclose(file);
}

START_TEST(the_manual_lists_every_class)
{
    static char manual[65536];
    char own_page[64];
    snprintf(own_page, sizeof own_page, "docs/ops/%s.md", opc_ops[_i]->name);
    opc_text text = opc_text_over(manual, sizeof manual);
    add_page(&text, "docs/levels.md");
    add_page(&text, own_page);
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    for (int i = opc_edge_classes(opc_ops[_i], classes); i--;) {
        char name[64];
        snprintf(name, sizeof name, "`%s`", classes[i]->name);
        ck_assert_msg(strstr(manual, name), "%s lacks %s", own_page, name);
    }
}
END_TEST

OPC_TESTS(levels)
{
    tcase_add_loop_test(tests, smoke_reaches_everything_with_any_seed, 0, 4);
    tcase_add_test(tests, standard_reaches_everything_and_holds_smoke);
    tcase_add_loop_test(tests, full_fills_its_own_classes, 0, OPC_OPS);
    tcase_add_loop_test(tests, few_cases_are_weak, 0, 2);
    tcase_add_test(tests, a_soak_depends_on_its_seed_alone);
    tcase_add_loop_test(tests, a_visitor_can_stop_a_level, 0, 2);
    tcase_add_test(tests, every_unary_step_is_an_activation);
    tcase_add_loop_test(tests, the_manual_lists_every_class, 0, OPC_OPS);
}
