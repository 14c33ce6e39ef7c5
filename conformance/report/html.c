/* report.html: one page that needs no script and no other file, and does not grow with the run. */
#include "conformance/report/html.h"

#include <ctype.h>
#include <stdlib.h>

#include "conformance/report/certificate.h"
#include "conformance/report/folder.h"
#include "conformance/report/run.h"

#define MOST_FINDINGS 100 /* in full; the others get a line each */
#define REASON_LINES 60
#define MOST_RULED 32 /* cells along a side of a map that has lines between them */

static void put_conclusion(FILE *out, const opc_summary *summary)
{
    const char *word = opc_conclusion_names[summary->conclusion];
    fprintf(out, "%c%s", toupper((unsigned char)word[0]), word + 1);
}

static void put_header(FILE *out, const opc_summary *summary)
{
    opc_conclusion conclusion = summary->conclusion;
    fprintf(out, "<header id=\"verdict\" class=\"%s\">\n",
            conclusion <= OPC_RUN_PASSED   ? "good"
            : conclusion == OPC_RUN_FAILED ? "bad"
                                           : "warn");
    fputs("<p class=\"soft\">opcert: conformance of neural-network kernels</p>\n<h1>", out);
    put_conclusion(out, summary);
    opc_html(out, "</h1>\n<p class=\"lead\">", summary->sentence, ".");
    if (summary->findings.count)
        fprintf(out, " The failures come down to <a href=\"#findings\">%d finding%s</a>.",
                summary->findings.count, opc_plural(summary->findings.count));
    if (summary->obstacle[0])
        opc_html(out, "</p>\n<p class=\"soft\">This is not a certificate: ", summary->obstacle,
                 ".");
    else
        fputs("</p>\n<p>The whole <code>full</code> level ran with the stock kernels and options, "
              "and no check failed. The <a href=\"#certificate\">certificate</a> says what was "
              "tested.",
              out);
    fputs("</p>\n</header>\n", out);
}

void opc_html_fact(FILE *out, const char *name, const char *value)
{
    if (*value) {
        opc_html(out, "<div><dt>", name, "</dt>");
        opc_html(out, "<dd>", value, "</dd></div>\n");
    }
}

static void put_time(FILE *out, const char *name, const char *stamp)
{
    char text[32];
    if (strlen(stamp) == strlen("2000-01-01T00:00:00Z")) {
        snprintf(text, sizeof text, "%.10s %.5s UTC", stamp, stamp + 11);
        opc_html_fact(out, name, text);
    }
}

static void put_facts(FILE *out, const json_t *run)
{
    char text[128];
    fputs("<dl>\n", out);
    opc_html_fact(out, "Suite", opc_field(run, "version"));
    snprintf(text, sizeof text, "%.64s%s",
             *opc_field(run, "level") ? opc_field(run, "level") : "none",
             opc_flag(run, "filtered") ? ", filtered" : "");
    opc_html_fact(out, "Level", text);
    opc_html_fact(out, "Seed", opc_seed_of(run).text);
    snprintf(text, sizeof text, "%d of %d", (int)opc_int_field(run, "shard"),
             (int)opc_int_field(run, "shards"));
    opc_html_fact(out, "Shard", opc_int_field(run, "shards") > 1 ? text : "");
    size_t parts = json_array_size(json_object_get(run, "merged"));
    snprintf(text, sizeof text, "%zu runs", parts);
    opc_html_fact(out, parts ? "Merged from" : "Host",
                  parts ? text : opc_field(json_object_get(run, "host"), "name"));
    put_time(out, "Started", opc_field(run, "started"));
    put_time(out, "Finished", opc_field(run, "finished"));
    opc_html_fact(out, "Baseline", opc_field(run, "baseline"));
    opc_html_fact(out, "Golden dataset", opc_field(run, "golden"));
    opc_html_fact(out, "Build options", opc_field(run, "build_options"));
    opc_html_fact(out, "Kernels from", opc_field(run, "kernel_dir"));
    fputs("</dl>\n", out);
}

static void put_device(FILE *out, const opc_summary *summary, int index)
{
    const json_t *device = opc_run_device(summary->run, index);
    opc_counts counts = opc_tally_counts(summary->tally, index, NULL, NULL);
    char buffer[160];
    opc_text result = opc_text_over(buffer, sizeof buffer);
    opc_text_add_counts(&result, &counts, opc_has_baseline(summary));
    opc_html(out, "<tr><th class=\"name\">", opc_field(device, "name"), "</th>");
    if (opc_is_host(device)) {
        fputs("<td class=\"soft\">none: not an OpenCL device</td>", out);
    } else {
        opc_html(out, "<td class=\"name\">", opc_field(device, "platform"), " ");
        opc_html(out, "", opc_field(device, "driver_version"), "");
        opc_html(out, "<small>", opc_field(device, "version"), "</small></td>");
    }
    fprintf(out, "<td class=\"%s\">%s</td></tr>\n", opc_html_tone(&counts), buffer);
}

