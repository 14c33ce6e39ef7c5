#include "conformance/report/merge.h"

#include <inttypes.h>
#include <stdlib.h>

#include "conformance/report/folder.h"
#include "conformance/report/map.h"
#include "conformance/report/run.h"

typedef struct {
    char *const *dir;
    int count;
    json_t *runs, *merged;
    json_t *renamed; /* for each folder: an object from old names of devices to new */
    opc_check_visitor visit;
    opc_map seen; /* for each check: the folder that counts, from 1 */
    int current;
    int64_t totals[OPC_OUTCOMES]; /* of the current folder */
    opc_recorder *recorder;
} merger;

static json_t *run_at(const merger *m, int index)
{
    return json_array_get(m->runs, (size_t)index);
}

/* One folder of an unsharded run can be reported however far it got. */
static bool is_whole_run(const merger *m)
{
    return m->count == 1 && opc_int_field(run_at(m, 0), "shards") == 1;
}

static opc_status read_runs(merger *m)
{
    for (int i = 0; i < m->count; i++) {
        json_t *run;
        OPC_TRY(opc_run_read(m->dir[i], &run));
        if (json_array_append_new(m->runs, run))
            return opc_no_memory();
        if (!opc_flag(run, "complete") && !is_whole_run(m))
            return opc_fail("%s (shard %" PRId64 "/%" PRId64 ") is incomplete; finish it with "
                            "--resume",
                            m->dir[i], opc_int_field(run, "shard"), opc_int_field(run, "shards"));
        const json_t *first = run_at(m, 0);
        if (opc_runs_match(run, first) != OPC_OK)
            return opc_fail("%s does not match %s: %s", m->dir[i], m->dir[0], opc_error());
        if (!*opc_field(run, "kernel_dir") != !*opc_field(first, "kernel_dir"))
            return opc_fail("%s does not match %s: only one used --kernel-dir", m->dir[i],
                            m->dir[0]);
    }
    return OPC_OK;
}

/* Folder `a` against the earlier folder `b`, if both ran the device. */
static opc_status check_pair(const merger *m, const char *name, int a, int b)
{
    const json_t *run = run_at(m, a), *other = run_at(m, b);
    int here = opc_run_find_device(run, name), there = opc_run_find_device(other, name);
    if (here < 0 || there < 0)
        return OPC_OK;
    int64_t shard = opc_int_field(run, "shard"), shards = opc_int_field(run, "shards");
    if (opc_devices_match(opc_run_device(run, here), opc_run_device(other, there)) != OPC_OK)
        return opc_fail("%s does not match %s: %s", m->dir[a], m->dir[b], opc_error());
    if (shards != opc_int_field(other, "shards"))
        return opc_fail("%s does not match %s: it is one of %" PRId64 " shards and not of %" PRId64,
                        m->dir[a], m->dir[b], shards, opc_int_field(other, "shards"));
    if (shard == opc_int_field(other, "shard"))
        return opc_fail("shard %" PRId64 "/%" PRId64 " of '%s' is repeated: it is in %s and in %s",
                        shard, shards, name, m->dir[b], m->dir[a]);
    return OPC_OK;
}

static bool has_shard(const merger *m, const char *name, int64_t shard)
{
    for (int i = 0; i < m->count; i++)
        if (opc_int_field(run_at(m, i), "shard") == shard &&
            opc_run_find_device(run_at(m, i), name) >= 0)
            return true;
    return false;
}

static opc_status check_shards(const merger *m, const char *name)
{
    int64_t shards = 0, missing = 0;
    for (int a = 0; a < m->count; a++) {
        for (int b = 0; b < a; b++)
            OPC_TRY(check_pair(m, name, a, b));
        if (opc_run_find_device(run_at(m, a), name) >= 0)
            shards = opc_int_field(run_at(m, a), "shards");
    }
    char buffer[256];
    opc_text list = opc_text_over(buffer, sizeof buffer);
    for (int64_t shard = 1; shard <= shards && missing <= 8; shard++) {
        if (has_shard(m, name, shard))
            continue;
        if (++missing > 8)
            opc_text_add(&list, " and more");
        else
            opc_text_add(&list, "%s%" PRId64 "/%" PRId64, missing > 1 ? ", " : "", shard, shards);
    }
    if (missing)
        return opc_fail("shard%s %s of '%s' %s missing", missing > 1 ? "s" : "", buffer, name,
                        missing > 1 ? "are" : "is");
    return OPC_OK;
}

