/* run.json: what was run, where and on which devices. */
#ifndef OPC_REPORT_RUN_H
#define OPC_REPORT_RUN_H

#include <stdio.h>

#include "conformance/report/escape.h"
#include "conformance/report/recorder.h"

#define OPC_RESULTS_FORMAT 1

json_t *opc_run_to_json(const opc_run_info *info);

/* Refuses a newer format, and a file that lacks what every reader relies on. */
opc_status opc_run_read(const char *dir, json_t **run);

/* Refuses a finished run's folder whose checks, counted by status, are not those that it states. */
opc_status opc_run_check_totals(const json_t *run, const char *dir,
                                const int64_t totals[OPC_OUTCOMES]);

/* Sets a field to the time now. */
void opc_run_stamp(json_t *run, const char *key);

/* Fails, naming the first difference, unless both ran the same cases, built in the same way. */
opc_status opc_runs_match(const json_t *run, const json_t *other);

/* The same for two descriptions of a device: its driver and its kernels. */
opc_status opc_devices_match(const json_t *device, const json_t *other);

/* The same for all that a resumed run must share with its first part. */
opc_status opc_run_continues(const json_t *run, const json_t *earlier);

/* "" if the field is not a string. */
const char *opc_field(const json_t *object, const char *key);

static inline int64_t opc_int_field(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline bool opc_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static inline int opc_run_devices(const json_t *run)
{
    return (int)json_array_size(json_object_get(run, "devices"));
}

static inline json_t *opc_run_device(const json_t *run, int index)
{
    return json_array_get(json_object_get(run, "devices"), (size_t)index);
}

static inline const char *opc_run_device_name(const json_t *run, int index)
{
    return opc_field(opc_run_device(run, index), "name");
}

opc_number_string opc_seed_of(const json_t *run);

/* The device's index, or -1. */
int opc_run_find_device(const json_t *run, const char *name);

static inline bool opc_is_host(const json_t *device)
{
    return !strcmp(opc_field(device, "type"), "host");
}

/* "NAME [PLATFORM]": a run uses it only where two drivers give one name. A new reference. */
json_t *opc_long_name(const json_t *device);

bool opc_run_has_driver(const json_t *run);

/* Whether the run's verdict is about this device: a driver, or the host if there is none. */
static inline bool opc_is_subject(const json_t *run, int index)
{
    return !opc_is_host(opc_run_device(run, index)) || !opc_run_has_driver(run);
}

/* Shell commands, to be freed: the run's own, and one that repeats a check. NULL without memory. */
char *opc_run_command_text(const json_t *run);
char *opc_repeat_command(const json_t *run, const opc_check *check);

#endif
