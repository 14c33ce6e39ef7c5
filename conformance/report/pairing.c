#include "conformance/report/pairing.h"

#include <ctype.h>

#include "conformance/report/condition.h"
#include "conformance/report/run.h"

typedef struct {
    bool (*alike)(const char *earlier, const char *later);
    bool long_names;
} step;

static bool equal(const char *earlier, const char *later)
{
    return !strcasecmp(earlier, later);
}

/* Steps over a version such as 15.0.6 or 23.1.0-devel, if one starts here. */
static const char *past_version(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    bool version = digits && name[digits] == '.' && isdigit((unsigned char)name[digits + 1]);
    return version ? name + strcspn(name, " ,)]") : name;
}

static bool equal_but_for_versions(const char *earlier, const char *later)
{
    for (;; earlier++, later++) {
        earlier = past_version(earlier);
        later = past_version(later);
        if (tolower((unsigned char)*earlier) != tolower((unsigned char)*later))
            return false;
        if (!*earlier)
            return true;
    }
}

/* A driver for processors names its device after one, whoever made the driver. */
static bool part(const char *earlier, const char *later)
{
    const char *found = strcasestr(later, earlier);
    char *word = strndupa(earlier, strcspn(earlier, "("));
    return found == later || (found && !opc_is_among("amd,apple,arm,intel,nvidia,qualcomm", word));
}

/* As "pthread-haswell-..." and "pthread-znver3-..." are. */
static bool of_one_family(const char *earlier, const char *later)
{
    size_t length = strcspn(earlier, " -(");
    return length && earlier[length] && !strncasecmp(earlier, later, length + 1);
}

static bool any(const char *earlier, const char *later)
{
    return *earlier && *later;
}

/* A host's tier is itself or nothing. Lists and bare results give no device types, only names. */
static bool is_tier(const char *name)
{
    return !strcasecmp(name, "scalar") || !strncasecmp(name, "cpu:", 4);
}

/* The one name of `others` that is like `name` of `own`, or NULL. */
static const char *only_match(json_t *own, const char *name, json_t *others, bool own_is_earlier,
                              step by)
{
    const char *key, *match = NULL, *mine = by.long_names ? opc_field(own, name) : name;
    json_t *unused;
    json_object_foreach (others, key, unused) {
        const char *theirs = by.long_names ? opc_field(others, key) : key;
        if ((by.alike != equal && (is_tier(name) || is_tier(key))) ||
            !(own_is_earlier ? by.alike(mine, theirs) : by.alike(theirs, mine)))
            continue;
        if (match)
            return NULL;
        match = key;
    }
    return match;
}

json_t *opc_device_names(const json_t *run)
{
    json_t *names = json_object();
    for (int i = 0; i < opc_run_devices(run); i++)
        json_object_set_new(names, opc_run_device_name(run, i),
                            opc_long_name(opc_run_device(run, i)));
    return names;
}

json_t *opc_pair_devices(const json_t *run, json_t *earlier, opc_pairing pairing)
{
    static const step steps[] = {
        {equal, false}, {equal_but_for_versions, false}, {equal_but_for_versions, true},
        {part, false},  {of_one_family, false},          {any, false}};
    json_t *pairs = json_object(), *before = json_copy(earlier), *after = opc_device_names(run);
    for (int s = 0; s < OPC_COUNT(steps) - (int)(OPC_PAIR_ANY - pairing); s++) {
        for (int i = 0; i < opc_run_devices(run); i++) {
            const char *name = opc_run_device_name(run, i);
            const char *partner = json_object_get(after, name)
                                      ? only_match(after, name, before, false, steps[s])
                                      : NULL;
            if (!partner || !only_match(before, partner, after, true, steps[s]))
                continue;
            /* "Intel(R) OpenCL 2024" names a version of a driver, and no device. */
            const char *platform = opc_field(opc_run_device(run, i), "platform");
            if (steps[s].alike == of_one_family && *platform &&
                strcasestr(partner, platform) == partner)
                continue;
            json_object_set_new(pairs, name, json_string(partner));
            json_object_del(after, name);
            json_object_del(before, opc_field(pairs, name));
        }
    }
    json_decref(before);
    json_decref(after);
    return pairs;
}

static bool is_partner(json_t *partners, const char *name)
{
    const char *unused;
    json_t *partner;
    json_object_foreach (partners, unused, partner)
        if (!strcmp(json_string_value(partner), name))
            return true;
    return false;
}

json_t *opc_vanished_devices(const json_t *run, const json_t *earlier_run, json_t *earlier,
                             json_t *partners)
{
    json_t *vanished = json_array(), *unused;
    const json_t *named = json_object_get(run, "named_devices");
    if (json_array_size(named) && !json_equal(named, json_object_get(earlier_run, "named_devices")))
        return vanished;
    const char *name;
    json_object_foreach (earlier, name, unused) {
        const json_t *device = opc_run_device(earlier_run, opc_run_find_device(earlier_run, name));
        /* One part of a farm has only its own devices. */
        bool elsewhere = opc_flag(device, "in_some_parts") && !json_object_get(run, "merged");
        if (!is_tier(name) && !elsewhere && !is_partner(partners, name))
            json_array_append_new(vanished, json_string(name));
    }
    return vanished;
}
