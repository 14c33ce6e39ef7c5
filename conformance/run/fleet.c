#include "conformance/run/fleet.h"

#include <stdio.h>

#include "ref/core/tier.h"

static const opc_device *find_exactly(const opc_fleet *fleet, const char *name)
{
    for (int i = 0; i < fleet->count; i++)
        if (!strcasecmp(fleet->device[i].name, name))
            return &fleet->device[i];
    return NULL;
}

/* A description says in words what its device lacks. */
static unsigned capabilities_in(const json_t *description)
{
    unsigned capabilities = OPC_HAS_EVERYTHING;
    size_t i;
    const json_t *words;
    json_array_foreach (json_object_get(description, "lacks"), i, words)
        for (unsigned bit = 1; bit & OPC_HAS_EVERYTHING; bit <<= 1)
            if (!strcmp(json_string_value(words), opc_lacking(&(opc_limits){0}, bit)))
                capabilities &= ~bit;
    return capabilities;
}

opc_status opc_fleet_add(opc_fleet *fleet, opc_device_kind kind, json_t *description, int index)
{
    if (fleet->count == OPC_MAX_DEVICES) {
        json_decref(description);
        return opc_fail("the devices are past the limit of %d", OPC_MAX_DEVICES);
    }
    fleet->device[fleet->count++] = (opc_device){
        kind,        opc_member(description, "name"), opc_member(description, "library"), index,
        description, capabilities_in(description)};
    return OPC_OK;
}

static void rename_device(opc_device *device, json_t *name)
{
    json_object_set_new(device->description, "name", name);
    device->name = json_string_value(name);
}

static json_t *long_name(const opc_device *device)
{
    return json_sprintf("%s [%s]", device->name, opc_member(device->description, "platform"));
}

/* Devices of one name are told apart by their platforms, and failing that by a number. */
static void make_names_unique(opc_fleet *fleet)
{
    bool shared[OPC_MAX_DEVICES] = {0};
    for (int i = 0; i < fleet->count; i++)
        for (int j = 0; j < fleet->count; j++)
            shared[i] |= !strcasecmp(fleet->device[i].name, fleet->device[j].name) &&
                         !json_equal(json_object_get(fleet->device[i].description, "platform"),
                                     json_object_get(fleet->device[j].description, "platform"));
    for (int i = 0; i < fleet->count; i++)
        if (shared[i])
            rename_device(&fleet->device[i], long_name(&fleet->device[i]));
    for (int i = fleet->count - 1; i > 0; i--) {
        int twin = 1;
        for (int j = 0; j < i; j++)
            twin += !strcasecmp(fleet->device[i].name, fleet->device[j].name);
        if (twin > 1)
            rename_device(&fleet->device[i], json_sprintf("%s #%d", fleet->device[i].name, twin));
    }
}

static opc_status add_host(opc_fleet *fleet, const opc_tier *tier)
{
    char name[32];
    snprintf(name, sizeof name, tier ? "cpu:%s" : "%s", tier ? tier->name : "scalar");
    if (find_exactly(fleet, name))
        return OPC_OK;
    return opc_fleet_add(fleet, OPC_HOST, json_pack("{ssss}", "name", name, "type", "host"), 0);
}

static bool is_host_name(const char *name)
{
    return !strcasecmp(name, "scalar") || !strcasecmp(name, "cpu") || !strncasecmp(name, "cpu:", 4);
}

static bool is_named(const opc_fleet *fleet, int index, const char *name)
{
    const opc_device *device = &fleet->device[index], *exact = find_exactly(fleet, name);
    const char *version = opc_member(device->description, "version");
    int64_t number;
    if (exact)
        return exact == device;
    /* A short number is an index; a longer one, such as 4090, is part of a name. */
    if (strlen(name) < 3 && opc_parse_int(name, &number))
        return number == index;
    json_t *with_platform = long_name(device);
    bool named = strcasestr(json_string_value(with_platform), name) ||
                 (version && strcasestr(version, name));
    json_decref(with_platform);
    return named;
}