static void put_run(FILE *out, const opc_summary *summary)
{
    fputs("<section id=\"run\">\n<h2>What was tested</h2>\n<div class=\"scroll\"><table>\n"
          "<thead><tr><th>Device</th><th>Driver</th><th>Result</th></tr></thead>\n<tbody>\n",
          out);
    for (int i = 0; i < opc_run_devices(summary->run); i++)
        if (opc_is_subject(summary->run, i) ||
            opc_tally_counts(summary->tally, i, NULL, NULL).failures)
            put_device(out, summary, i);
    fputs("</tbody></table></div>\n", out);
    size_t i;
    const json_t *driver;
    json_array_foreach (json_object_get(summary->run, "broken_drivers"), i, driver) {
        opc_html(out, "<h4>", opc_field(driver, "icd"),
                 " could not list its devices</h4>\n<pre class=\"bad\">");
        opc_put_lines(out, OPC_FOR_MARKUP, "", opc_field(driver, "reason"), REASON_LINES);
        fputs("</pre>\n", out);
    }
    json_array_foreach (json_object_get(summary->run, "vanished_devices"), i, driver)
        opc_html(out, "<p class=\"bad\">The baseline's device ", json_string_value(driver),
                 " has vanished.</p>\n");
    put_facts(out, summary->run);
    fputs("</section>\n", out);
}

/* Takes over `command`. */
static void put_command(FILE *out, const char *heading, char *command)
{
    if (command) {
        opc_html(out, "<h4>", heading, "</h4>\n");
        opc_html(out, "<pre class=\"command\">", command, "</pre>\n");
    }
    free(command);
}

static void put_map(FILE *out, const opc_check *check)
{
    int width = check->map_width, height = check->map_height;
    if (!height)
        return;
    fprintf(out,
            "<figure><svg class=\"map\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" "
            "shape-rendering=\"crispEdges\" role=\"img\" aria-label=\"Map of wrong elements\">"
            "<path class=\"wrong\" d=\"",
            width, height);
    for (int y = 0; y < height; y++) {
        for (int x = 0, end; x < width; x = end + 1) {
            for (end = x; end < width && check->map[y] >> end & 1; end++)
                continue;
            if (end > x)
                fprintf(out, "M%d %dH%dv1H%dz", x, y, end, x);
        }
    }
    fputs("\"/><path class=\"rules\" d=\"", out);
    for (int x = 1; x < width && width <= MOST_RULED; x++)
        fprintf(out, "M%d 0V%d", x, height);
    for (int y = 1; y < height && height <= MOST_RULED; y++)
        fprintf(out, "M0 %dH%d", y, width);
    fputs("\"/></svg>\n<figcaption>The output, with wrong elements in red. Its last axis runs "
          "across, and the others down.</figcaption></figure>\n",
          out);
}

static void put_reduction(FILE *out, const char *dir, const char *name)
{
    json_t *reduction = opc_read_reduction(dir, name), *note;
    if (!reduction)
        return;
    opc_html(out, "<h4>Reduced case, with a standalone program in <a href=\"failures/", name,
             "/\">");
    opc_html(out, "failures/", name, "</a></h4>\n");
    opc_html(out, "<pre class=\"reduced\">", opc_field(reduction, "case"), "</pre>\n<ul>\n");
    size_t i;
    json_array_foreach (json_object_get(reduction, "notes"), i, note)
        if (json_is_string(note))
            opc_html(out, "<li>", json_string_value(note), "</li>\n");
    fputs("</ul>\n", out);
    json_decref(reduction);
}

static void put_finding(FILE *out, const opc_summary *summary, int index)
{
    const opc_finding *finding = &summary->findings.item[index];
    const opc_check *first = &finding->first;
    fprintf(out, "<article><div>\n<h3>%d. ", index + 1);
    opc_html(out, "", finding->title, "</h3>\n");
    fputs("<p>", out);
    opc_put_finding_size(out, OPC_FOR_MARKUP, finding);
    fputs("</p>\n", out);
    if (index < MOST_FINDINGS) {
        fputs("<h4>", out);
        opc_putf(out, OPC_FOR_MARKUP, "%s: variant %s, %s build, status %s",
                 finding->failures > 1 ? "One of them" : "The check", first->variant, first->build,
                 opc_outcome_names[first->status]);
        opc_html(out, "</h4>\n<pre class=\"reason\"><b>", first->line, "</b>\n");
        opc_put_lines(out, OPC_FOR_MARKUP, "", first->reason ? first->reason : "", REASON_LINES);
        fputs("</pre>\n", out);
        put_command(out, "To repeat it", opc_repeat_command(summary->run, first));
        put_reduction(out, summary->dir, finding->name);
    }
    fputs("</div>\n", out);
    if (index < MOST_FINDINGS)
        put_map(out, first);
    fputs("</article>\n", out);
}

