#include "conformance/report/baseline.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/pairing.h"
#include "conformance/report/run.h"
#include "datasets/lines.h"

/* An entry's value has a bit for each outcome that it allows. */
#define ONLY(outcome) (1 << (outcome))
#define ANYTHING (ONLY(OPC_OUTCOMES) - 1)
#define FAILURES (ANYTHING & ~ONLY(OPC_PASS) & ~ONLY(OPC_SKIP))

/* Mesa's statuses, and ours. Mesa has no word for a program that does not build. */
static const struct {
    const char *name;
    int allows;
} statuses[] = {
    {"Pass", ONLY(OPC_PASS)},
    {"Fail", ONLY(OPC_FAIL) | ONLY(OPC_ERROR)},
    {"Crash", ONLY(OPC_CRASH)},
    {"Timeout", ONLY(OPC_TIMEOUT)},
    {"Error", ONLY(OPC_ERROR)},
    {"Flake", ANYTHING},
    {"Skip", ONLY(OPC_SKIP)},
    {"Flaky", ANYTHING},
    {"KnownFlake", ANYTHING},
    {"ExpectedFail", FAILURES},
    {"Missing", ONLY(OPC_CRASH)},
    {"Warn", ONLY(OPC_PASS)},
    {"UnexpectedPass", ONLY(OPC_PASS)},
    {"UnexpectedImprovement(Pass)", ONLY(OPC_PASS)},
    {"UnexpectedImprovement(Skip)", ONLY(OPC_SKIP)},
};

static bool has_device(const opc_baseline *baseline, const char *name)
{
    const char *known;
    json_t *unused;
    json_object_foreach (baseline->devices, known, unused)
        if (!strcasecmp(known, name))
            return true;
    return false;
}

static opc_status add_entry(opc_baseline *baseline, const char *id, const char *device,
                            const char *variant, const char *build, int allows)
{
    int64_t *entry = opc_map_add(&baseline->entries, opc_check_key(id, device, variant, build));
    if (!entry)
        return opc_no_memory();
    if (*entry && *entry != allows && !baseline->is_results)
        return opc_fail("an earlier line gives %s another status", id);
    *entry |= allows;
    if (device && !has_device(baseline, device))
        json_object_set_new(baseline->devices, device, json_string(device));
    return OPC_OK;
}

static opc_status add_result(void *context, const opc_check *check)
{
    opc_baseline *baseline = context;
    baseline->is_results = true;
    return add_entry(baseline, check->id, check->device, check->variant, check->build,
                     check->status == OPC_FLAKY ? ANYTHING : ONLY(check->status));
}

/* Takes off blanks, and the quotes that a spreadsheet puts round a field. */
static char *unwrap(char *field)
{
    field += strspn(field, " \t");
    size_t length = strlen(field);
    while (length && isblank((unsigned char)field[length - 1]))
        field[--length] = '\0';
    if (length < 2 || field[0] != '"' || field[length - 1] != '"')
        return field;
    field[length - 1] = '\0';
    char *to = field;
    for (const char *from = field + 1; *from; from += 1 + (from[0] == '"' && from[1] == '"'))
        *to++ = *from;
    *to = '\0';
    return field;
}

/* Undoes the \xNN that opc_put() writes. */
static void unescape(char *name)
{
    for (; (name = strstr(name, "\\x")); name++) {
        if (isxdigit((unsigned char)name[2]) && isxdigit((unsigned char)name[3])) {
            *name = (char)strtol((char[]){name[2], name[3], '\0'}, NULL, 16);
            memmove(name + 1, name + 4, strlen(name + 4) + 1);
        }
    }
}

#define SEPARATORS ",;\t"

/* Whether a field, which a comment or more fields may follow, is this word. */
static bool field_is(const char *field, const char *word)
{
    field += strspn(field, " \t\"");
    if (strncasecmp(field, word, strlen(word)) != 0)
        return false;
    field += strlen(word);
    return strchr(SEPARATORS "#", field[strspn(field, " \"")]);
}

static bool is_id(const char *id)
{
    const char *digits = strrchr(id, '-');
    return digits && strlen(++digits) == 12 && strspn(digits, "0123456789abcdefABCDEF") == 12;
}

static opc_status add_named(opc_baseline *baseline, char *name, int allows)
{
    char *device = name;
    char *build = strsep(&device, "@");
    const char *id = unwrap(strsep(&build, "/"));
    const char *variant = build ? unwrap(strsep(&build, "/")) : NULL;
    if (!is_id(id))
        return opc_fail("'%s' is not a case's id; a name is ID[/VARIANT[/BUILD]][@DEVICE], as in "
                        "conv-0123456789ab/direct",
                        id);
    if (build)
        build = unwrap(build);
    if (device)
        unescape(device = unwrap(device));
    return add_entry(baseline, id, device, variant, build, allows);
}