static opc_status refuse_name(const opc_fleet *fleet, const char *name)
{
    char buffer[1024];
    opc_text known = opc_text_over(buffer, sizeof buffer);
    for (int i = 0; i < fleet->count; i++)
        opc_text_add(&known, "%s%d (%s)", i ? ", " : "", i, fleet->device[i].name);
    return opc_fail("no device matches '%s'; the OpenCL devices are: %s", name,
                    fleet->count ? buffer : "none");
}

/* Keeps only the OpenCL devices that a name picks. Other drivers' faults no longer matter. */
static opc_status narrow(const opc_fleet_options *options, opc_fleet *fleet)
{
    bool picked[OPC_MAX_DEVICES] = {0};
    for (int n = 0; n < options->name_count; n++) {
        const char *name = options->names[n];
        bool found = is_host_name(name);
        for (int i = 0; i < fleet->count && !is_host_name(name); i++)
            if (is_named(fleet, i, name))
                found = picked[i] = true;
        if (!found)
            return refuse_name(fleet, name);
    }
    int kept = 0;
    for (int i = 0; i < fleet->count; i++)
        if (picked[i])
            fleet->device[kept++] = fleet->device[i];
        else
            json_decref(fleet->device[i].description);
    fleet->count = kept;
    json_array_clear(fleet->broken);
    return OPC_OK;
}

opc_status opc_fleet_find(const opc_fleet_options *options, opc_fleet *fleet)
{
    *fleet = (opc_fleet){.broken = json_array(), .empty = json_array()};
    if (options->setup.program)
        return opc_fleet_add_program(options, fleet);
    bool drivers_named = false;
    for (int n = 0; n < options->name_count; n++)
        drivers_named |= !is_host_name(options->names[n]);
    if (drivers_named || options->icd_count || !options->name_count)
        OPC_TRY(opc_fleet_probe(options, fleet));
    make_names_unique(fleet);
    if (drivers_named)
        OPC_TRY(narrow(options, fleet));

    for (int n = 0; n < options->name_count; n++) {
        const opc_tier *tier;
        if (!is_host_name(options->names[n]))
            continue;
        OPC_TRY(opc_tier_find(options->names[n], &tier));
        OPC_TRY(add_host(fleet, tier));
    }
    /* The tiers have no kernels, so whoever asks about kernels does not want them. */
    bool about_kernels = options->variant || options->kernel || options->build > OPC_GENERIC;
    if (!options->name_count && !options->icd_count && !about_kernels) {
        const opc_tier *tiers[OPC_MAX_TIERS];
        for (int i = 0, count = opc_host_tiers(tiers); i < count; i++)
            OPC_TRY(add_host(fleet, tiers[i]));
    }
    return OPC_OK;
}

void opc_fleet_release(opc_fleet *fleet)
{
    for (int i = 0; i < fleet->count; i++)
        json_decref(fleet->device[i].description);
    json_decref(fleet->broken);
    json_decref(fleet->empty);
    json_decref(fleet->offer);
    *fleet = (opc_fleet){0};
}

int opc_fleet_drivers(const opc_fleet *fleet)
{
    int count = 0;
    while (count < fleet->count && fleet->device[count].kind == OPC_OPENCL)
        count++;
    return count;
}

const char *opc_target_variant(const opc_target *target)
{
    if (target->variant)
        return target->variant->name;
    if (target->device->kind == OPC_PROGRAM)
        return "program";
    return strcmp(target->device->name, "scalar") ? "simd" : "scalar";
}

bool opc_device_runs(const opc_device *device, const opc_variant *variant, const opc_case *c)
{
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(device->description, "variants"), i, name)
        if (!strcmp(json_string_value(name), variant->name))
            return variant->takes(c);
    return false;
}