static void put_findings(FILE *out, const opc_summary *summary)
{
    if (!summary->findings.count)
        return;
    fputs("<section id=\"findings\">\n<h2>Findings</h2>\n<p class=\"soft\">Failures with one "
          "likely cause make one finding. Its title says what sets them apart from the checks "
          "that passed.</p>\n",
          out);
    for (int i = 0; i < summary->findings.count; i++)
        put_finding(out, summary, i);
    fputs("</section>\n", out);
}

static void put_changes(FILE *out, const opc_summary *summary)
{
    const opc_tally *tally = summary->tally;
    if (!opc_has_baseline(summary) || !tally->total.unexpected)
        return;
    fputs("<section id=\"changes\">\n<h2>Changes from the baseline</h2>\n<p class=\"soft\">The "
          "first in each op, variant and device.</p>\n",
          out);
    for (int i = 0; i < tally->evidence.sites; i++) {
        const char *example = tally->cell[summary->order[i]].example[0];
        if (example) {
            fputs("<pre>", out);
            opc_put_block(out, OPC_FOR_MARKUP, example);
            fputs("</pre>\n", out);
        }
    }
    fputs("</section>\n", out);
}

static void put_rules(FILE *out, const json_t *run)
{
    const json_t *rules = json_object_get(run, "rules"),
                 *notes = json_object_get(run, "baseline_notes"), *item;
    if (!json_array_size(rules) && !json_array_size(notes))
        return;
    fputs("<section id=\"rules\">\n<h2>Known faults</h2>\n<ul>\n", out);
    size_t i;
    json_array_foreach (rules, i, item) {
        fputs(opc_flag(item, "stale") ? "<li class=\"bad\">" : "<li>", out);
        opc_put_rule_outcome(out, OPC_FOR_MARKUP, run, item);
        fputs("</li>\n", out);
    }
    json_array_foreach (notes, i, item)
        opc_html(out, "<li class=\"warn\">", json_string_value(item), "</li>\n");
    fputs("</ul>\n</section>\n", out);
}

static void put_skips(FILE *out, const opc_summary *summary)
{
    fputs("<section id=\"skips\">\n<h2>Skipped checks</h2>\n", out);
    if (!summary->tally->skips) {
        fputs("<p>None.</p>\n</section>\n", out);
        return;
    }
    fputs("<div class=\"scroll\"><table>\n<thead><tr><th>Checks</th><th>Device</th>"
          "<th>Reason, for the first of them</th></tr></thead>\n<tbody>\n",
          out);
    const char *key;
    json_t *skip;
    json_object_foreach (summary->tally->skips, key, skip) {
        opc_html(out, "<tr><td>", opc_grouped(opc_int_field(skip, "count")).text, "</td>");
        opc_html(out, "<td class=\"name\">",
                 opc_run_device_name(summary->run, (int)opc_int_field(skip, "device")),
                 "</td><td class=\"name\">");
        opc_put_lines(out, OPC_FOR_MARKUP, "", opc_field(skip, "reason"), 1);
        fputs("</td></tr>\n", out);
    }
    fputs("</tbody></table></div>\n</section>\n", out);
}

void opc_write_html(FILE *out, const opc_summary *summary)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<title>opcert: ",
          out);
    put_conclusion(out, summary);
    fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<main>\n", opc_html_style);
    put_header(out, summary);
    put_run(out, summary);
    put_changes(out, summary);
    put_findings(out, summary);
    put_rules(out, summary->run);
    opc_html_certificate(out, summary);
    opc_html_matrix(out, summary);
    opc_html_budgets(out, summary);
    opc_html_coverage(out, summary);
    put_skips(out, summary);
    fputs("<section id=\"command\">\n<h2>Command</h2>\n", out);
    put_command(out, json_object_get(summary->run, "merged") ? "Of the first run" : "As typed",
                opc_run_command_text(summary->run));
    fputs("</section>\n</main>\n</body>\n</html>\n", out);
}
