/* Lists the drivers, and asks each for its devices in a process of its own. */
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance/run/fleet.h"
#include "conformance/worker/worker.h"
#include "datasets/lines.h"

typedef struct {
    char icd[PATH_MAX], library[PATH_MAX];
    opc_process process;
} driver;

typedef struct {
    int count;
    driver item[OPC_MAX_DEVICES];
} driver_list;

static opc_status take_library(void *context, char *line, int64_t number)
{
    driver *d = context;
    (void)number;
    if (d->library[0])
        return opc_fail("an .icd file names one library, and this is a second");
    snprintf(d->library, sizeof d->library, "%s", line);
    return OPC_OK;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcasecmp(text + strlen(text) - strlen(end), end);
}

/* `icd` is an .icd file, a library's path, or a name for the dynamic linker to look up. */
static opc_status add_driver(driver_list *list, const char *icd)
{
    if (list->count == OPC_MAX_DEVICES)
        return opc_fail("the drivers are past the limit of %d", OPC_MAX_DEVICES);
    driver *d = &list->item[list->count];
    snprintf(d->icd, sizeof d->icd, "%s", icd);
    d->library[0] = '\0';
    if (ends_with(icd, ".icd"))
        OPC_TRY(opc_read_lines(icd, take_library, d));
    else if (!realpath(icd, d->library))
        snprintf(d->library, sizeof d->library, "%s", icd);
    struct stat info;
    if (!d->library[0] || (!stat(d->library, &info) && S_ISDIR(info.st_mode)))
        return opc_fail("%s names no library: a driver is an .icd file or a shared library", icd);
    for (int i = 0; i < list->count; i++)
        if (!strcmp(list->item[i].library, d->library))
            return OPC_OK;
    list->count++;
    return OPC_OK;
}

static void note(json_t *list, const char *icd, const char *reason)
{
    json_array_append_new(
        list, json_pack("{soso}", "icd", opc_json_text(icd), "reason", opc_json_text(reason)));
}

/* Where the ICD loaders look. */
static void add_installed(driver_list *list, opc_fleet *fleet)
{
    const char *place = getenv("OCL_ICD_VENDORS");
    if (!place || !*place)
        place = getenv("OPENCL_VENDOR_PATH");
    if (!place || !*place)
        place = "/etc/OpenCL/vendors";
    char pattern[PATH_MAX];
    struct stat info;
    bool folder = !stat(place, &info) && S_ISDIR(info.st_mode);
    snprintf(pattern, sizeof pattern, folder ? "%s/*.icd" : "%s", place);
    glob_t files = {0};
    glob(pattern, folder ? 0 : GLOB_NOCHECK, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (add_driver(list, files.gl_pathv[i]) != OPC_OK)
            note(fleet->empty, files.gl_pathv[i], opc_error());
    globfree(&files);

    const char *more = getenv("OCL_ICD_FILENAMES");
    snprintf(pattern, sizeof pattern, "%s", more ? more : "");
    for (char *rest, *name = strtok_r(pattern, ":", &rest); name; name = strtok_r(NULL, ":", &rest))
        if (add_driver(list, name) != OPC_OK)
            note(fleet->empty, name, opc_error());
}

/* NULL if the driver crashed or hung, which the fleet then records. */
static json_t *await_answer(driver *d, double deadline, opc_fleet *fleet)
{
    opc_process *process = &d->process;
    json_t *answer;
    bool ended = false, late = false;
    while (!(answer = opc_channel_take(&process->channel)) && !ended && !late) {
        late = opc_now() > deadline;
        opc_processes_wait(&process, 1, deadline - opc_now(), &ended);
    }
    if (answer)
        return answer;
    char cause_buffer[32], buffer[2048];
    opc_text cause = opc_text_over(cause_buffer, sizeof cause_buffer);
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&reason, "when asked for its devices, %s", ended ? "" : "the driver hung");
    opc_process_explain(process, !ended, &cause, &reason);
    note(fleet->broken, d->icd, buffer);
    return NULL;
}

static opc_status take_answer(const driver *d, json_t *answer, bool named, opc_fleet *fleet)
{
    const char *error = opc_member(answer, "error"), *absent = opc_member(answer, "absent");
    json_t *devices = json_object_get(answer, "devices"), *description;
    if (error) {
        note(fleet->broken, d->icd, error);
    } else if (!json_array_size(devices)) {
        const char *why = absent ? absent : "the driver shows no device";
        note(fleet->empty, d->icd, why);
        if (named)
            return opc_fail("--icd %s: %s", d->icd, why);
    }
    size_t index;
    json_array_foreach (devices, index, description) {
        json_object_set_new(description, "library", opc_json_text(d->library));
        if (named)
            json_object_set_new(description, "icd", opc_json_text(d->icd));
        OPC_TRY(opc_fleet_add(fleet, OPC_OPENCL, json_incref(description), (int)index));
    }
    return OPC_OK;
}

opc_status opc_fleet_probe(const opc_fleet_options *options, opc_fleet *fleet)
{
    driver_list *list = calloc(1, sizeof *list);
    if (!list)
        return opc_no_memory();
    opc_status status = OPC_OK;
    for (int i = 0; i < options->icd_count && status == OPC_OK; i++)
        status = add_driver(list, options->icds[i]);
    if (!options->icd_count)
        add_installed(list, fleet);

    for (int i = 0; i < list->count && status == OPC_OK; i++)
        status = opc_process_start(&list->item[i].process, list->item[i].library, "probe",
                                   &options->setup);
    double deadline = opc_now() + opc_start_timeout(&options->setup);
    for (int i = 0; i < list->count; i++) {
        json_t *answer = status == OPC_OK ? await_answer(&list->item[i], deadline, fleet) : NULL;
        if (answer)
            status = take_answer(&list->item[i], answer, options->icd_count, fleet);
        json_decref(answer);
        opc_process_stop(&list->item[i].process);
    }
    free(list);
    return status;
}
