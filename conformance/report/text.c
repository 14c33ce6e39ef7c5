/* The end of a run for a person, and for a TAP harness. */
#include <ctype.h>
#include <stdlib.h>

#include "conformance/report/certificate.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/run.h"
#include "conformance/report/summary.h"

#define WIDTH 100
#define SHOWN_FINDINGS 10
#define SHOWN_SKIPS 8
#define SHOWN_WEAK 5
#define HEADING 12 /* a longer device name is replaced by a number */

static void put_weak(FILE *out, const opc_summary *summary)
{
    const json_t *weak = json_object_get(summary->run, "weak"),
                 *lines = json_object_get(weak, "examples");
    fputc('\n', out);
    opc_put_weakness(out, summary);
    fputc('\n', out);
    for (size_t i = 0; i < json_array_size(lines) && i < SHOWN_WEAK; i++)
        opc_put_lines(out, OPC_FOR_TERMINAL,
                      "  weak: ", json_string_value(json_array_get(lines, i)), 1);
    if (opc_int_field(weak, "cases") > SHOWN_WEAK)
        fputs("  and more, which results.jsonl marks\n", out);
}

static void put_coverage(FILE *out, const opc_summary *summary)
{
    int64_t open = 0;
    bool any = false;
    for (int i = 0; i < OPC_OPS; i++) {
        opc_coverage coverage = opc_tally_coverage(summary->tally, opc_ops[i]);
        const opc_edge_class *classes[OPC_MAX_CLASSES];
        int count = opc_edge_classes(opc_ops[i], classes), reached = 0, column = 0;
        for (int j = 0; j < count; j++)
            reached += coverage.in_class[j] > 0;
        if (reached) {
            fputs(any ? "" : "\nCases in each edge class\n", out);
            column = fprintf(out, "  %s (%d of %d classes):", opc_ops[i]->name, reached, count);
            any = true;
        }
        for (int j = 0; j < count; j++) {
            opc_number_string number = opc_grouped(coverage.in_class[j]);
            if (!coverage.in_class[j])
                continue;
            if ((size_t)column + strlen(classes[j]->name) + strlen(number.text) + 3 > WIDTH)
                column = fprintf(out, "\n   ") - 1;
            column +=
                fprintf(out, " %s %s%c", classes[j]->name, number.text, --reached ? ',' : '\n');
        }
        open += coverage.open;
    }
    put_weak(out, summary);
    fprintf(out, "%s open element%s (any value is right) went unverified.\n",
            opc_grouped(open).text, opc_plural(open));
}

static void put_skips(FILE *out, const opc_summary *summary)
{
    const char *key;
    json_t *skip;
    int shown = 0;
    json_object_foreach (summary->tally->skips, key, skip) {
        if (shown == SHOWN_SKIPS) {
            fputs("  and more, for other reasons\n", out);
            break;
        }
        fputs(shown++ ? "" : "\nSkipped\n", out);
        opc_putf(out, OPC_FOR_TERMINAL, "  %s on %s: %.200s",
                 opc_grouped(opc_int_field(skip, "count")).text,
                 opc_run_device_name(summary->run, (int)opc_int_field(skip, "device")),
                 opc_field(skip, "reason"));
        fputc('\n', out);
    }
}

static void put_reduction(FILE *out, const char *dir, const char *name)
{
    json_t *reduction = opc_read_reduction(dir, name), *note;
    if (!reduction)
        return;
    opc_putf(out, OPC_FOR_TERMINAL, "    reduced: %s", opc_field(reduction, "case"));
    fputc('\n', out);
    size_t i;
    json_array_foreach (json_object_get(reduction, "notes"), i, note)
        if (json_is_string(note))
            opc_put_lines(out, OPC_FOR_TERMINAL, "      ", json_string_value(note), 1);
    opc_putf(out, OPC_FOR_TERMINAL, "    reproducer: %s/failures/%s", dir, name);
    fputc('\n', out);
    json_decref(reduction);
}