static bool is_name_shared(const merger *m, const json_t *device)
{
    for (int i = 0; i < m->count; i++) {
        const json_t *run = run_at(m, i);
        const json_t *other =
            opc_run_device(run, opc_run_find_device(run, opc_field(device, "name")));
        if (other && strcmp(opc_field(other, "platform"), opc_field(device, "platform")) != 0)
            return true;
    }
    return false;
}

/* Gives two platforms' devices of one name the names that they would have had in one run. */
static void rename_namesakes(merger *m)
{
    for (int i = 0; i < m->count; i++) {
        json_t *renamed = json_object();
        for (int j = 0; j < opc_run_devices(run_at(m, i)); j++) {
            const json_t *device = opc_run_device(run_at(m, i), j);
            if (is_name_shared(m, device))
                json_object_set_new(renamed, opc_field(device, "name"), opc_long_name(device));
        }
        json_array_append_new(m->renamed, renamed);
    }
    for (int i = 0; i < m->count; i++) {
        for (int j = 0; j < opc_run_devices(run_at(m, i)); j++) {
            json_t *device = opc_run_device(run_at(m, i), j);
            json_t *name =
                json_object_get(json_array_get(m->renamed, (size_t)i), opc_field(device, "name"));
            if (name)
                json_object_set(device, "name", name);
        }
    }
}

static opc_status pass_on_renamed(void *context, const opc_check *stored)
{
    merger *m = context;
    const char *name = opc_field(json_array_get(m->renamed, (size_t)m->current), stored->device);
    opc_check check = *stored;
    check.device = *name ? name : check.device;
    return m->visit(m, &check);
}

static opc_status read_current(merger *m, opc_check_visitor visit)
{
    m->visit = visit;
    return opc_folder_read(m->dir[m->current], pass_on_renamed, m);
}

static json_t *merge_runs(const merger *m)
{
    json_t *merged = json_deep_copy(run_at(m, 0)), *parts = json_array();
    for (int i = 0; i < m->count; i++) {
        const json_t *run = run_at(m, i);
        for (int j = 0; j < opc_run_devices(run); j++)
            if (opc_run_find_device(merged, opc_run_device_name(run, j)) < 0)
                json_array_append(json_object_get(merged, "devices"), opc_run_device(run, j));
        if (i)
            json_array_extend(json_object_get(merged, "broken_drivers"),
                              json_object_get(run, "broken_drivers"));
        if (opc_flag(run, "driver_missing"))
            json_object_set_new(merged, "driver_missing", json_true());
        if (strcmp(opc_field(run, "started"), opc_field(merged, "started")) < 0)
            json_object_set(merged, "started", json_object_get(run, "started"));
        if (strcmp(opc_field(run, "finished"), opc_field(merged, "finished")) > 0)
            json_object_set(merged, "finished", json_object_get(run, "finished"));
        json_array_append_new(parts,
                              json_pack("{sO sO sO sO?}", "shard", json_object_get(run, "shard"),
                                        "shards", json_object_get(run, "shards"), "command",
                                        json_object_get(run, "command"), "host",
                                        json_object_get(run, "host")));
    }
    for (int j = 0; j < opc_run_devices(merged); j++)
        for (int i = 0; i < m->count; i++)
            if (opc_run_find_device(run_at(m, i), opc_run_device_name(merged, j)) < 0) {
                json_object_set_new(opc_run_device(merged, j), "in_some_parts", json_true());
                json_object_del(merged, "named_devices");
            }
    if (m->count > 1)
        json_object_set(merged, "merged", parts);
    json_decref(parts);
    json_object_set_new(merged, "shard", json_integer(1));
    json_object_set_new(merged, "shards", json_integer(1));
    json_object_set_new(merged, "complete", json_false());
    static const char *const conclusions[] = {"totals", "verdict", "weak", "certificate"};
    for (int i = 0; i < OPC_COUNT(conclusions); i++)
        json_object_del(merged, conclusions[i]);
    return merged;
}

