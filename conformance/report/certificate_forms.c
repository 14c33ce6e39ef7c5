/* certificate.txt, and the same as a section of report.html. */
#include "conformance/report/certificate.h"
#include "conformance/report/html.h"
#include "conformance/report/run.h"

typedef void (*fact_writer)(FILE *out, const char *name, const char *value);

static void put_facts(FILE *out, const json_t *run, const json_t *device, fact_writer put)
{
    char buffer[4096];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&text, "%s %s", opc_field(device, "platform"),
                 opc_field(device, "driver_version"));
    put(out, "Driver", buffer);
    put(out, "Version", opc_field(device, "version"));
    put(out, "Library", opc_field(device, "library_file"));
    put(out, "Build options",
        *opc_field(run, "build_options") ? opc_field(run, "build_options") : "none");

    text = opc_text_over(buffer, sizeof buffer);
    const char *name;
    json_t *value, *environment = json_object_get(device, "environment");
    json_object_foreach (environment, name, value)
        opc_text_add(&text, "%s%s=%s", text.length ? " " : "", name, opc_field(environment, name));
    put(out, "Environment", text.length ? buffer : environment ? "none" : "not recorded");

    const json_t *cache = json_object_get(device, "binary_cache");
    text = opc_text_over(buffer, sizeof buffer);
    if (!strcmp(opc_field(cache, "state"), "keyed"))
        opc_text_add(&text, "keyed to this build of the driver, so it hid no rebuilt compiler (%s)",
                     opc_field(cache, "how"));
    else
        opc_text_add(&text,
                     "unknown; if the driver has one, it could have hidden a rebuilt compiler");
    put(out, "Binary cache", buffer);
}

typedef struct {
    char name[128], counts[96];
} row_text;

static row_text text_of(const json_t *row)
{
    static const char *const outcomes[] = {"passed", "failed", "skipped"};
    row_text t;
    snprintf(t.name, sizeof t.name, "%s%s%s%s", opc_field(row, "feature"), opc_field(row, "op"),
             *opc_field(row, "op") ? " " : "", opc_field(row, "variant"));
    opc_text counts = opc_text_over(t.counts, sizeof t.counts);
    for (int i = 0; i < OPC_COUNT(outcomes); i++)
        if (opc_int_field(row, outcomes[i]))
            opc_text_add(&counts, "%s%s %s", counts.length ? ", " : "",
                         opc_grouped(opc_int_field(row, outcomes[i])).text, outcomes[i]);
    return t;
}

static const json_t *devices_of(const opc_summary *summary)
{
    return json_object_get(json_object_get(summary->run, "certificate"), "devices");
}

static void put_text_fact(FILE *out, const char *name, const char *value)
{
    if (*value) {
        opc_putf(out, OPC_FOR_TERMINAL, "  %-14s %s", name, value);
        fputc('\n', out);
    }
}

static void put_text_table(FILE *out, const char *heading, const json_t *rows)
{
    size_t i, width = strlen(heading);
    const json_t *row;
    json_array_foreach (rows, i, row)
        width = (size_t)opc_max((int64_t)width, (int64_t)strlen(text_of(row).name));
    fprintf(out, "\n  %-*s  Status   Checks\n", (int)width, heading);
    json_array_foreach (rows, i, row) {
        row_text t = text_of(row);
        const char *reason = opc_field(row, "reason");
        opc_putf(out, OPC_FOR_TERMINAL, "  %-*s  %-7s  %s%s%s", (int)width, t.name,
                 opc_field(row, "status"), *t.counts ? t.counts : "none", *reason ? ": " : "",
                 reason);
        fputc('\n', out);
    }
}

void opc_write_certificate(FILE *out, const opc_summary *summary)
{
    const json_t *run = summary->run, *device;
    if (summary->obstacle[0])
        opc_putf(out, OPC_FOR_TERMINAL, "This is not a certificate: %s.", summary->obstacle);
    else
        fputs("Certificate of conformance", out);
    fputc('\n', out);
    put_text_fact(out, "opcert", opc_field(run, "version"));
    put_text_fact(out, "Level", opc_field(run, "level"));
    put_text_fact(out, "Seed", opc_seed_of(run).text);
    put_text_fact(out, "Finished", opc_field(run, "finished"));
    put_text_fact(out, "Result", summary->sentence);
    put_text_fact(out, "Weak cases",
                  opc_grouped(opc_int_field(json_object_get(run, "weak"), "cases")).text);
    size_t i;
    json_array_foreach (devices_of(summary), i, device) {
        fputc('\n', out);
        opc_put(out, OPC_FOR_TERMINAL, opc_field(device, "name"));
        fputc('\n', out);
        put_facts(out, run, device, put_text_fact);
        put_text_table(out, "Op and variant", json_object_get(device, "ops"));
        put_text_table(out, "Feature", json_object_get(device, "features"));
    }
}

static void put_html_table(FILE *out, const char *heading, const json_t *rows, bool open)
{
    fprintf(
        out,
        "<details%s><summary>By %s</summary><div class=\"scroll\"><table>\n<thead><tr><th>Tested"
        "</th><th>Status</th><th>Checks</th><th>Reason for skips</th></tr></thead>\n<tbody>\n",
        open ? " open" : "", heading);
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        row_text t = text_of(row);
        opc_html(out, "<tr><th>", t.name, "</th>");
        fprintf(out, "<td class=\"%s\">%s</td><td>%s</td>",
                opc_int_field(row, "failed")   ? "bad"
                : opc_int_field(row, "passed") ? "good"
                                               : "warn",
                opc_field(row, "status"), t.counts);
        opc_html(out, "<td class=\"name\">", opc_field(row, "reason"), "</td></tr>\n");
    }
    fputs("</tbody></table></div></details>\n", out);
}

void opc_html_certificate(FILE *out, const opc_summary *summary)
{
    if (!json_array_size(devices_of(summary)))
        return;
    bool given = !summary->obstacle[0];
    fprintf(out, "<section id=\"certificate\">\n<h2>%s</h2>\n",
            given ? "Certificate" : "Drivers, kernels and features");
    size_t i;
    const json_t *device;
    json_array_foreach (devices_of(summary), i, device) {
        opc_html(out, "<h3>", opc_field(device, "name"), "</h3>\n<dl>\n");
        put_facts(out, summary->run, device, opc_html_fact);
        fputs("</dl>\n<p></p>\n", out);
        put_html_table(out, "op and variant", json_object_get(device, "ops"), given);
        put_html_table(out, "feature", json_object_get(device, "features"), given);
    }
    fputs("</section>\n", out);
}