static void put_findings(FILE *out, const opc_summary *summary)
{
    const opc_findings *findings = &summary->findings;
    int count = 0;
    while (count < findings->count && !findings->item[count].rule)
        count++;
    for (int i = 0; i < count && i < SHOWN_FINDINGS; i++) {
        const opc_finding *finding = &findings->item[i];
        fprintf(out, "\nFinding %d of %d: ", i + 1, count);
        opc_put(out, OPC_FOR_TERMINAL, finding->title);
        fputs("\n    ", out);
        opc_put_finding_size(out, OPC_FOR_TERMINAL, finding);
        fputs(finding->failures > 1 ? "; one is\n" : "\n", out);
        opc_put_failure(out, summary->run, &finding->first);
        put_reduction(out, summary->dir, finding->name);
    }
    if (count > SHOWN_FINDINGS)
        fprintf(out, "\nreport.html%s has the smaller findings.\n",
                summary->dir ? "" : ", which --out writes,");
}

static void put_broken_drivers(FILE *out, const opc_summary *summary)
{
    size_t i;
    const json_t *driver;
    json_array_foreach (json_object_get(summary->run, "broken_drivers"), i, driver) {
        fputs("\nBROKEN DRIVER ", out);
        opc_put(out, OPC_FOR_TERMINAL, opc_field(driver, "icd"));
        fputc('\n', out);
        opc_put_lines(out, OPC_FOR_TERMINAL, "    ", opc_field(driver, "reason"), 12);
    }
}

static void put_baseline(FILE *out, const opc_summary *summary)
{
    size_t i, shown = 0;
    const json_t *run = summary->run, *item;
    json_array_foreach (json_object_get(run, "rules"), i, item) {
        fputs(shown++ ? "  " : "\nKnown faults\n  ", out);
        opc_put_rule_outcome(out, OPC_FOR_TERMINAL, run, item);
        fputc('\n', out);
    }
    json_array_foreach (json_object_get(run, "baseline_notes"), i, item) {
        fputs(i ? "" : "\nLeft out of the baseline\n", out);
        opc_put_lines(out, OPC_FOR_TERMINAL, "  ", json_string_value(item), 1);
    }
    json_array_foreach (json_object_get(run, "vanished_devices"), i, item) {
        fputc('\n', out);
        opc_putf(out, OPC_FOR_TERMINAL, "The baseline's device '%s' has vanished.",
                 json_string_value(item));
        fputc('\n', out);
    }
}

static void put_verdict(FILE *out, const opc_summary *summary)
{
    fputc('\n', out);
    if (summary->dir) {
        opc_putf(out, OPC_FOR_TERMINAL, "Report: %s/report.html", summary->dir);
        fputc('\n', out);
    }
    for (const char *at = opc_conclusion_names[summary->conclusion]; *at; at++)
        fputc(toupper((unsigned char)*at), out);
    fprintf(out, ": %s.\n", summary->sentence);
}

typedef struct {
    char text[80];
} entry;

/* An op's entry under a device; the heading for no op. */
static entry table_entry(const opc_summary *summary, int device, const opc_op *op)
{
    entry e;
    opc_text text = opc_text_over(e.text, sizeof e.text);
    const char *name = opc_run_device_name(summary->run, device);
    opc_counts counts = opc_tally_counts(summary->tally, device, op, NULL);
    opc_number_string ran = opc_grouped(counts.checks - counts.outcome[OPC_SKIP]);
    if (!op && strlen(name) <= HEADING && opc_is_host(opc_run_device(summary->run, device)))
        opc_text_add(&text, "%s", name);
    else if (!op)
        opc_text_add(&text, "[%c%.0d]", 'A' + device % 26, device / 26);
    else if (counts.unexpected)
        opc_text_add(&text, "%s/%s %s", opc_grouped(counts.unexpected).text,
                     opc_grouped(counts.checks).text,
                     opc_has_baseline(summary) ? "CHANGED" : "FAIL");
    else if (counts.failures)
        opc_text_add(&text, "%s/%s known", opc_grouped(counts.failures).text, ran.text);
    else if (counts.outcome[OPC_PASS])
        opc_text_add(&text, "%s pass", ran.text);
    else
        opc_text_add(&text, counts.checks ? "skip" : "-");
    return e;
}

