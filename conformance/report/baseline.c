#include "conformance/report/baseline.h"

#include <ctype.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/names.h"
#include "conformance/report/pairing.h"
#include "conformance/report/run.h"
#include "conformance/report/severity.h"
#include "datasets/lines.h"

#define MOST_NOTES 100

/* It fits the value of a map's slot. */
typedef union {
    int64_t value;
    struct {
        opc_severity severity;
        uint8_t allows; /* a bit for each outcome */
    };
} entry;

_Static_assert(sizeof(entry) == sizeof(int64_t), "an entry is a map's value");

static const char *listed_device(const opc_baseline *baseline, const char *name)
{
    const char *known;
    json_t *unused;
    json_object_foreach (baseline->devices, known, unused)
        if (!strcasecmp(known, name))
            return known;
    return NULL;
}

/* What opc_error() says is why the entry on this line is left out. */
static void note(opc_baseline *baseline, int64_t line)
{
    char text[1024];
    snprintf(text, sizeof text, "%.400s:%" PRId64 ": %.500s", baseline->path, line, opc_error());
    if (json_array_size(baseline->notes) < MOST_NOTES)
        json_array_append_new(baseline->notes, opc_json_text(text));
}

static entry *entry_of(const opc_baseline *baseline, const opc_check_name *name)
{
    return (entry *)opc_map_find(&baseline->entries,
                                 opc_check_key(name->id, name->device, name->variant, name->build));
}

static opc_status add_entry(opc_baseline *baseline, const opc_check_name *name, int allows,
                            opc_severity severity)
{
    entry *e = (entry *)opc_map_add(
        &baseline->entries, opc_check_key(name->id, name->device, name->variant, name->build));
    if (!e)
        return opc_no_memory();
    if (e->allows && e->allows != allows && !baseline->is_results)
        return opc_fail("an earlier line gives %s another status", name->id);
    e->allows |= (uint8_t)allows;
    e->severity = severity;
    if (name->device && !listed_device(baseline, name->device))
        json_object_set_new_nocheck(baseline->devices, name->device, opc_json_text(name->device));
    return OPC_OK;
}

static opc_status add_result(void *context, const opc_check *check)
{
    opc_baseline *baseline = context;
    opc_variant_label label = opc_label_of(check->variant, check->kernel);
    opc_check_name name = {check->id, label.text, check->build, check->device};
    baseline->is_results = true;
    if (check->status == OPC_FLAKY)
        return add_entry(baseline, &name, OPC_ANY_OUTCOME, (opc_severity){0});
    return add_entry(baseline, &name, 1 << check->status, opc_severity_of(check));
}

static opc_status add_listed(opc_baseline *baseline, char *line, int64_t number)
{
    opc_check_name name;
    int allows;
    OPC_TRY(opc_list_line_read(line, &name, &allows));
    if (!allows)
        return OPC_OK;
    if (allows == OPC_TWO_STATUSES || opc_check_name_validate(&name) != OPC_OK) {
        if (allows == OPC_TWO_STATUSES)
            opc_set_error("%s is ambiguous: it has two statuses, and ExpectedFail allows any "
                          "failure",
                          name.id);
        else
            opc_set_error("%s can never match: %s", name.id, opc_error());
        note(baseline, number);
        return OPC_OK;
    }
    baseline->whole_names &= name.build && name.device;
    if (name.device && !listed_device(baseline, name.device))
        json_object_set_new_nocheck(baseline->lines, name.device, json_integer(number));
    return add_entry(baseline, &name, allows, (opc_severity){0});
}

static opc_status add_line(void *context, char *line, int64_t number)
{
    opc_check_reader *reader = context;
    opc_baseline *baseline = reader->context;
    if (baseline->is_results || *line == '{')
        return opc_check_read_line(reader, line, number);
    return opc_is_rule(line) ? opc_rules_add(&baseline->rules, line, number)
                             : add_listed(baseline, line, number);
}

