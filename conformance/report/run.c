#include "config.h"

#include "conformance/report/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "conformance/plan/variant.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"

static json_t *describe_host(void)
{
    struct utsname host = {0};
    uname(&host);
    return json_pack("{so so so so sI}", "name", opc_json_text(host.nodename), "system",
                     opc_json_text(host.sysname), "release", opc_json_text(host.release), "machine",
                     opc_json_text(host.machine), "processors",
                     (json_int_t)sysconf(_SC_NPROCESSORS_ONLN));
}

static json_t *copy_of_list(const json_t *list)
{
    return list ? json_deep_copy(list) : json_array();
}

/* A later release has other ops, and must still know what this run had to test. */
static json_t *list_variants(void)
{
    json_t *ops = json_object();
    for (int op = 0; op < OPC_OPS; op++) {
        json_t *variants = json_object();
        for (const opc_variant *const *v = opc_variants_of(opc_ops[op]); *v; v++) {
            json_t *needs = json_array();
            for (unsigned bit = 1; bit & OPC_HAS_EVERYTHING; bit <<= 1)
                if ((*v)->needs & bit)
                    json_array_append_new(needs, json_string(opc_lacking(&(opc_limits){0}, bit)));
            json_object_set_new(variants, (*v)->name, needs);
        }
        json_object_set_new(ops, opc_ops[op]->name, variants);
    }
    return ops;
}

json_t *opc_run_to_json(const opc_run_info *info)
{
    json_t *command = json_array();
    for (char *const *word = info->command; word && *word; word++)
        json_array_append_new(command, opc_json_text(*word));
    json_t *seed = info->seed <= INT64_MAX ? json_integer((json_int_t)info->seed)
                                           : json_sprintf("%" PRIu64, info->seed);
    json_t *run = json_pack(
        "{si ss so so ss? sb si si ss? so? so? so? sf sf so sI sb sb so so}", "format",
        OPC_RESULTS_FORMAT, "version", PACKAGE_VERSION, "command", command, "seed", seed, "level",
        info->level, "filtered", info->filtered, "shard", (int)opc_max(info->shard, 1), "shards",
        (int)opc_max(info->shards, 1), "selection", info->selection, "build_options",
        opc_json_text(info->build_options), "kernel_dir", opc_json_text(info->kernel_dir), "golden",
        opc_json_text(info->golden), "minutes", info->minutes, "timeout", info->timeout, "host",
        describe_host(), "planned", (json_int_t)info->checks, "complete", false, "driver_missing",
        info->driver_missing, "devices", copy_of_list(info->devices), "broken_drivers",
        copy_of_list(info->broken_drivers));
    json_object_set_new(run, "named_devices", copy_of_list(info->named_devices));
    json_object_set_new(run, "variants", list_variants());
    opc_run_stamp(run, "started");
    return run;
}