static void put_table_row(FILE *out, const opc_summary *summary, const opc_op *op)
{
    fprintf(out, "%-14s", op ? op->name : "op");
    for (int device = 0; device < opc_run_devices(summary->run); device++) {
        int64_t width = (int64_t)strlen(table_entry(summary, device, NULL).text);
        for (int i = 0; i < OPC_OPS; i++)
            width = opc_max(width, (int64_t)strlen(table_entry(summary, device, opc_ops[i]).text));
        opc_putf(out, OPC_FOR_TERMINAL, "  %*s", (int)width, table_entry(summary, device, op).text);
    }
    fputc('\n', out);
}

static void put_table(FILE *out, const opc_summary *summary)
{
    if (!summary->tally->total.checks)
        return;
    fputc('\n', out);
    for (int device = 0; device < opc_run_devices(summary->run); device++) {
        entry heading = table_entry(summary, device, NULL);
        const char *name = opc_run_device_name(summary->run, device);
        if (strcmp(heading.text, name) != 0) {
            opc_putf(out, OPC_FOR_TERMINAL, "%s %s", heading.text, name);
            fputc('\n', out);
        }
    }
    put_table_row(out, summary, NULL);
    for (int i = 0; i < OPC_OPS; i++)
        if (opc_tally_counts(summary->tally, -1, opc_ops[i], NULL).checks)
            put_table_row(out, summary, opc_ops[i]);
}

void opc_write_text(FILE *out, const opc_summary *summary)
{
    put_coverage(out, summary);
    put_skips(out, summary);
    opc_put_unoffered(out, summary->tally);
    put_findings(out, summary);
    put_baseline(out, summary);
    put_broken_drivers(out, summary);
    if (opc_is_whole_level(summary->run) && opc_exit_status(summary->conclusion) == OPC_EXIT_PASS &&
        !summary->tally->total.failures) {
        fputc('\n', out);
        opc_write_certificate(out, summary);
    }
    put_verdict(out, summary);
    put_table(out, summary);
}

static void put_test_point(FILE *out, const opc_summary *summary, int number, int index)
{
    const opc_site *site = &summary->tally->evidence.site[index];
    const opc_cell *cell = &summary->tally->cell[index];
    char buffer[160];
    opc_text counts = opc_text_over(buffer, sizeof buffer);
    opc_text_add_counts(&counts, &cell->counts, opc_has_baseline(summary));
    fprintf(out, "%sok %d - ", cell->counts.unexpected || cell->counts.failures ? "not " : "",
            number);
    opc_putf(out, OPC_FOR_TAP, "%s %s on %s: %s", site->op->name, site->variant,
             opc_run_device_name(summary->run, site->device), buffer);
    if (!cell->counts.unexpected && cell->counts.failures)
        fputs(" # TODO expected by the baseline", out);
    else if (!cell->counts.unexpected && !cell->counts.outcome[OPC_PASS])
        fputs(" # SKIP every check was skipped", out);
    fputc('\n', out);
}

void opc_write_tap(FILE *out, const opc_summary *summary)
{
    int sites = summary->tally->evidence.sites;
    for (int i = 0; i < sites; i++)
        put_test_point(out, summary, i + 1, summary->order[i]);
    fprintf(out, "%sok %d - verdict: %s: %s\n",
            opc_exit_status(summary->conclusion) == OPC_EXIT_PASS ? "" : "not ", sites + 1,
            opc_conclusion_names[summary->conclusion], summary->sentence);
    fprintf(out, "1..%d\n", sites + 1);
}