static opc_status add_severity(void *context, const opc_check *check)
{
    if (!opc_is_failure(check->status) || check->status == OPC_FLAKY)
        return OPC_OK;
    opc_variant_label label = opc_label_of(check->variant, check->kernel);
    entry *e =
        entry_of(context, &(opc_check_name){check->id, label.text, check->build, check->device});
    if (e && e->allows & 1 << check->status && e->allows != OPC_ANY_OUTCOME &&
        !(e->allows & 1 << OPC_FAIL && e->allows & 1 << OPC_CRASH))
        e->severity = opc_severity_of(check);
    return OPC_OK;
}

static opc_status read_earlier_run(opc_baseline *baseline, const char *dir)
{
    OPC_TRY(opc_run_read(dir, &baseline->earlier));
    json_t *names = opc_device_names(baseline->earlier);
    json_object_update(baseline->devices, names);
    json_decref(names);
    return OPC_OK;
}

static opc_status read_file(opc_baseline *baseline)
{
    const char *path = baseline->path;
    opc_check_reader reader = {.visit = add_result, .context = baseline};
    OPC_TRY(opc_read_lines(path, add_line, &reader));
    if (reader.torn && !baseline->is_results)
        return opc_fail("%s:%d: the line is not JSON", path, (int)reader.torn);
    /* A list has only statuses. One that is still in its folder has the rest beside it. */
    const char *dir = dirname(strdupa(path)), *name = basename(strdupa(path));
    if (strcmp(name, "failures.csv") != 0 || read_earlier_run(baseline, dir) != OPC_OK ||
        access(opc_path_in(dir, "results.jsonl").text, R_OK) != 0)
        return OPC_OK;
    return opc_folder_read(dir, add_severity, baseline);
}

/* A list may also name a driver, by any whole words that "PLATFORM DRIVER_VERSION" starts with. */
static json_t *aliases_of(const opc_baseline *baseline, const json_t *device)
{
    json_t *aliases = json_array();
    json_array_append(aliases, json_object_get(baseline->partners, opc_field(device, "name")));
    char driver[256];
    snprintf(driver, sizeof driver, "%s %s", opc_field(device, "platform"),
             opc_field(device, "driver_version"));
    for (size_t length = strlen(driver); length && !baseline->is_results; length--) {
        driver[length] = '\0';
        if (opc_names_driver(driver, device) && listed_device(baseline, driver))
            json_array_append_new(aliases, json_string(listed_device(baseline, driver)));
    }
    return aliases;
}

static void note_unless_matched(opc_baseline *baseline, const char *name, int64_t line)
{
    const char *device, *holder = NULL;
    json_t *aliases, *alias;
    size_t i;
    json_object_foreach (baseline->aliases, device, aliases) {
        json_array_foreach (aliases, i, alias)
            if (!strcmp(json_string_value(alias), name))
                return;
        holder = strcasestr(device, name) ? device : holder;
    }
    if (holder)
        opc_set_error(
            "@%s is ambiguous, and is not taken to be '%s'; give the device's whole name, "
            "or its platform's",
            name, holder);
    else
        opc_set_error("@%s is no device of this run", name);
    note(baseline, line);
}

static void find_devices(opc_baseline *baseline)
{
    const json_t *run = baseline->run;
    bool is_written =
        baseline->earlier || !strcmp(basename(strdupa(baseline->path)), "failures.csv");
    opc_pairing pairing = baseline->is_results || (is_written && baseline->whole_names)
                              ? OPC_PAIR_ANY
                          : baseline->whole_names ? OPC_PAIR_FAMILY
                                                  : OPC_PAIR_PARTS;
    baseline->partners = opc_pair_devices(run, baseline->devices, pairing);
    baseline->aliases = json_object();
    for (int i = 0; i < opc_run_devices(run); i++)
        json_object_set_new(baseline->aliases, opc_run_device_name(run, i),
                            aliases_of(baseline, opc_run_device(run, i)));
    baseline->vanished =
        baseline->is_results
            ? opc_vanished_devices(run, baseline->earlier, baseline->devices, baseline->partners)
            : json_array();
    const char *name;
    json_t *line;
    json_object_foreach (baseline->lines, name, line)
        note_unless_matched(baseline, name, json_integer_value(line));
}

