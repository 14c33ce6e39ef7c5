/* Lists the drivers, and asks each for its devices in a process of its own. */
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "conformance/devices/program.h"
#include "conformance/run/fleet.h"
#include "conformance/worker/worker.h"
#include "datasets/lines.h"

typedef struct {
    char icd[PATH_MAX], library[PATH_MAX];
    opc_process process;
} driver;

typedef struct {
    int count;
    driver item[OPC_MAX_DEVICES + 1]; /* the first asks libOpenCL itself */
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

static const char *vendors_folder(void)
{
    const char *named = getenv("OPENCL_VENDOR_PATH");
    return named && *named ? named : "/etc/OpenCL/vendors";
}

/* A bare name that is not in the current folder may be that of an installed file. */
static opc_status read_icd_file(driver *d, const char *icd)
{
    char installed[PATH_MAX];
    snprintf(installed, sizeof installed, "%s/%s", vendors_folder(), icd);
    bool elsewhere = !strchr(icd, '/') && access(icd, F_OK) && !access(installed, F_OK);
    return opc_read_lines(elsewhere ? installed : icd, take_library, d);
}

/* `icd` is an .icd file, a library's path, or a name for the dynamic linker to look up. */
static opc_status add_driver(driver_list *list, const char *icd)
{
    if (list->count == OPC_COUNT(list->item))
        return opc_fail("the drivers are past the limit of %d", OPC_MAX_DEVICES);
    driver *d = &list->item[list->count];
    snprintf(d->icd, sizeof d->icd, "%s", icd);
    d->library[0] = '\0';
    if (ends_with(icd, ".icd"))
        OPC_TRY(read_icd_file(d, icd));
    else if (!realpath(icd, d->library))
        snprintf(d->library, sizeof d->library, "%s", icd);
    struct stat info;
    if (!d->library[0] || (!stat(d->library, &info) && S_ISDIR(info.st_mode)))
        return opc_fail("%s names no library: a driver is an .icd file or a shared library", icd);
    for (int i = 1; i < list->count; i++)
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
        place = vendors_folder();
    char pattern[PATH_MAX];
    struct stat info;
    bool folder = !stat(place, &info) && S_ISDIR(info.st_mode);
    snprintf(pattern, sizeof pattern, folder ? "%s/*.icd" : "%s", place);
    glob_t files = {0};
    glob(pattern, folder ? 0 : GLOB_NOCHECK, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (add_driver(list, files.gl_pathv[i]) != OPC_OK)
            note(fleet->broken, files.gl_pathv[i], opc_error());
    globfree(&files);

    const char *more = getenv("OCL_ICD_FILENAMES");
    snprintf(pattern, sizeof pattern, "%s", more ? more : "");
    for (char *rest, *name = strtok_r(pattern, ":", &rest); name; name = strtok_r(NULL, ":", &rest))
        if (add_driver(list, name) != OPC_OK)
            note(fleet->broken, name, opc_error());
}

/* A new worker's first message; or NULL, and the reason, if it crashed or hung. */
static json_t *await_message(opc_process *process, double deadline, const char *if_hung,
                             opc_text *reason)
{
    json_t *answer;
    bool ended = false, late = false;
    while (!(answer = opc_channel_take(&process->channel)) && !ended && !late) {
        late = opc_time_awake() > deadline;
        opc_processes_wait(&process, 1, deadline - opc_time_awake(), &ended);
    }
    if (answer)
        return answer;
    char buffer[32];
    opc_text cause = opc_text_over(buffer, sizeof buffer);
    opc_text_add(reason, "%s", ended ? "" : if_hung);
    opc_process_explain(process, !ended, &cause, reason);
    return NULL;
}

/* NULL if the driver crashed or hung, which the fleet then records. */
static json_t *await_answer(driver *d, double deadline, opc_fleet *fleet)
{
    char buffer[2048];
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&reason, "when asked for its devices, ");
    json_t *answer = await_message(&d->process, deadline, "the driver hung", &reason);
    if (!answer)
        note(fleet->broken, d->icd, buffer);
    return answer;
}

static opc_status take_answer(const driver *d, json_t *answer, bool named, opc_fleet *fleet)
{
    const char *error = opc_member(answer, "error"), *absent = opc_member(answer, "absent");
    json_t *devices = json_object_get(answer, "devices"), *description;
    if (error) {
        note(fleet->broken, d->icd, error);
    } else if (!json_array_size(devices)) {
        const char *why = absent ? absent : "the driver shows no device";
        if (named)
            return opc_fail("--icd %s: %s", d->icd, why);
        note(absent ? fleet->broken : fleet->empty, d->icd, why);
    }
    size_t index;
    json_array_foreach (devices, index, description) {
        if (json_is_false(
                json_object_get(json_object_get(description, "capabilities"), "compiler"))) {
            char why[1024];
            snprintf(why, sizeof why,
                     "%s has no compiler (CL_DEVICE_COMPILER_AVAILABLE), and every check needs one",
                     opc_member(description, "name"));
            note(fleet->empty, d->icd, why);
            continue;
        }
        json_object_set_new(description, "library", opc_json_text(d->library));
        json_object_set(description, "library_file", json_object_get(answer, "file"));
        if (named)
            json_object_set_new(description, "icd", opc_json_text(d->icd));
        OPC_TRY(opc_fleet_add(fleet, OPC_OPENCL, json_incref(description), (int)index));
    }
    return OPC_OK;
}

/* Such a library, as Mali's and Adreno's are, loads no other driver, whatever it is told. */
static opc_status take_own_library(driver_list *list, json_t *answer, bool named, opc_fleet *fleet)
{
    driver *own = &list->item[0];
    const char *file = opc_member(answer, "file");
    if (!file || !realpath(file, own->library))
        return opc_fail("cannot find the file of libOpenCL");
    memcpy(own->icd, own->library, sizeof own->icd);
    for (int i = 1; named && i < list->count; i++)
        if (strcmp(list->item[i].library, own->library) != 0)
            return opc_fail("--icd %s: %s is a driver itself, and loads no other; leave out --icd, "
                            "or put an ICD loader in its place",
                            list->item[i].icd, own->library);
    json_array_clear(fleet->broken);
    return take_answer(own, answer, named, fleet);
}

static opc_status take_answers(driver_list *list, const opc_fleet_options *options,
                               opc_fleet *fleet)
{
    double deadline = opc_time_awake() + opc_start_timeout(&options->setup);
    opc_status status = OPC_OK;
    bool is_own = false;
    for (int i = 0; i < list->count && status == OPC_OK && !is_own; i++) {
        json_t *answer = await_answer(&list->item[i], deadline, fleet);
        is_own = i == 0 && json_array_size(json_object_get(answer, "devices"));
        if (is_own)
            status = take_own_library(list, answer, options->icd_count, fleet);
        else if (answer && i > 0)
            status = take_answer(&list->item[i], answer, options->icd_count, fleet);
        json_decref(answer);
    }
    return status;
}

opc_status opc_fleet_probe(const opc_fleet_options *options, opc_fleet *fleet)
{
    driver_list *list = calloc(1, sizeof *list);
    if (!list)
        return opc_no_memory();
    list->item[list->count++] = (driver){.icd = "libOpenCL", .library = OPC_NO_DRIVER};
    opc_status status = OPC_OK;
    for (int i = 0; i < options->icd_count && status == OPC_OK; i++)
        status = add_driver(list, options->icds[i]);
    if (!options->icd_count)
        add_installed(list, fleet);

    for (int i = 0; i < list->count && status == OPC_OK; i++)
        status = opc_process_start(&list->item[i].process, list->item[i].library, "probe",
                                   &options->setup);
    if (status == OPC_OK)
        status = take_answers(list, options, fleet);
    for (int i = 0; i < list->count; i++)
        opc_process_stop(&list->item[i].process);
    free(list);
    return status;
}

opc_status opc_fleet_add_program(const opc_fleet_options *options, opc_fleet *fleet)
{
    const opc_setup *setup = &options->setup;
    opc_process process;
    OPC_TRY(opc_process_start(&process, NULL, "program", setup));
    char buffer[2048];
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    json_t *answer = await_message(&process, opc_time_awake() + opc_start_timeout(setup),
                                   "it gave no greeting within the time-out", &reason);
    opc_process_stop(&process);
    json_t *description = json_incref(json_object_get(answer, "description"));
    if (!description)
        opc_set_error("--program '%.200s' did not start: %s", setup->program,
                      opc_member(answer, "error") ? opc_member(answer, "error") : buffer);
    json_decref(answer);
    if (!description)
        return OPC_INVALID;
    fleet->offer = opc_program_take_offer(description);
    return opc_fleet_add(fleet, OPC_PROGRAM, description, 0);
}
