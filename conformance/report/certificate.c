#include "conformance/report/certificate.h"

#include "conformance/report/escape.h"
#include "conformance/report/run.h"

#define DIRECT "direct"

typedef struct {
    const opc_tally *tally;
    int device;
    const json_t *lacks; /* in words */
    json_t *variants;    /* for each op, and each of its variants: the same words for its needs */
    opc_text *gap;
} examiner;

static bool holds(const json_t *words, const char *wanted)
{
    size_t i;
    const json_t *word;
    json_array_foreach (words, i, word)
        if (json_is_string(word) && !strcmp(json_string_value(word), wanted))
            return true;
    return false;
}

static const json_t *needs_of(const examiner *e, const char *op, const char *variant)
{
    return json_object_get(json_object_get(e->variants, op), variant);
}

/* NULL, and a build of -1, stand for all. */
typedef struct {
    const char *op, *variant, *need;
    int build;
} subset;

/* The reason is borrowed. */
static opc_score score_of(const examiner *e, subset s)
{
    opc_score sum = {0};
    for (int i = 0; i < e->tally->evidence.sites; i++) {
        const opc_site *site = &e->tally->evidence.site[i];
        if (site->device != e->device || (s.op && strcmp(s.op, site->op->name) != 0) ||
            (s.variant && strcmp(s.variant, site->variant) != 0) ||
            (s.need && !holds(needs_of(e, site->op->name, site->variant), s.need)))
            continue;
        for (int build = 0; build < OPC_BUILDS; build++) {
            const opc_score *score = &e->tally->cell[i].score[build];
            if (s.build >= 0 && s.build != build)
                continue;
            sum.passed += score->passed;
            sum.failed += score->failed;
            sum.skipped += score->skipped;
            sum.reason = sum.reason ? sum.reason : score->reason;
        }
    }
    return sum;
}

/* Takes over `row`, which names what was tested. `lacked` is NULL, or what the device lacks. */
static void add_row(const examiner *e, json_t *rows, json_t *row, opc_score score,
                    const char *lacked)
{
    const json_t *run = e->tally->run;
    bool ran = score.passed || score.failed || score.skipped;
    if (!ran && (opc_flag(run, "filtered") || !*opc_field(run, "level"))) {
        json_decref(row);
        return;
    }
    const char *status = score.failed              ? "failed"
                         : score.passed            ? "passed"
                         : score.skipped || lacked ? "skipped"
                                                   : "not run";
    json_object_update_new(
        row, json_pack("{ss sI sI sI}", "status", status, "passed", (json_int_t)score.passed,
                       "failed", (json_int_t)score.failed, "skipped", (json_int_t)score.skipped));
    if (score.reason || (lacked && !ran))
        json_object_set_new(row, "reason",
                            score.reason ? opc_json_text(score.reason)
                                         : json_sprintf("the device lacks %s", lacked));
    json_array_append_new(rows, row);
}

/* The first of a variant's needs that the device lacks, or NULL. */
static const char *first_lacked(const json_t *needs, const json_t *lacks)
{
    size_t i;
    const json_t *need;
    json_array_foreach (needs, i, need)
        if (json_is_string(need) && holds(lacks, json_string_value(need)))
            return json_string_value(need);
    return NULL;
}

static void add_variant(const examiner *e, json_t *rows, const char *op, const char *variant)
{
    const char *lacked = first_lacked(needs_of(e, op, variant), e->lacks);
    opc_score score = score_of(e, (subset){op, variant, .build = -1});
    add_row(e, rows, json_pack("{ss so}", "op", op, "variant", opc_json_text(variant)), score,
            lacked);

    bool direct = !strcmp(variant, DIRECT), ran = score.passed || score.failed || score.skipped;
    const char *lapse = !ran && (direct || !lacked) ? "never ran"
                        : direct && score.passed <= score.skipped
                            ? "skipped half of its checks or more"
                            : NULL;
    if (lapse && !e->gap->length)
        opc_text_add(e->gap, "%s's %s kernel %s on %s", op, variant, lapse,
                     opc_run_device_name(e->tally->run, e->device));
}

static json_t *op_rows(const examiner *e)
{
    json_t *rows = json_array(), *unused;
    for (int op = 0; op < OPC_OPS; op++) {
        const char *name = opc_ops[op]->name, *variant;
        json_object_foreach (json_object_get(e->variants, name), variant, unused)
            add_variant(e, rows, name, variant);
        for (int i = 0; i < e->tally->evidence.sites; i++) {
            const opc_site *site = &e->tally->evidence.site[i];
            if (site->device == e->device && site->op == opc_ops[op] &&
                !needs_of(e, name, site->variant))
                add_variant(e, rows, name, site->variant);
        }
    }
    return rows;
}

