#include "conformance/report/findings.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance/report/blame.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/grouping.h"
#include "conformance/report/map.h"

/* The failures of one device and symptom, and one group of them. */
typedef struct {
    const opc_evidence *evidence;
    const opc_suspect *suspect;
    int count, number;
    const opc_group *group;
    const opc_blame *blame; /* or NULL */
} members;

/* "a", "a and b", "a, b and c". */
static void add_list(opc_text *text, const char *const *items, int count)
{
    for (int i = 0; i < count; i++)
        opc_text_add(text, "%s%s", i == 0 ? "" : i == count - 1 ? " and " : ", ", items[i]);
}

/* Where a group's failures are. */
typedef struct {
    const char *op[OPC_OPS];
    int ops;
    const char *variant; /* NULL if there are several */
    bool direct;         /* is among them */
    uint8_t result;      /* the kinds of input that all have as the op's own result */
} places;

static places places_of(const members *m)
{
    bool seen[OPC_OPS] = {0};
    places p = {.result = UINT8_MAX};
    for (int i = 0, rows = 0; i < m->count; i++) {
        const opc_site *site = m->suspect[i].site;
        if (m->suspect[i].group != m->number)
            continue;
        seen[site->op->index] = true;
        p.variant =
            !rows++ || (p.variant && !strcmp(p.variant, site->variant)) ? site->variant : NULL;
        p.direct |= !strcmp(site->variant, "direct");
        p.result &= m->suspect[i].row->inputs.of[OPC_RESULT];
    }
    for (int i = 0; i < OPC_OPS; i++)
        if (seen[i])
            p.op[p.ops++] = opc_ops[i]->name;
    return p;
}