/* A device's name may hold separators, so the status is the last field that names one. */
static opc_status add_listed(opc_baseline *baseline, char *line)
{
    const char *last = NULL;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        char *end = line + strlen(line);
        while ((end = memrchr(line, *separator, (size_t)(end - line)))) {
            last = last ? last : end;
            if (field_is(line, "name") && field_is(end + 1, "status"))
                return OPC_OK;
            for (int i = 0; i < OPC_COUNT(statuses); i++) {
                if (field_is(end + 1, statuses[i].name)) {
                    *end = '\0';
                    return add_named(baseline, unwrap(line), statuses[i].allows);
                }
            }
        }
    }
    if (!last)
        return opc_fail("'%s' is not of the form name,Status", line);
    return opc_fail("unknown status '%s'; use Pass, Fail, Crash, Timeout, Error, Flake or Skip",
                    last + 1);
}

static opc_status add_line(void *context, char *line, int64_t number)
{
    opc_check_reader *reader = context;
    opc_baseline *baseline = reader->context;
    if (baseline->is_results || *line == '{')
        return opc_check_read_line(reader, line, number);
    return line[strspn(line, SEPARATORS " ")] ? add_listed(baseline, line) : OPC_OK;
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
        if (isalnum((unsigned char)driver[length]))
            continue;
        driver[length] = '\0';
        if (has_device(baseline, driver))
            json_array_append_new(aliases, json_string(driver));
    }
    return aliases;
}

opc_status opc_baseline_read(const char *path, const json_t *run, opc_baseline *baseline)
{
    *baseline = (opc_baseline){.run = run, .devices = json_object()};
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) {
        json_t *earlier;
        OPC_TRY(opc_run_read(path, &earlier));
        json_decref(baseline->devices);
        baseline->devices = opc_device_names(earlier);
        json_decref(earlier);
        OPC_TRY(opc_folder_read(path, add_result, baseline));
    } else {
        opc_check_reader reader = {.visit = add_result, .context = baseline};
        OPC_TRY(opc_read_lines(path, add_line, &reader));
        if (reader.torn && !baseline->is_results)
            return opc_fail("%s:%d: the line is not JSON", path, (int)reader.torn);
    }
    baseline->partners = opc_pair_devices(run, baseline->devices, baseline->is_results);
    baseline->aliases = json_object();
    for (int i = 0; i < opc_run_devices(run); i++)
        json_object_set_new(baseline->aliases, opc_run_device_name(run, i),
                            aliases_of(baseline, opc_run_device(run, i)));
    return OPC_OK;
}

void opc_baseline_release(opc_baseline *baseline)
{
    opc_map_release(&baseline->entries);
    json_decref(baseline->devices);
    json_decref(baseline->partners);
    json_decref(baseline->aliases);
}

static const int64_t *entry_for(const opc_baseline *baseline, const opc_check *check,
                                const char *device, int parts)
{
    return opc_map_find(&baseline->entries,
                        opc_check_key(check->id, device, parts > 0 ? check->variant : NULL,
                                      parts > 1 ? check->build : NULL));
}

/* The most specific entry wins. One that names no device is not about the host's tiers. */
static const int64_t *find_entry(const opc_baseline *baseline, const opc_check *check)
{
    const json_t *aliases = json_object_get(baseline->aliases, check->device), *alias;
    for (int parts = 2; parts >= 0; parts--) {
        const int64_t *entry;
        size_t i;
        json_array_foreach (aliases, i, alias)
            if ((entry = entry_for(baseline, check, json_string_value(alias), parts)))
                return entry;
        if (baseline->is_results)
            break;
        if ((entry = entry_for(baseline, check, NULL, parts)) &&
            opc_is_subject(baseline->run, opc_run_find_device(baseline->run, check->device)))
            return entry;
    }
    return NULL;
}

const char *opc_baseline_objection(const opc_baseline *baseline, const opc_check *check)
{
    const int64_t *entry = find_entry(baseline, check);
    if (!entry)
        return opc_is_failure(check->status) ? opc_outcome_names[OPC_PASS] : NULL;
    return *entry & ONLY(check->status) ? NULL : opc_outcome_names[__builtin_ctz((unsigned)*entry)];
}

void opc_put_check_name(FILE *out, const opc_check *check)
{
    opc_putf(out, OPC_FOR_TERMINAL, "%s/%s/%s@%s", check->id, check->variant, check->build,
             check->device);
}

void opc_put_baseline_line(FILE *out, const opc_check *check)
{
    static const char *const words[OPC_OUTCOMES] = {"Pass", "Fail",  "Crash", "Timeout",
                                                    "Fail", "Flake", "Skip"};
    opc_put_check_name(out, check);
    fprintf(out, ",%s\n", words[check->status]);
}