/* A capability is tested by the variants that need it. */
static json_t *feature_rows(const examiner *e)
{
    json_t *rows = json_array();
    for (int build = 0; build < OPC_BUILDS; build++)
        add_row(e, rows,
                json_pack("{so}", "feature", json_sprintf("the %s build", opc_build_names[build])),
                score_of(e, (subset){.build = build}), NULL);
    for (unsigned bit = 1; bit & OPC_HAS_EVERYTHING; bit <<= 1) {
        const char *feature = opc_lacking(&(opc_limits){0}, bit);
        add_row(e, rows, json_pack("{ss}", "feature", feature),
                score_of(e, (subset){.need = feature, .build = -1}),
                holds(e->lacks, feature) ? feature : NULL);
    }
    return rows;
}

/* Release 1.0 did not list its variants. */
static json_t *variants_of(const json_t *run)
{
    json_t *variants = json_incref(json_object_get(run, "variants"));
    if (variants)
        return variants;
    variants = json_object();
    for (int op = 0; op < OPC_RELEASED_OPS; op++)
        json_object_set_new(variants, opc_ops[op]->name, json_pack("{s[]}", DIRECT));
    return variants;
}

json_t *opc_certificate_devices(const opc_tally *tally, opc_text *gap)
{
    static const char *const copied[] = {"name",         "platform",     "driver_version",
                                         "version",      "library_file", "driver_key",
                                         "binary_cache", "environment"};
    json_t *devices = json_array();
    examiner e = {tally, .variants = variants_of(tally->run), .gap = gap};
    for (; e.device < opc_run_devices(tally->run); e.device++) {
        const json_t *device = opc_run_device(tally->run, e.device);
        if (opc_is_host(device))
            continue;
        e.lacks = json_object_get(device, "lacks");
        json_t *entry = json_object();
        for (int i = 0; i < OPC_COUNT(copied); i++)
            if (json_object_get(device, copied[i]))
                json_object_set(entry, copied[i], json_object_get(device, copied[i]));
        json_object_set_new(entry, "ops", op_rows(&e));
        json_object_set_new(entry, "features", feature_rows(&e));
        json_array_append_new(devices, entry);
    }
    json_decref(e.variants);
    if (tally->own_skip && !gap->length)
        opc_text_add(gap, "a check was skipped through no lack of the device's: %s",
                     tally->own_skip);
    return devices;
}

/* From each thing that the device lacks to an object, whose keys are the variants that need it. */
static json_t *find_unoffered(const opc_tally *tally, int device)
{
    const json_t *lacks = json_object_get(opc_run_device(tally->run, device), "lacks");
    json_t *found = json_object(), *needs;
    for (int op = 0; op < OPC_OPS; op++) {
        const char *variant;
        if (!opc_tally_counts(tally, device, opc_ops[op], NULL).checks)
            continue;
        json_t *variants =
            json_object_get(json_object_get(tally->run, "variants"), opc_ops[op]->name);
        json_object_foreach (variants, variant, needs) {
            const char *lacked = first_lacked(needs, lacks);
            if (lacked && !json_object_get(found, lacked))
                json_object_set_new(found, lacked, json_object());
            if (lacked)
                json_object_set_new(json_object_get(found, lacked), variant, json_true());
        }
    }
    return found;
}

void opc_put_unoffered(FILE *out, const opc_tally *tally)
{
    for (int device = 0; device < opc_run_devices(tally->run); device++) {
        json_t *found = find_unoffered(tally, device), *variants, *unused;
        if (json_object_size(found)) {
            fputs("\nNot run on ", out);
            opc_put(out, OPC_FOR_TERMINAL, opc_run_device_name(tally->run, device));
            fputc('\n', out);
        }
        const char *lacked, *variant;
        json_object_foreach (found, lacked, variants) {
            int count = 0;
            json_object_foreach (variants, variant, unused)
                opc_putf(out, OPC_FOR_TERMINAL, "%s%s", count++ ? ", " : "  ", variant);
            opc_putf(out, OPC_FOR_TERMINAL, ": the device lacks %s", lacked);
            fputc('\n', out);
        }
        json_decref(found);
    }
}
