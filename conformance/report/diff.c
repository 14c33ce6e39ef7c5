#include "conformance/report/diff.h"

#include <stdlib.h>

#include "conformance/report/baseline.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/pairing.h"
#include "conformance/report/run.h"

typedef enum { REGRESSED, FIXED, OTHER_STATUS, MOVED, CHANGES, UNCHANGED } change;

static const char *const headings[CHANGES] = {
    "Regressions",
    "Fixes",
    "Other changes of status",
    "Still passing, but bits or error moved",
};

typedef struct {
    opc_outcome status;
    char hash[17];
    double max_ulp, budget_used;
} outcome;

typedef struct {
    opc_map index; /* of each old check in `old` */
    outcome *old;
    size_t olds;
    json_t *old_run, *new_run, *old_devices, *partners;
    FILE *list[CHANGES]; /* temporary files */
    int64_t changed[CHANGES], shared, only_new;
    bool compared; /* a check of both runs has run on what the old run was about */
} differ;

static opc_status take_old(void *context, const opc_check *check)
{
    differ *d = context;
    outcome *old = opc_make_room(d->old, d->olds, sizeof *old);
    if (!old)
        return opc_no_memory();
    d->old = old;
    int64_t *index = opc_map_add(&d->index, opc_check_key_on(check, check->device));
    if (!index)
        return opc_no_memory();
    old += *index = (int64_t)d->olds++;
    *old = (outcome){check->status, "", check->max_ulp, check->budget_used};
    memcpy(old->hash, check->hash, sizeof old->hash);
    return OPC_OK;
}

/* A failure that the old run did not have is a regression, even if it never ran that check. */
static change classify(const outcome *old, const opc_check *check)
{
    if (opc_is_failure(check->status) && !(old && opc_is_failure(old->status)))
        return REGRESSED;
    if (!old)
        return UNCHANGED;
    if (old->status != check->status)
        return check->status == OPC_PASS && opc_is_failure(old->status) ? FIXED : OTHER_STATUS;
    bool same = !strcmp(old->hash, check->hash) && old->max_ulp == check->max_ulp &&
                old->budget_used == check->budget_used;
    return check->status == OPC_PASS && !same ? MOVED : UNCHANGED;
}

static void put_change(FILE *out, change kind, const outcome *old, const opc_check *check)
{
    fputs("  ", out);
    opc_put_check_name(out, check);
    if (kind == MOVED)
        fprintf(out, ": %s bits, max_ulp %.0f -> %.0f, budget_used %.3g -> %.3g",
                strcmp(old->hash, check->hash) ? "other" : "same", old->max_ulp, check->max_ulp,
                old->budget_used, check->budget_used);
    else
        fprintf(out, ": %s -> %s", old ? opc_outcome_names[old->status] : "not run",
                opc_outcome_names[check->status]);
    if (check->cause)
        opc_putf(out, OPC_FOR_TERMINAL, " (%s)", check->cause);
    fputs("\n      ", out);
    opc_put(out, OPC_FOR_TERMINAL, check->line);
    fputc('\n', out);
}

static opc_status take_new(void *context, const opc_check *check)
{
    differ *d = context;
    const char *partner = opc_field(d->partners, check->device);
    const int64_t *index = opc_map_find(&d->index, opc_check_key_on(check, partner));
    const outcome *old = index ? &d->old[*index] : NULL;
    ++*(old ? &d->shared : &d->only_new);
    d->compared |= old && check->status != OPC_SKIP &&
                   opc_is_subject(d->old_run, opc_run_find_device(d->old_run, partner));
    change kind = classify(old, check);
    if (kind == UNCHANGED)
        return OPC_OK;
    if (!d->list[kind] && !(d->list[kind] = tmpfile()))
        return opc_fail("cannot make a temporary file: %m");
    d->changed[kind]++;
    put_change(d->list[kind], kind, old, check);
    return OPC_OK;
}

