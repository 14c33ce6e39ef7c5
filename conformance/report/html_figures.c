/* The tables and plots of report.html. */
#include <math.h>

#include "conformance/report/html.h"
#include "conformance/report/run.h"

const char *opc_html_tone(const opc_counts *counts)
{
    if (counts->unexpected)
        return "bad";
    return counts->failures || !counts->outcome[OPC_PASS] ? "warn" : "good";
}

static void put_matrix_cell(FILE *out, const opc_summary *summary, const opc_counts *counts)
{
    if (!counts->checks) {
        fputs("<td></td>", out);
        return;
    }
    fprintf(out, "<td class=\"%s\">", opc_html_tone(counts));
    int lead = counts->outcome[OPC_PASS] ? OPC_PASS : OPC_SKIP;
    if (counts->failures)
        fprintf(out, "<b>%s failed</b>", opc_grouped(counts->failures).text);
    else
        fprintf(out, "%s %s", opc_grouped(counts->outcome[lead]).text,
                lead == OPC_PASS ? "passed" : "skipped");
    if (counts->failures)
        fprintf(out, "<small>of %s</small>",
                opc_grouped(counts->checks - counts->outcome[OPC_SKIP]).text);
    if (counts->outcome[OPC_SKIP] && (counts->failures || lead == OPC_PASS))
        fprintf(out, "<small>%s skipped</small>", opc_grouped(counts->outcome[OPC_SKIP]).text);
    if (counts->unexpected && opc_has_baseline(summary))
        fprintf(out, "<small>%s changed</small>", opc_grouped(counts->unexpected).text);
    fputs("</td>", out);
}

static bool is_on_host(const opc_summary *summary, int device)
{
    return opc_is_host(opc_run_device(summary->run, device));
}

/* The op's variant whose name comes next after `last`, or NULL. */
static const char *next_variant(const opc_summary *summary, bool host, const opc_op *op,
                                const char *last)
{
    const char *next = NULL;
    for (int i = 0; i < summary->tally->evidence.sites; i++) {
        const opc_site *site = &summary->tally->evidence.site[i];
        if (site->op == op && is_on_host(summary, site->device) == host &&
            strcmp(site->variant, last) > 0 && (!next || strcmp(site->variant, next) < 0))
            next = site->variant;
    }
    return next;
}

static void put_matrix(FILE *out, const opc_summary *summary, bool host)
{
    int devices = opc_run_devices(summary->run), columns = 0;
    for (int device = 0; device < devices; device++)
        columns += is_on_host(summary, device) == host;
    if (!columns)
        return;
    fprintf(out, "<div class=\"scroll\"><table class=\"grid\">\n<thead><tr><th>%s</th>",
            host && opc_run_has_driver(summary->run) ? "The suite's own references"
                                                     : "Op and variant");
    for (int device = 0; device < devices; device++)
        if (is_on_host(summary, device) == host)
            opc_html(out, "<th>", opc_run_device_name(summary->run, device), "</th>");
    fputs("</tr></thead>\n<tbody>\n", out);
    for (int i = 0; i < OPC_OPS; i++) {
        for (const char *variant = "";
             (variant = next_variant(summary, host, opc_ops[i], variant));) {
            fprintf(out, "<tr><th>%s ", opc_ops[i]->name);
            opc_html(out, "<span class=\"soft\">", variant, "</span></th>");
            for (int device = 0; device < devices; device++) {
                opc_counts counts = opc_tally_counts(summary->tally, device, opc_ops[i], variant);
                if (is_on_host(summary, device) == host)
                    put_matrix_cell(out, summary, &counts);
            }
            fputs("</tr>\n", out);
        }
    }
    fputs("</tbody></table></div>\n", out);
}

void opc_html_matrix(FILE *out, const opc_summary *summary)
{
    fputs("<section id=\"matrix\">\n<h2>Checks by op, variant and device</h2>\n", out);
    put_matrix(out, summary, false);
    put_matrix(out, summary, true);
    fputs("</section>\n", out);
}

static int64_t fullest_bin(const opc_counts *counts)
{
    int64_t most = 0;
    for (int bin = 0; bin < OPC_BUDGET_BINS; bin++)
        most = opc_max(most, counts->budget[bin]);
    return most;
}

