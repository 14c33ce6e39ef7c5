/* junit.xml: a suite for each device and a test for each op and variant, so its size is bounded. */
#include "conformance/report/escape.h"
#include "conformance/report/run.h"
#include "conformance/report/summary.h"

typedef struct {
    int tests, failures, skipped;
} totals;

static bool is_skipped(const opc_counts *counts)
{
    return !counts->unexpected && counts->outcome[OPC_SKIP] == counts->checks;
}

static totals totals_of(const opc_tally *tally, int device)
{
    totals sum = {0};
    for (int i = 0; i < tally->evidence.sites; i++) {
        if (device < 0 || tally->evidence.site[i].device == device) {
            sum.tests++;
            sum.failures += tally->cell[i].counts.unexpected > 0;
            sum.skipped += is_skipped(&tally->cell[i].counts);
        }
    }
    return sum;
}

static void open_element(FILE *out, const char *element, const char *name, totals sum, int errors)
{
    fprintf(out, "<%s name=\"", element);
    opc_put(out, OPC_FOR_MARKUP, name);
    fprintf(out, "\" tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"%d\">\n", sum.tests,
            sum.failures, errors, sum.skipped);
}

static void put_weak(FILE *out, const opc_summary *summary, int index)
{
    const char *op = summary->tally->evidence.site[index].op->name, *line;
    int64_t weak = 0, shown = 0;
    for (int build = 0; build < OPC_BUILDS; build++)
        weak = opc_max(weak, summary->tally->cell[index].coverage[build].weak);
    if (!weak)
        return;
    fprintf(out, "; %s weak case%s (" OPC_WEAK_HINT ")\n", opc_grouped(weak).text,
            opc_plural(weak));
    json_t *unused;
    json_object_foreach (summary->tally->weak, line, unused)
        if (!strncmp(line, op, strlen(op)) && line[strlen(op)] == ' ' && shown++ < OPC_EXAMPLES)
            opc_put_lines(out, OPC_FOR_MARKUP, "weak: ", line, 1);
}

static void put_test(FILE *out, const opc_summary *summary, int index)
{
    const opc_site *site = &summary->tally->evidence.site[index];
    const opc_cell *cell = &summary->tally->cell[index];
    char buffer[160];
    opc_text counts = opc_text_over(buffer, sizeof buffer);
    opc_text_add_counts(&counts, &cell->counts, opc_has_baseline(summary));
    fputs("<testcase classname=\"", out);
    opc_put(out, OPC_FOR_MARKUP, opc_run_device_name(summary->run, site->device));
    fputs("\" name=\"", out);
    opc_putf(out, OPC_FOR_MARKUP, "%s/%s", site->op->name, site->variant);
    fputs("\">", out);
    if (cell->counts.unexpected) {
        fprintf(out, "<failure message=\"%s\">", buffer);
        for (int i = 0; i < OPC_EXAMPLES && cell->example[i]; i++) {
            opc_put_block(out, OPC_FOR_MARKUP, cell->example[i]);
            fputc('\n', out);
        }
        fputs("</failure>", out);
    } else if (is_skipped(&cell->counts)) {
        fprintf(out, "<skipped message=\"%s\"/>", buffer);
    } else {
        fprintf(out, "<system-out>%s", buffer);
        put_weak(out, summary, index);
        fputs("</system-out>", out);
    }
    fputs("</testcase>\n", out);
}

/* A run that stopped early or tested no driver must not look green. */
static void put_problem(FILE *out, const opc_summary *summary)
{
    open_element(out, "testsuite", "run", (totals){.tests = 1}, 1);
    fprintf(out, "<testcase classname=\"run\" name=\"verdict\"><error message=\"%s\">",
            summary->problem);
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(summary->run, "broken_drivers"), i, item) {
        opc_put_lines(out, OPC_FOR_MARKUP, "", opc_field(item, "icd"), 1);
        opc_put_lines(out, OPC_FOR_MARKUP, "    ", opc_field(item, "reason"), 12);
    }
    json_array_foreach (json_object_get(summary->run, "vanished_devices"), i, item)
        opc_put_lines(out, OPC_FOR_MARKUP, "vanished: ", json_string_value(item), 1);
    json_array_foreach (json_object_get(summary->run, "rules"), i, item)
        if (opc_flag(item, "stale"))
            opc_put_lines(out, OPC_FOR_MARKUP, "stale: ", opc_field(item, "text"), 1);
    fputs("</error></testcase>\n</testsuite>\n", out);
}

void opc_write_junit(FILE *out, const opc_summary *summary)
{
    const opc_tally *tally = summary->tally;
    bool problem = summary->problem[0];
    totals all = totals_of(tally, -1);
    all.tests += problem;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    open_element(out, "testsuites", "opcert", all, problem);
    for (int device = 0, at = 0; device < opc_run_devices(summary->run); device++) {
        totals sum = totals_of(tally, device);
        open_element(out, "testsuite", opc_run_device_name(summary->run, device), sum, 0);
        for (int i = 0; i < sum.tests; i++)
            put_test(out, summary, summary->order[at++]);
        fputs("</testsuite>\n", out);
    }
    if (problem)
        put_problem(out, summary);
    fputs("</testsuites>\n", out);
}
