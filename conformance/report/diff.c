#include "conformance/report/diff.h"

#include <stdlib.h>

#include "conformance/cases/selection.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/map.h"
#include "conformance/report/names.h"
#include "conformance/report/pairing.h"
#include "conformance/report/run.h"
#include "conformance/report/severity.h"

typedef enum { REGRESSED, FIXED, OTHER_STATUS, MOVED_FAILURE, MOVED, CHANGES, UNCHANGED } change;

static const char *const headings[CHANGES] = {
    "Regressions",
    "Fixes",
    "Other changes of status",
    "Still failing, but bits or error moved",
    "Still passing, but bits or error moved",
};

typedef struct {
    uint64_t bits; /* a hash of the output's hash */
    double max_ulp, budget_used;
    opc_severity severity;
    uint8_t status;
} outcome;

typedef struct {
    opc_map index; /* of each old check in `old` */
    outcome *old;
    size_t olds;
    json_t *old_run, *new_run, *old_devices, *partners;
    FILE *list[CHANGES]; /* temporary files */
    int64_t changed[CHANGES], shared, only_new;
    int64_t totals[OPC_OUTCOMES]; /* of the folder that is being read */
    bool compared;                /* a check of both runs has run on what the old run was about */
} differ;

static uint64_t bits_of(const opc_check *check)
{
    return opc_check_key(check->hash, NULL, NULL, NULL);
}

static opc_status take_old(void *context, const opc_check *check)
{
    differ *d = context;
    d->totals[check->status]++;
    outcome *old = opc_make_room(d->old, d->olds, sizeof *old);
    if (!old)
        return opc_no_memory();
    d->old = old;
    int64_t *index = opc_map_add(&d->index, opc_check_key_on(check, check->device));
    if (!index)
        return opc_no_memory();
    old += *index = (int64_t)d->olds++;
    *old = (outcome){bits_of(check), check->max_ulp, check->budget_used, opc_severity_of(check),
                     (uint8_t)check->status};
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
    if (opc_worsening(old->severity, check))
        return REGRESSED;
    bool same = old->bits == bits_of(check) && old->max_ulp == check->max_ulp &&
                old->budget_used == check->budget_used;
    return same ? UNCHANGED : opc_is_failure(check->status) ? MOVED_FAILURE : MOVED;
}

static void put_change(FILE *out, const outcome *old, const opc_check *check)
{
    fputs("  ", out);
    opc_put_check_name(out, check);
    if (old && old->status == check->status) {
        const char *worse = opc_worsening(old->severity, check);
        fprintf(out, ": %s%s%s bits, max_ulp %.0f -> %.0f, budget_used %.3g -> %.3g",
                worse ? worse : "", worse ? "; " : "",
                old->bits == bits_of(check) ? "same" : "other", old->max_ulp, check->max_ulp,
                old->budget_used, check->budget_used);
    } else {
        fprintf(out, ": %s -> %s", old ? opc_outcome_names[old->status] : "not run",
                opc_outcome_names[check->status]);
    }
    if (check->cause)
        opc_putf(out, OPC_FOR_TERMINAL, " (%s)", check->cause);
    fputs("\n      ", out);
    opc_put(out, OPC_FOR_TERMINAL, check->line);
    fputc('\n', out);
}

static opc_status take_new(void *context, const opc_check *check)
{
    differ *d = context;
    d->totals[check->status]++;
    const char *partner = opc_field(d->partners, check->device);
    const int64_t *index = opc_map_find(&d->index, opc_check_key_on(check, partner));
    const outcome *old = index ? &d->old[*index] : NULL;
    ++*(old ? &d->shared : &d->only_new);
    d->compared |= old && check->status != OPC_SKIP &&
                   opc_is_subject(d->old_run, opc_run_find_device(d->old_run, partner));
    change kind = classify(old, check);
    if (kind == UNCHANGED)
        return OPC_OK;
    if (!d->list[kind])
        OPC_TRY(opc_temporary_file(&d->list[kind]));
    d->changed[kind]++;
    put_change(d->list[kind], old, check);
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

static bool was_broken(const differ *d, const char *icd)
{
    size_t i;
    const json_t *driver;
    json_array_foreach (json_object_get(d->old_run, "broken_drivers"), i, driver)
        if (!strcmp(opc_field(driver, "icd"), icd))
            return true;
    return false;
}

/* Returns how many drivers have broken, and devices vanished, since the old run. */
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
    size_t i;
    int lost = 0;
    json_array_foreach (json_object_get(d->new_run, "broken_drivers"), i, item) {
        opc_putf(out, OPC_FOR_TERMINAL, "The driver %s is broken: %.200s", opc_field(item, "icd"),
                 opc_field(item, "reason"));
        fputc('\n', out);
        lost += !was_broken(d, opc_field(item, "icd"));
    }
    json_t *vanished = opc_vanished_devices(d->new_run, d->old_run, d->old_devices, d->partners);
    json_array_foreach (vanished, i, item) {
        opc_putf(out, OPC_FOR_TERMINAL, "The device '%s' has vanished.", json_string_value(item));
        fputc('\n', out);
        lost++;
    }
    json_decref(vanished);
    return lost;
}

static opc_status read_whole(differ *d, const json_t *run, const char *dir, opc_check_visitor visit)
{
    memset(d->totals, 0, sizeof d->totals);
    OPC_TRY(opc_folder_read(dir, visit, d));
    return opc_run_check_totals(run, dir, d->totals);
}

static opc_status compare(differ *d, FILE *out, const char *old_dir, const char *new_dir,
                          int *exit_status)
{
    OPC_TRY(opc_run_read(old_dir, &d->old_run));
    OPC_TRY(opc_run_read(new_dir, &d->new_run));
    d->old_devices = opc_device_names(d->old_run);
    d->partners = opc_pair_devices(d->new_run, d->old_devices, OPC_PAIR_ANY);
    OPC_TRY(read_whole(d, d->old_run, old_dir, take_old));
    OPC_TRY(read_whole(d, d->new_run, new_dir, take_new));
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
            opc_grouped(d->changed[MOVED] + d->changed[MOVED_FAILURE]).text);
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
