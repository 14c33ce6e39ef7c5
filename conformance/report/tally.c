#include "conformance/report/tally.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "conformance/report/escape.h"
#include "conformance/report/map.h"
#include "conformance/report/run.h"

#define MOST_SKIP_REASONS 64
#define MOST_WEAK_NAMED 100
#define REASON_LINES 12

opc_status opc_tally_recall(opc_tally *tally, const opc_check *check)
{
    if (tally->recalled.op && !strcmp(tally->recalled.line, check->line))
        return OPC_OK;
    return opc_case_read(check->line, &tally->recalled);
}

void opc_put_failure(FILE *out, const json_t *run, const opc_check *check)
{
    opc_putf(out, OPC_FOR_TERMINAL, "    case: %s", check->line);
    fputc('\n', out);
    opc_put_lines(out, OPC_FOR_TERMINAL, "    ", check->reason ? check->reason : "", REASON_LINES);
    char *command = opc_repeat_command(run, check);
    if (command)
        fprintf(out, "    repeat: %s\n", command);
    free(command);
}

static char *show(const json_t *run, const opc_check *check, const char *expected)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    fputs(opc_is_failure(check->status) ? "" : "UNEXPECTED ", out);
    for (const char *at = opc_outcome_names[check->status]; *at; at++)
        fputc(toupper((unsigned char)*at), out);
    opc_putf(out, OPC_FOR_TERMINAL, " %s, variant %s, %s build, on %s", check->id, check->variant,
             check->build, check->device);
    if (strcmp(expected, opc_outcome_names[OPC_PASS]) != 0)
        fprintf(out, " (baseline: %s)", expected);
    fputc('\n', out);
    opc_put_failure(out, run, check);
    fclose(out);
    return text;
}

static void count(opc_counts *counts, const opc_check *check, bool unexpected)
{
    counts->checks++;
    counts->outcome[check->status]++;
    counts->failures += opc_is_failure(check->status);
    counts->unexpected += unexpected;
    if (!check->hash[0])
        return;
    double used = check->budget_used;
    counts->budget[used <= 0 ? 0 : used <= 1 ? (int)ceil(10 * used) : OPC_BUDGET_BINS - 1]++;
    if (check->status == OPC_PASS)
        counts->worst_budget = fmax(counts->worst_budget, used);
}

static void keep_score(opc_tally *tally, opc_score *score, const opc_check *check)
{
    ++*(check->status == OPC_PASS   ? &score->passed
        : check->status == OPC_SKIP ? &score->skipped
                                    : &score->failed);
    if (check->status != OPC_SKIP || !check->reason)
        return;
    if (!score->reason)
        score->reason = strndup(check->reason, strcspn(check->reason, "\n"));
    if (!tally->own_skip &&
        (strstr(check->reason, "--max-memory") || strstr(check->reason, "not installed")))
        tally->own_skip = strndup(check->reason, strcspn(check->reason, "\n"));
}

static void name_weak(opc_tally *tally, const opc_check *check)
{
    if (!tally->weak)
        tally->weak = json_object();
    if (json_object_size(tally->weak) < MOST_WEAK_NAMED)
        json_object_set_new(tally->weak, check->line, json_true());
}

static void cover(opc_coverage *coverage, const opc_case *c, const opc_check *check)
{
    coverage->cases++;
    coverage->weak += check->weak;
    coverage->open += check->open;
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    for (int i = 0, total = opc_edge_classes(c->op, classes); i < total; i++)
        coverage->in_class[i] += classes[i]->holds(c);
}

/* Reasons that differ only in their numbers count as one. */
static void count_skip(opc_tally *tally, int device, const opc_check *check)
{
    const char *reason = check->reason ? check->reason : "";
    char key[256];
    size_t start = (size_t)snprintf(key, sizeof key, "%d ", device), length = start;
    for (const char *at = reason; *at && length < sizeof key - 1; at++)
        if (isalpha((unsigned char)*at))
            key[length++] = *at;
    key[length] = '\0';
    if (!tally->skips)
        tally->skips = json_object();
    if (!json_object_get(tally->skips, key) &&
        json_object_size(tally->skips) >= MOST_SKIP_REASONS) {
        key[start] = '\0';
        reason = "other reasons";
    }
    if (!json_object_get(tally->skips, key))
        json_object_set_new(
            tally->skips, key,
            json_pack("{si so si}", "device", device, "reason", opc_json_text(reason), "count", 0));
    json_t *number = json_object_get(json_object_get(tally->skips, key), "count");
    json_integer_set(number, json_integer_value(number) + 1);
}

