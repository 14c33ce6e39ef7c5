#include "tools/cli/command.h"

enum { JSON = 0x100, ICD };

typedef struct {
    opc_fleet_options fleet;
    bool json;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *a = state->input;
    if (key == JSON)
        a->json = true;
    else if (key == ICD && a->fleet.icd_count < OPC_MAX_DEVICES)
        a->fleet.icds[a->fleet.icd_count++] = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void print_device(const opc_device *device, int index)
{
    const json_t *d = device->description, *variant;
    if (device->kind != OPC_OPENCL) {
        printf("-  %s\n", device->name);
        return;
    }
    opc_print_line(stdout, "%d  %s\n     %s, driver %s\n     %s", index, device->name,
                   opc_member(d, "platform"), opc_member(d, "driver_version"),
                   opc_member(d, "version"));
    size_t i;
    json_array_foreach (json_object_get(d, "variants"), i, variant)
        printf(i ? ", %s" : "     variants: %s", json_string_value(variant));
    putchar('\n');
}

static void print_json(const opc_fleet *fleet)
{
    json_t *all = json_array();
    for (int i = 0; i < fleet->count; i++) {
        json_t *description = fleet->device[i].description;
        if (fleet->device[i].kind == OPC_OPENCL)
            json_object_set_new(description, "index", json_integer(i));
        json_array_append(all, description);
    }
    json_dumpf(all, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(all);
}

int opc_devices_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"json", JSON, NULL, 0, "An array of objects, with capabilities, as in run.json", 0},
        {"icd", ICD, "FILE", 0, "Only this driver: an .icd file or a shared library", 0},
        {0},
    };
    static const struct argp parser = {options, parse, NULL,
                                       .doc = "List the OpenCL devices, with the index that "
                                              "--device takes, and the host's SIMD tiers.\v"
                                              "Examples:\n"
                                              "  opcert devices\n"
                                              "  opcert devices --json --icd build/libdriver.so"};
    arguments a = {.fleet.build = -1};
    argp_parse(&parser, argc, argv, 0, NULL, &a);

    opc_fleet fleet;
    if (opc_fleet_find(&a.fleet, &fleet) != OPC_OK) {
        opc_fleet_release(&fleet);
        return opc_refuse();
    }
    if (a.json)
        print_json(&fleet);
    for (int i = 0; i < fleet.count && !a.json; i++)
        print_device(&fleet.device[i], i);
    int status = opc_report_absent_drivers(&fleet);
    opc_fleet_release(&fleet);
    return status;
}