/* Heights are logarithmic, so that one check beside a million still shows. */
static void put_histogram(FILE *out, const opc_op *op, const opc_counts *counts)
{
    enum { BASE = 52, STEP = 10, GAP = 6, LAST = OPC_BUDGET_BINS - 1 };
    int64_t most = fullest_bin(counts);
    if (!most)
        return;
    fprintf(out, "<figure><svg viewBox=\"0 0 136 66\" role=\"img\" aria-label=\"%s\">", op->name);
    for (int bin = 0; bin <= LAST; bin++) {
        if (!counts->budget[bin])
            continue;
        int height =
            3 + (int)((BASE - 5) * log1p((double)counts->budget[bin]) / log1p((double)most));
        fprintf(out, "<rect%s x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s ",
                bin == 0      ? " class=\"exact\""
                : bin == LAST ? " class=\"over\""
                              : "",
                2 + bin * STEP + GAP * ((bin > 0) + (bin == LAST)), BASE - height, STEP - 1, height,
                opc_grouped(counts->budget[bin]).text);
        if (bin == 0 || bin == LAST)
            fputs(bin ? "over the budget" : "exact", out);
        else
            fprintf(out, "at %d to %d%%", 10 * (bin - 1), 10 * bin);
        fputs("</title></rect>", out);
    }
    fputs("<path d=\"M0 52.5H136\"/><path d=\"M120.5 0V55\" stroke-dasharray=\"2\"/>"
          "<text x=\"4\" y=\"63\">0</text><text x=\"58\" y=\"63\">50%</text>"
          "<text x=\"108\" y=\"63\">100%</text></svg>\n",
          out);
    fprintf(out, "<figcaption><b>%s</b><br>", op->name);
    if (counts->budget[LAST])
        fprintf(out, "%s over the budget", opc_grouped(counts->budget[LAST]).text);
    else if (counts->worst_budget > 0)
        fprintf(out, "at most %.0f%%", ceil(100 * counts->worst_budget));
    else
        fputs("all exact", out);
    fputs("</figcaption></figure>\n", out);
}

void opc_html_budgets(FILE *out, const opc_summary *summary)
{
    fputs("<section id=\"budget\">\n<h2>Error budget used</h2>\n<p class=\"soft\">Checks by their "
          "largest error, as a share of what is allowed; heights are logarithmic. Anything up to "
          "the dashed line is right. 100% is common where only two values are allowed.</p>\n",
          out);
    for (int device = 0; device < opc_run_devices(summary->run); device++) {
        if (!opc_is_subject(summary->run, device))
            continue;
        opc_html(out, "<h3>", opc_run_device_name(summary->run, device), "</h3>\n");
        opc_counts all = opc_tally_counts(summary->tally, device, NULL, NULL);
        if (!fullest_bin(&all))
            fputs("<p>No check gave an output.</p>\n", out);
        fputs("<div class=\"plots\">\n", out);
        for (int i = 0; i < OPC_OPS; i++) {
            opc_counts counts = opc_tally_counts(summary->tally, device, opc_ops[i], NULL);
            put_histogram(out, opc_ops[i], &counts);
        }
        fputs("</div>\n", out);
    }
    fputs("</section>\n", out);
}

static void put_classes(FILE *out, const opc_op *op, const opc_coverage *coverage)
{
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    int count = opc_edge_classes(op, classes), reached = 0;
    for (int i = 0; i < count; i++)
        reached += coverage->in_class[i] > 0;
    fprintf(out,
            "<details><summary><b>%s</b><meter max=\"%d\" value=\"%d\"></meter>%d of %d classes "
            "<span class=\"soft\">in %s case%s; %s weak, %s open element%s</span></summary>\n",
            op->name, count, reached, reached, count, opc_grouped(coverage->cases).text,
            opc_plural(coverage->cases), opc_grouped(coverage->weak).text,
            opc_grouped(coverage->open).text, opc_plural(coverage->open));
    fputs("<div class=\"scroll\"><table>\n<thead><tr><th>Class</th><th>Cases</th><th>What it "
          "is</th><th>From level"
          "</th></tr></thead>\n<tbody>\n",
          out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "<tr%s><th>%s</th><td>%s</td>", coverage->in_class[i] ? "" : " class=\"warn\"",
                classes[i]->name, opc_grouped(coverage->in_class[i]).text);
        opc_html(out, "<td>", classes[i]->summary, "</td>");
        opc_html(out, "<td>", opc_level_names[classes[i]->level], "</td></tr>\n");
    }
    fputs("</tbody></table></div></details>\n", out);
}

void opc_html_coverage(FILE *out, const opc_summary *summary)
{
    fputs(
        "<section id=\"coverage\">\n<h2>Edge-class coverage</h2>\n<p class=\"soft\">An edge class "
        "is a kind of case on which drivers and kernels go wrong. An open element may have any "
        "value, and is not verified.</p>\n<p>",
        out);
    opc_put_weakness(out, summary);
    fputs("</p>\n", out);
    const json_t *lines = json_object_get(json_object_get(summary->run, "weak"), "examples"), *line;
    if (json_array_size(lines)) {
        fputs("<details><summary>The first weak cases</summary><pre>", out);
        size_t number;
        json_array_foreach (lines, number, line)
            opc_html(out, "", json_string_value(line), "\n");
        fputs("</pre></details>\n", out);
    }
    for (int i = 0; i < OPC_OPS; i++) {
        opc_coverage coverage = opc_tally_coverage(summary->tally, opc_ops[i]);
        if (coverage.cases)
            put_classes(out, opc_ops[i], &coverage);
    }
    fputs("</section>\n", out);
}