static opc_status find_place(opc_tally *tally, const opc_case *c, const opc_check *check, int *site)
{
    int device = opc_run_find_device(tally->run, check->device), known = tally->evidence.sites;
    if (device < 0)
        return opc_fail("'%s' is not among the run's devices", check->device);
    if ((*site = opc_evidence_site(&tally->evidence, device, c->op, check->variant)) < 0)
        return opc_no_memory();
    if (*site == known) {
        opc_cell *cells = opc_make_room(tally->cell, (size_t)known, sizeof *cells);
        if (!cells) {
            free(tally->evidence.site[--tally->evidence.sites].variant);
            return opc_no_memory();
        }
        tally->cell = cells;
        cells[known] = (opc_cell){0};
        json_t *name = opc_long_name(opc_run_device(tally->run, device));
        tally->evidence.site[known].device_key =
            opc_check_key(NULL, json_string_value(name), NULL, NULL);
        json_decref(name);
    }
    return OPC_OK;
}

opc_status opc_tally_add(opc_tally *tally, const opc_case *c, const opc_check *check,
                         const char *expected)
{
    int site;
    OPC_TRY(find_place(tally, c, check, &site));
    opc_cell *cell = &tally->cell[site];
    tally->last_shown = NULL;
    if (expected && cell->counts.unexpected < OPC_EXAMPLES)
        tally->last_shown = cell->example[cell->counts.unexpected] =
            show(tally->run, check, expected);
    count(&cell->counts, check, expected);
    count(&tally->total, check, expected);
    opc_build build = OPC_GENERIC;
    opc_build_find(check->build, &build);
    int device = tally->evidence.site[site].device;
    keep_score(tally, &cell->score[build], check);
    if (check->status == OPC_SKIP)
        count_skip(tally, device, check);
    else
        cover(&cell->coverage[build], c, check);
    if (check->weak && opc_is_subject(tally->run, device))
        name_weak(tally, check);
    return opc_evidence_add(&tally->evidence, site, c, check, !expected);
}

void opc_tally_release(opc_tally *tally)
{
    for (int i = 0; i < tally->evidence.sites; i++) {
        for (int j = 0; j < OPC_EXAMPLES; j++)
            free(tally->cell[i].example[j]);
        for (int j = 0; j < OPC_BUILDS; j++)
            free(tally->cell[i].score[j].reason);
    }
    free(tally->own_skip);
    json_decref(tally->weak);
    free(tally->cell);
    opc_evidence_release(&tally->evidence);
    json_decref(tally->skips);
    json_decref(tally->run);
}

opc_counts opc_tally_counts(const opc_tally *tally, int device, const opc_op *op,
                            const char *variant)
{
    opc_counts sum = {0};
    for (int i = 0; i < tally->evidence.sites; i++) {
        const opc_site *site = &tally->evidence.site[i];
        const opc_counts *counts = &tally->cell[i].counts;
        if ((device >= 0 && site->device != device) || (op && site->op != op) ||
            (variant && strcmp(site->variant, variant) != 0))
            continue;
        sum.checks += counts->checks;
        sum.failures += counts->failures;
        sum.unexpected += counts->unexpected;
        sum.worst_budget = fmax(sum.worst_budget, counts->worst_budget);
        for (int j = 0; j < OPC_OUTCOMES; j++)
            sum.outcome[j] += counts->outcome[j];
        for (int j = 0; j < OPC_BUDGET_BINS; j++)
            sum.budget[j] += counts->budget[j];
    }
    return sum;
}

/*
 * One build of one variant meets a case once, and `direct` meets them all, so the largest count is
 * the number of cases. No list of the cases seen is needed.
 */
opc_coverage opc_tally_coverage(const opc_tally *tally, const opc_op *op)
{
    opc_coverage most = {0};
    for (int i = 0; i < tally->evidence.sites; i++) {
        const opc_site *site = &tally->evidence.site[i];
        if (site->op != op || !opc_is_subject(tally->run, site->device))
            continue;
        for (int build = 0; build < OPC_BUILDS; build++) {
            const opc_coverage *seen = &tally->cell[i].coverage[build];
            most.cases = opc_max(most.cases, seen->cases);
            most.weak = opc_max(most.weak, seen->weak);
            most.open = opc_max(most.open, seen->open);
            for (int j = 0; j < OPC_MAX_CLASSES; j++)
                most.in_class[j] = opc_max(most.in_class[j], seen->in_class[j]);
        }
    }
    return most;
}

static int by_place(const void *left, const void *right, void *sites)
{
    const opc_site *a = (const opc_site *)sites + *(const int *)left;
    const opc_site *b = (const opc_site *)sites + *(const int *)right;
    if (a->device != b->device)
        return a->device - b->device;
    return a->op != b->op ? a->op->index - b->op->index : strcmp(a->variant, b->variant);
}

int *opc_tally_order(const opc_tally *tally)
{
    size_t sites = (size_t)tally->evidence.sites;
    int *order = opc_alloc(sites * sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < sites; i++)
        order[i] = (int)i;
    qsort_r(order, sites, sizeof *order, by_place, tally->evidence.site);
    return order;
}