/*
 * The runs of several drivers all check the host's tiers. The first folder's check counts, unless
 * a later one failed. A soak may come upon a case twice.
 */
static opc_status survey_check(void *context, const opc_check *check)
{
    merger *m = context;
    int device = opc_run_find_device(run_at(m, m->current), check->device);
    if (device < 0)
        return opc_fail("'%s' is not among the run's devices", check->device);
    m->totals[check->status]++;
    if (json_number_value(json_object_get(m->merged, "minutes")) > 0)
        return OPC_OK;
    int64_t *owner = opc_map_add(&m->seen, opc_check_key_on(check, check->device));
    if (!owner)
        return opc_no_memory();
    if (*owner && opc_is_subject(m->merged, opc_run_find_device(m->merged, check->device)))
        return opc_fail("%s on '%s' is repeated: it is also in %s", check->id, check->device,
                        m->dir[*owner - 1]);
    if (!*owner || opc_is_failure(check->status))
        *owner = m->current + 1;
    return OPC_OK;
}

/* Reads a folder's checks once without writing, to see that they are all there. */
static opc_status survey(merger *m)
{
    const json_t *run = run_at(m, m->current);
    const char *dir = m->dir[m->current];
    memset(m->totals, 0, sizeof m->totals);
    OPC_TRY(read_current(m, survey_check));
    return opc_run_check_totals(run, dir, m->totals);
}

static opc_status record_check(void *context, const opc_check *check)
{
    merger *m = context;
    const int64_t *owner = opc_map_find(&m->seen, opc_check_key_on(check, check->device));
    return owner && *owner != m->current + 1 ? OPC_OK : opc_recorder_add_stored(m->recorder, check);
}

static opc_status merge(merger *m, const opc_recorder_options *options, int *exit_status)
{
    OPC_TRY(read_runs(m));
    for (int i = 0; i < m->count && options->overwrite && options->out; i++)
        if (opc_is_inside(m->dir[i], options->out))
            return opc_fail("--overwrite would delete %s, which is to be read", m->dir[i]);
    rename_namesakes(m);
    if (!(m->merged = merge_runs(m)))
        return opc_no_memory();
    for (int i = 0; i < opc_run_devices(m->merged); i++)
        if (opc_is_subject(m->merged, i))
            OPC_TRY(check_shards(m, opc_run_device_name(m->merged, i)));
    for (m->current = 0; m->current < m->count; m->current++)
        OPC_TRY(survey(m));
    if (m->count > 1)
        json_object_set_new(m->merged, "planned", json_integer((json_int_t)m->seen.count));

    OPC_TRY(opc_recorder_open_json(json_incref(m->merged), options, &m->recorder));
    for (m->current = 0; m->current < m->count; m->current++) {
        OPC_TRY(read_current(m, record_check));
        if (options->out)
            OPC_TRY(opc_copy_failures(m->dir[m->current], options->out));
    }
    *exit_status = opc_recorder_close(m->recorder, opc_flag(run_at(m, 0), "complete"));
    m->recorder = NULL;
    return OPC_OK;
}

opc_status opc_merge(char *const *dirs, int count, const opc_recorder_options *options,
                     int *exit_status)
{
    merger m = {.dir = dirs, .count = count, .runs = json_array(), .renamed = json_array()};
    opc_status status = merge(&m, options, exit_status);
    if (m.recorder)
        opc_recorder_abandon(m.recorder);
    opc_map_release(&m.seen);
    json_decref(m.merged);
    json_decref(m.renamed);
    json_decref(m.runs);
    return status;
}