opc_status opc_baseline_read(const char *path, const json_t *run, opc_baseline *baseline)
{
    *baseline = (opc_baseline){run,
                               path,
                               .devices = json_object(),
                               .lines = json_object(),
                               .whole_names = true,
                               .notes = json_array()};
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) {
        baseline->is_results = true;
        OPC_TRY(read_earlier_run(baseline, path));
        OPC_TRY(opc_folder_read(path, add_result, baseline));
    } else {
        OPC_TRY(read_file(baseline));
    }
    find_devices(baseline);
    return OPC_OK;
}

void opc_baseline_release(opc_baseline *baseline)
{
    opc_map_release(&baseline->entries);
    opc_rules_release(&baseline->rules);
    json_t *held[] = {baseline->earlier, baseline->devices,  baseline->lines, baseline->partners,
                      baseline->aliases, baseline->vanished, baseline->notes};
    for (int i = 0; i < OPC_COUNT(held); i++)
        json_decref(held[i]);
}

/* The most specific entry wins. One that names no device is not about the host's tiers. */
static const entry *find_entry(const opc_baseline *baseline, const opc_check *check)
{
    const json_t *aliases = json_object_get(baseline->aliases, check->device), *alias;
    opc_variant_label label = opc_label_of(check->variant, check->kernel);
    opc_check_name names[] = {{check->id, label.text, .build = check->build},
                              {check->id, .variant = label.text},
                              {check->id, check->variant, .build = check->build},
                              {check->id, .variant = check->variant},
                              {.id = check->id}};
    for (int n = check->kernel ? 0 : 2; n < OPC_COUNT(names) && baseline->entries.count; n++) {
        const entry *found;
        size_t i;
        json_array_foreach (aliases, i, alias) {
            names[n].device = json_string_value(alias);
            if ((found = entry_of(baseline, &names[n])))
                return found;
        }
        names[n].device = NULL;
        if ((found = entry_of(baseline, &names[n])) &&
            opc_is_subject(baseline->run, opc_run_find_device(baseline->run, check->device)))
            return found;
    }
    return NULL;
}

const char *opc_baseline_judge(opc_baseline *baseline, const opc_case *c, opc_check *check)
{
    const json_t *run = baseline->run;
    const entry *e = find_entry(baseline, check);
    check->rule = 0;
    if (baseline->rules.count && !(e && opc_is_failure(check->status))) {
        opc_occurrence o = {opc_run_device(run, opc_run_find_device(run, check->device)), c, check};
        check->rule = opc_rules_count(&baseline->rules, run, &o);
    }
    if (!e)
        return opc_is_failure(check->status) && !check->rule ? opc_outcome_names[OPC_PASS] : NULL;
    if (!(e->allows & 1 << check->status))
        return opc_outcome_names[__builtin_ctz(e->allows)];
    const char *worse = opc_worsening(e->severity, check);
    return !worse                            ? NULL
           : !strcmp(worse, "another cause") ? "it failed, but with another cause"
                                             : "it failed, but with a much smaller error";
}

void opc_baseline_report(const opc_baseline *baseline, json_t *run)
{
    json_t *rules = json_array();
    for (int i = 0; i < baseline->rules.count; i++) {
        const opc_rule *rule = &baseline->rules.item[i];
        bool applies = false;
        for (int device = 0; device < opc_run_devices(run); device++)
            applies |= opc_rule_is_about(rule, run, opc_run_device(run, device));
        json_array_append_new(
            rules, json_pack("{sI so so* so* so* sb sI sb}", "line", (json_int_t)rule->line, "text",
                             opc_json_text(rule->text), "note", opc_json_text(rule->note), "link",
                             opc_json_text(rule->link), "example", opc_json_text(rule->examples),
                             "applies", applies, "excused", (json_int_t)rule->excused, "stale",
                             opc_rule_is_stale(rule)));
    }
    json_object_set_new(run, "rules", rules);
    json_object_set_new(run, "vanished_devices",
                        baseline->path ? json_incref(baseline->vanished) : json_array());
    json_object_set_new(run, "baseline_notes",
                        baseline->path ? json_incref(baseline->notes) : json_array());
}