static opc_status put_list(FILE *out, const differ *d, change kind)
{
    FILE *list = d->list[kind];
    if (!list)
        return OPC_OK;
    if (fflush(list) || ferror(list))
        return opc_fail("cannot write a temporary file: %m");
    fprintf(out, "%s (%s)\n", headings[kind], opc_grouped(d->changed[kind]).text);
    rewind(list);
    char buffer[BUFSIZ];
    for (size_t bytes; (bytes = fread(buffer, 1, sizeof buffer, list));)
        fwrite(buffer, 1, bytes, out);
    fputc('\n', out);
    return OPC_OK;
}

/* Returns how many drivers have broken since the old run. */
static int put_drivers(FILE *out, const differ *d)
{
    const char *name;
    json_t *item;
    json_object_foreach (d->partners, name, item) {
        if (strcmp(name, json_string_value(item)) != 0) {
            opc_putf(out, OPC_FOR_TERMINAL, "'%s' is taken to be '%s'.", json_string_value(item),
                     name);
            fputc('\n', out);
        }
    }
    const json_t *broken = json_object_get(d->new_run, "broken_drivers");
    size_t i, before = json_array_size(json_object_get(d->old_run, "broken_drivers"));
    json_array_foreach (broken, i, item) {
        opc_putf(out, OPC_FOR_TERMINAL, "The driver %s is broken: %.200s", opc_field(item, "icd"),
                 opc_field(item, "reason"));
        fputc('\n', out);
    }
    return (int)opc_max((int64_t)json_array_size(broken) - (int64_t)before, 0);
}

static opc_status compare(differ *d, FILE *out, const char *old_dir, const char *new_dir,
                          int *exit_status)
{
    OPC_TRY(opc_run_read(old_dir, &d->old_run));
    OPC_TRY(opc_run_read(new_dir, &d->new_run));
    d->old_devices = opc_device_names(d->old_run);
    d->partners = opc_pair_devices(d->new_run, d->old_devices, true);
    OPC_TRY(opc_folder_read(old_dir, take_old, d));
    OPC_TRY(opc_folder_read(new_dir, take_new, d));
    for (int kind = 0; kind < CHANGES; kind++)
        OPC_TRY(put_list(out, d, (change)kind));

    int64_t regressions = d->changed[REGRESSED] + put_drivers(out, d);
    bool cut_short = !opc_flag(d->new_run, "complete");
    if (cut_short)
        fputs("The new run is incomplete.\n", out);
    if (!d->compared)
        fputs("No check ran on the same device under test in both runs.\n", out);
    fprintf(out, "%s regression%s, %s fixed, %s with another status, %s moved; ",
            opc_grouped(regressions).text, opc_plural(regressions),
            opc_grouped(d->changed[FIXED]).text, opc_grouped(d->changed[OTHER_STATUS]).text,
            opc_grouped(d->changed[MOVED]).text);
    fprintf(out, "%s checks in both runs, %s only in the old, %s only in the new.\n",
            opc_grouped(d->shared).text, opc_grouped(opc_max((int64_t)d->olds - d->shared, 0)).text,
            opc_grouped(d->only_new).text);
    *exit_status = regressions || cut_short ? OPC_EXIT_FAIL
                   : !d->compared           ? OPC_EXIT_UNTESTED
                                            : OPC_EXIT_PASS;
    return OPC_OK;
}

opc_status opc_diff(FILE *out, const char *old_dir, const char *new_dir, int *exit_status)
{
    differ d = {0};
    opc_status status = compare(&d, out, old_dir, new_dir, exit_status);
    for (int kind = 0; kind < CHANGES; kind++)
        if (d.list[kind])
            fclose(d.list[kind]);
    opc_map_release(&d.index);
    free(d.old);
    json_decref(d.old_run);
    json_decref(d.new_run);
    json_decref(d.old_devices);
    json_decref(d.partners);
    return status;
}
