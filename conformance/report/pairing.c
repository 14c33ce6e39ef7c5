#include "conformance/report/pairing.h"

#include <ctype.h>

#include "conformance/report/run.h"

typedef bool (*likeness)(const char *earlier, const char *later);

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

static bool part(const char *earlier, const char *later)
{
    return strcasestr(later, earlier);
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

static bool are_alike(likeness alike, const char *earlier, const char *later)
{
    return (alike == equal || (!is_tier(earlier) && !is_tier(later))) && alike(earlier, later);
}

/* The one key of `names` that is like `name`, or NULL. */
static const char *only_match(json_t *names, const char *name, bool name_is_earlier, likeness alike)
{
    const char *key, *match = NULL;
    json_t *unused;
    json_object_foreach (names, key, unused) {
        if (name_is_earlier ? are_alike(alike, name, key) : are_alike(alike, key, name)) {
            if (match)
                return NULL;
            match = key;
        }
    }
    return match;
}

json_t *opc_pair_devices(const json_t *run, json_t *earlier, bool all)
{
    static const likeness steps[] = {equal, equal_but_for_versions, part, any};
    json_t *pairs = json_object(), *free_earlier = json_copy(earlier), *free_later = json_object();
    for (int i = 0; i < opc_run_devices(run); i++)
        json_object_set_new(free_later, opc_run_device_name(run, i), json_null());
    for (int step = 0; step < OPC_COUNT(steps) - !all; step++) {
        for (int i = 0; i < opc_run_devices(run); i++) {
            const char *name = opc_run_device_name(run, i);
            const char *partner = only_match(free_earlier, name, false, steps[step]);
            if (json_object_get(pairs, name) || !partner ||
                !only_match(free_later, partner, true, steps[step]))
                continue;
            json_object_set_new(pairs, name, json_string(partner));
            json_object_del(free_later, name);
            json_object_del(free_earlier, opc_field(pairs, name));
        }
    }
    json_decref(free_earlier);
    json_decref(free_later);
    return pairs;
}