void opc_run_stamp(json_t *run, const char *key)
{
    char text[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    json_object_set_new(run, key, json_string(text));
}

static opc_status validate(json_t *run)
{
    int64_t format = opc_int_field(run, "format");
    if (format > OPC_RESULTS_FORMAT)
        return opc_fail("results format %" PRId64 " is newer than format %d, which " PACKAGE_STRING
                        " reads; use a later release",
                        format, OPC_RESULTS_FORMAT);
    json_error_t error;
    if (json_unpack_ex(run, &error, JSON_VALIDATE_ONLY, "{si ss s[] sb si si si sb s[] s[]}",
                       "format", "version", "command", "filtered", "shard", "shards", "planned",
                       "complete", "devices", "broken_drivers"))
        return opc_fail("not the description of a run: %s", error.text);
    int64_t shard = opc_int_field(run, "shard"), shards = opc_int_field(run, "shards");
    if (shard < 1 || shard > shards || shards > INT32_MAX)
        return opc_fail("there is no shard %" PRId64 "/%" PRId64, shard, shards);
    for (int i = 0; i < opc_run_devices(run); i++)
        if (opc_run_find_device(run, opc_run_device_name(run, i)) != i)
            return opc_fail("device '%s' is listed twice", opc_run_device_name(run, i));
    return OPC_OK;
}

opc_status opc_run_read(const char *dir, json_t **run)
{
    opc_path path = opc_path_in(dir, "run.json");
    if (access(path.text, R_OK) != 0)
        return opc_fail("%s is not a results folder: %s: %m", dir, path.text);
    json_error_t error;
    if (!(*run = json_load_file(path.text, 0, &error)))
        return opc_fail("%s:%d: %s", path.text, error.line, error.text);
    if (validate(*run) == OPC_OK)
        return OPC_OK;
    json_decref(*run);
    *run = NULL;
    return opc_fail("%s: %s", path.text, opc_error());
}

opc_status opc_run_check_totals(const json_t *run, const char *dir,
                                const int64_t totals[OPC_OUTCOMES])
{
    for (int i = 0; i < OPC_OUTCOMES && opc_flag(run, "complete"); i++) {
        int64_t stated = opc_int_field(json_object_get(run, "totals"), opc_outcome_names[i]);
        if (totals[i] != stated)
            return opc_fail("%s is incomplete or was changed: results.jsonl has %" PRId64
                            " checks with status %s, and run.json says %" PRId64,
                            dir, totals[i], opc_outcome_names[i], stated);
    }
    return OPC_OK;
}

static opc_status same_field(const json_t *a, const json_t *b, const char *key)
{
    const json_t *values[] = {json_object_get(a, key), json_object_get(b, key)};
    if (values[0] == values[1] || json_equal(values[0], values[1]))
        return OPC_OK;
    char text[2][160] = {"null", "null"};
    for (int i = 0; i < 2; i++)
        if (values[i])
            json_dumpb(values[i], memset(text[i], 0, sizeof text[i]), sizeof text[i] - 1,
                       JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    if (json_is_object(values[0]))
        return opc_fail("the %s differ", key);
    return opc_fail("%s is %s and not %s", key, text[0], text[1]);
}

opc_status opc_runs_match(const json_t *run, const json_t *other)
{
    static const char *const keys[] = {"version", "level", "minutes", "build_options", "filtered"};
    for (int i = 0; i < OPC_COUNT(keys); i++)
        OPC_TRY(same_field(run, other, keys[i]));
    if (json_number_value(json_object_get(run, "minutes")) > 0)
        return OPC_OK; /* a soak draws fresh seeds */
    OPC_TRY(same_field(run, other, "seed"));
    if (same_field(run, other, "selection") != OPC_OK)
        return opc_fail("the selection of cases, variants or builds is another");
    return OPC_OK;
}

opc_status opc_devices_match(const json_t *device, const json_t *other)
{
    static const char *const keys[] = {"type", "platform", "version", "driver_version", "kernels"};
    for (int i = 0; i < OPC_COUNT(keys); i++)
        if (same_field(device, other, keys[i]) != OPC_OK)
            return opc_fail("on '%s', %s", opc_field(device, "name"), opc_error());
    return OPC_OK;
}

opc_status opc_run_continues(const json_t *run, const json_t *earlier)
{
    static const char *const keys[] = {"shard", "shards", "kernel_dir"};
    OPC_TRY(opc_runs_match(run, earlier));
    for (int i = 0; i < OPC_COUNT(keys); i++)
        OPC_TRY(same_field(run, earlier, keys[i]));
    for (int i = 0; i < opc_run_devices(earlier); i++) {
        const char *name = opc_run_device_name(earlier, i);
        int now = opc_run_find_device(run, name);
        if (now < 0)
            return opc_fail("device '%s' is missing", name);
        OPC_TRY(opc_devices_match(opc_run_device(run, now), opc_run_device(earlier, i)));
    }
    for (int i = 0; i < opc_run_devices(run); i++)
        if (opc_run_find_device(earlier, opc_run_device_name(run, i)) < 0)
            return opc_fail("device '%s' is new", opc_run_device_name(run, i));
    return OPC_OK;
}

const char *opc_field(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

opc_number_string opc_seed_of(const json_t *run)
{
    opc_number_string seed;
    if (*opc_field(run, "seed"))
        snprintf(seed.text, sizeof seed.text, "%s", opc_field(run, "seed"));
    else
        snprintf(seed.text, sizeof seed.text, "%" PRId64, opc_int_field(run, "seed"));
    return seed;
}

int opc_run_find_device(const json_t *run, const char *name)
{
    const json_t *devices = json_object_get(run, "devices"), *device;
    size_t i;
    json_array_foreach (devices, i, device)
        if (!strcmp(opc_field(device, "name"), name))
            return (int)i;
    return -1;
}

json_t *opc_long_name(const json_t *device)
{
    const char *name = opc_field(device, "name"), *platform = opc_field(device, "platform");
    const char *bracket = strrchr(name, '[');
    if (!*platform || (bracket && !strncmp(bracket + 1, platform, strlen(platform))))
        return json_string(name);
    return json_sprintf("%s [%s]", name, platform);
}

bool opc_run_has_driver(const json_t *run)
{
    for (int i = 0; i < opc_run_devices(run); i++)
        if (!opc_is_host(opc_run_device(run, i)))
            return true;
    return false;
}

static const char *command_word(const json_t *run, size_t index)
{
    return json_string_value(json_array_get(json_object_get(run, "command"), index));
}

char *opc_run_command_text(const json_t *run)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    for (size_t i = 0; command_word(run, i); i++) {
        fputs(i ? " " : "", out);
        opc_put_word(out, command_word(run, i));
    }
    fclose(out);
    return text;
}

static void put_option(FILE *out, const char *option, const char *value)
{
    if (*value) {
        fprintf(out, " --%s ", option);
        opc_put_word(out, value);
    }
}

/* DIR and OUTPUTS are the first words of `golden compare` that are no option, nor its value. */
static void put_comparison(FILE *out, const json_t *run, const opc_check *check)
{
    fputs(" golden compare ", out);
    const char *word;
    for (size_t i = 3, folders = 0; folders < 2 && (word = command_word(run, i)); i++) {
        if (!strncmp(word, "--", 2)) {
            i += !strchr(word, '=') && strncmp(word, "--tap", strlen(word)) != 0 &&
                 strncmp(word, "--ov", 4) != 0;
            continue;
        }
        opc_put_word(out, word);
        fputc(' ', out);
        folders++;
    }
    opc_put_word(out, check->line);
}

static void put_run(FILE *out, const json_t *run, const opc_check *check)
{
    fputs(" run ", out);
    opc_put_word(out, check->line);
    put_option(out, "golden", opc_field(run, "golden"));
    const json_t *device = opc_run_device(run, opc_run_find_device(run, check->device));
    put_option(out, "icd", opc_field(device, "icd"));
    const char *program = opc_field(device, "command");
    put_option(out, *program ? "program" : "device", *program ? program : check->device);
    if (!opc_is_host(device) && !*program) {
        put_option(out, "variant", check->variant);
        put_option(out, "kernel-line", check->kernel ? check->kernel : "");
        put_option(out, "build", check->build);
        put_option(out, "build-options", opc_field(run, "build_options"));
        put_option(out, "kernel-dir", opc_field(run, "kernel_dir"));
    }
    double timeout = json_number_value(json_object_get(run, "timeout"));
    if (timeout > 0)
        fprintf(out, " --timeout %g", timeout);
}

char *opc_repeat_command(const json_t *run, const opc_check *check)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    opc_put_word(out, command_word(run, 0) ? command_word(run, 0) : PACKAGE_NAME);
    if (command_word(run, 1) && !strcasecmp(command_word(run, 1), "golden"))
        put_comparison(out, run, check);
    else
        put_run(out, run, check);
    fclose(out);
    return text;
}