static void add_places(opc_text *text, const members *m)
{
    places p = places_of(m);
    if (m->suspect->site->is_generated && p.variant && p.ops > 2) {
        opc_text_add(text, "generated kernels");
        return;
    }
    if (p.ops == OPC_OPS)
        opc_text_add(text, "every op");
    else
        add_list(text, p.op, p.ops);
    if (p.variant)
        opc_text_add(text, " (variant %s)", p.variant);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_conditions(opc_text *text, const members *m)
{
    const char *conditions[OPC_FEATURES + 1];
    char sums[64];
    int count = 0;
    bool terms = m->group->long_sums;
    for (int f = 0; f < OPC_FEATURES; f++) {
        opc_feature_kind kind = m->evidence->feature_kind[f];
        if (!opc_has_feature(&m->group->rule, f) || kind == OPC_FEATURE_SITE)
            continue;
        if (kind == OPC_FEATURE_TERMS)
            terms = true;
        else if (!m->group->long_sums || kind != OPC_FEATURE_CLASS)
            conditions[count++] = m->evidence->feature_name[f];
    }
    qsort(conditions, (size_t)count, sizeof *conditions, by_text);
    snprintf(sums, sizeof sums, "sums of %s terms or more",
             opc_grouped(m->group->least_terms).text);
    if (terms)
        conditions[count++] = sums;
    if (count)
        opc_text_add(text, m->group->mostly ? ", mostly with " : ", with ");
    add_list(text, conditions, count);
}

/* With nothing to set them apart, failures are told by what they share, defaults aside. */
static bool describes(const members *m, int feature, const opc_check *first)
{
    const char *word = m->evidence->feature_word[feature];
    opc_feature_kind kind = m->evidence->feature_kind[feature];
    if (m->suspect->site->is_generated)
        return kind == OPC_FEATURE_CHOICE;
    const char *found = strstr(first->line, word);
    return kind == OPC_FEATURE_POST || (found && found > first->line && found[-1] == ' ');
}

/* A rule that only most of the failures obey is no condition. */
static int find_words(const members *m, const opc_check *first, const char *words[OPC_FEATURES])
{
    int count = 0;
    for (int f = 0; f < OPC_FEATURES && !m->group->mostly; f++)
        if (opc_has_feature(&m->group->rule, f) && m->evidence->feature_word[f][0])
            words[count++] = m->evidence->feature_word[f];
    if (!count && !m->group->long_sums && !m->suspect->row->asserted)
        for (int f = 0; f < OPC_FEATURES; f++)
            if (opc_has_feature(&m->group->common, f) && describes(m, f, first))
                words[count++] = m->evidence->feature_word[f];
    qsort(words, (size_t)count, sizeof *words, by_text);
    return count;
}

static void add_site_words(opc_text *text, const places *p, bool any_op)
{
    for (int i = 0; i < p->ops && !any_op; i++)
        opc_text_add(text, "%s%s%s", i ? "," : "op=", p->op[i], i == p->ops - 1 ? " " : "");
    if (p->variant)
        opc_text_add(text, "variant=%s ", p->variant);
}

static void add_words(opc_text *text, const members *m, const opc_check *first)
{
    static const opc_input_kind telling[] = {OPC_INPUT_INF, OPC_INPUT_NAN, OPC_INPUT_SUBNORMAL};
    const char *words[OPC_FEATURES];
    int count = find_words(m, first, words);
    bool generated = m->suspect->site->is_generated, explained = count || m->group->long_sums;
    if (generated && !count && !m->suspect->row->asserted)
        return;
    places p = places_of(m);
    add_site_words(text, &p, generated || (explained && p.ops > 2));
    for (int i = 0; i < count; i++)
        opc_text_add(text, "%s ", words[i]);
    if (m->group->long_sums && !strstr(text->data, "terms>="))
        opc_text_add(text, "terms>=%lld ", (long long)m->group->least_terms);
    for (int i = 0; i < OPC_COUNT(telling); i++)
        if (p.result >> telling[i] & 1 && !generated && !strstr(text->data, "function="))
            opc_text_add(text, "input=%s ", opc_input_kind_names[telling[i]]);
}

static void write_conditions(opc_finding *finding, const members *m)
{
    opc_text text = opc_text_over(finding->conditions, sizeof finding->conditions);
    if (m->blame) {
        opc_text_add(&text, "function=");
        opc_text_add_functions(&text, m->blame, ",");
        opc_text_add(&text, " input=%s %s", opc_input_kind_names[m->blame->kind],
                     places_of(m).direct ? "" : "variant!=direct ");
    } else if (!m->suspect->site->is_corpus) {
        add_words(&text, m, &finding->first);
    }
    if (text.length)
        text.data[text.length - 1] = '\0';
}

static void write_title(opc_finding *finding, const members *m)
{
    const opc_check *first = &finding->first;
    opc_text text = opc_text_over(finding->title, sizeof finding->title);
    if (first->cause && first->status == OPC_CRASH)
        opc_text_add(&text, "Crash (%.48s%s) in ", first->cause,
                     m->suspect[0].row->asserted ? ", a failed assertion" : "");
    else
        opc_text_add(&text, "%.48s in ", opc_symptom(first));
    finding->title[0] = (char)toupper((unsigned char)finding->title[0]);
    if (m->suspect->site->is_corpus && first->kernel) {
        opc_text_add(&text, "the kernel '%s'", first->kernel);
    } else if (m->blame) {
        opc_text_add_functions(&text, m->blame, " and ");
        opc_text_add(&text, " of %s", opc_input_kind_phrases[m->blame->kind]);
    } else {
        add_places(&text, m);
        add_conditions(&text, m);
    }
}

static const opc_failed *pick_first(const members *m, const char *dir)
{
    const opc_failed *best = NULL;
    bool best_reduced = false;
    for (int i = 0; i < m->count; i++) {
        const opc_failed *row = m->suspect[i].row;
        if (m->suspect[i].group != m->number)
            continue;
        bool reduced = dir && !access(opc_path_in(dir, "failures/%s", row->name).text, F_OK);
        if (!best || reduced > best_reduced ||
            (reduced == best_reduced &&
             (row->cost != best->cost ? row->cost < best->cost
                                      : strcmp(row->name, best->name) < 0))) {
            best = row;
            best_reduced = reduced;
        }
    }
    return best;
}

static opc_status add_finding(opc_findings *findings, const members *m, const char *dir)
{
    opc_finding *items = opc_make_room(findings->item, (size_t)findings->count, sizeof *items);
    if (!items)
        return opc_no_memory();
    findings->item = items;
    const opc_failed *first = pick_first(m, dir);
    json_t *check = first ? json_loads(first->check, 0, NULL) : NULL;
    if (!first || json_array_append_new(findings->strings, check))
        return opc_no_memory();
    opc_finding *finding = &items[findings->count];
    *finding = (opc_finding){.by_input = m->blame, .rule = first->rule};
    for (int i = 0; i < m->count; i++) {
        if (m->suspect[i].group == m->number) {
            finding->failures += m->suspect[i].row->count;
            finding->known += m->suspect[i].row->known;
        }
    }
    memcpy(finding->name, first->name, sizeof finding->name);
    OPC_TRY(opc_check_from_json(check, &finding->first));
    write_title(finding, m);
    write_conditions(finding, m);
    findings->count++;
    return OPC_OK;
}

static int by_device_and_symptom(const void *left, const void *right)
{
    const opc_suspect *a = left, *b = right;
    if (a->site->device != b->site->device)
        return a->site->device - b->site->device;
    if (a->row->symptom != b->row->symptom)
        return a->row->symptom - b->row->symptom;
    return a->row->rule ? 0 : a->site->is_generated - b->site->is_generated;
}

static int by_size(const void *left, const void *right)
{
    const opc_finding *a = left, *b = right;
    if (a->rule != b->rule)
        return a->rule - b->rule;
    if ((a->known == a->failures) != (b->known == b->failures))
        return a->known == a->failures ? 1 : -1;
    if (a->failures != b->failures)
        return a->failures > b->failures ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Takes the failures of one device and symptom. */
static opc_status add_groups(opc_findings *findings, const opc_evidence *evidence,
                             opc_suspect *suspects, int count, const char *dir)
{
    opc_group groups[OPC_MAX_GROUPS] = {0};
    if (suspects->row->rule || suspects->site->is_corpus)
        return add_finding(findings, &(members){evidence, suspects, count, .group = groups}, dir);
    opc_blame blame;
    for (int blamed; (blamed = opc_blame_function(suspects, count, &blame));) {
        OPC_TRY(
            add_finding(findings, &(members){evidence, suspects, blamed, 0, groups, &blame}, dir));
        suspects += blamed;
        count -= blamed;
    }
    int made = count ? opc_group_failures(evidence, suspects, count, groups) : 0;
    for (int i = 0; i < made; i++)
        OPC_TRY(add_finding(findings, &(members){evidence, suspects, count, i, .group = &groups[i]},
                            dir));
    return OPC_OK;
}

static opc_status add_findings(opc_findings *findings, const opc_evidence *evidence,
                               opc_suspect *suspects, int count, const char *dir)
{
    qsort(suspects, (size_t)count, sizeof *suspects, by_device_and_symptom);
    for (int begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && !by_device_and_symptom(&suspects[begin], &suspects[end]))
            end++;
        OPC_TRY(add_groups(findings, evidence, suspects + begin, end - begin, dir));
    }
    if (findings->item)
        qsort(findings->item, (size_t)findings->count, sizeof *findings->item, by_size);
    return OPC_OK;
}

opc_status opc_findings_of(const opc_evidence *evidence, const char *dir, opc_findings *findings)
{
    *findings = (opc_findings){0};
    int count = 0;
    for (int i = 0; i < evidence->sites; i++)
        count += evidence->site[i].failures;
    opc_suspect *suspects = opc_alloc((size_t)count * sizeof *suspects);
    if (!suspects)
        return opc_no_memory();
    count = 0;
    for (int i = 0; i < evidence->sites; i++)
        for (int j = 0; j < evidence->site[i].failures; j++)
            suspects[count++] = (opc_suspect){&evidence->site[i], &evidence->site[i].failed[j], 0};
    findings->strings = json_array();
    opc_status status = add_findings(findings, evidence, suspects, count, dir);
    free(suspects);
    if (status != OPC_OK)
        opc_findings_release(findings);
    return status;
}

void opc_put_finding_size(FILE *out, opc_medium medium, const opc_finding *finding)
{
    opc_putf(out, medium, "%s failure%s on %s", opc_grouped(finding->failures).text,
             opc_plural(finding->failures), finding->first.device);
    if (finding->known == finding->failures)
        fputs(", expected by the baseline", out);
    else if (finding->known)
        fprintf(out, ", %s of them expected by the baseline", opc_grouped(finding->known).text);
}

void opc_findings_release(opc_findings *findings)
{
    free(findings->item);
    json_decref(findings->strings);
    *findings = (opc_findings){0};
}
