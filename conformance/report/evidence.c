#include "conformance/report/evidence.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

#include "conformance/cases/level.h"
#include "conformance/report/escape.h"
#include "conformance/report/map.h"

/* In each site. */
#define MOST_PASSES 2048
#define MOST_FAILURES 1024
#define MOST_SYMPTOMS 256

int opc_evidence_site(opc_evidence *evidence, int device, const opc_op *op, const char *variant)
{
    for (int i = 0; i < evidence->sites; i++) {
        const opc_site *site = &evidence->site[i];
        if (site->device == device && site->op == op && !strcmp(site->variant, variant))
            return i;
    }
    opc_site *sites = opc_make_room(evidence->site, (size_t)evidence->sites, sizeof *sites);
    if (!sites)
        return -1;
    evidence->site = sites;
    sites[evidence->sites] = (opc_site){.device = device, .op = op, .variant = strdup(variant)};
    return sites[evidence->sites].variant ? evidence->sites++ : -1;
}

/* Numbers names as they first come. Those past the limit all get the limit. */
static int number_of(json_t **numbers, const char *name, int limit)
{
    if (!*numbers)
        *numbers = json_object();
    const json_t *known = json_object_get(*numbers, name);
    int number = (int)(known ? (size_t)json_integer_value(known) : json_object_size(*numbers));
    if (!known && number < limit)
        json_object_set_new_nocheck(*numbers, name, json_integer(number));
    return number;
}

typedef struct {
    opc_evidence *evidence;
    opc_features set;
} describer;

OPC_PRINTF(3, 4) static void note(describer *d, opc_feature_kind kind, const char *format, ...)
{
    char name[sizeof d->evidence->feature_name[0]];
    va_list args;
    va_start(args, format);
    vsnprintf(name, sizeof name, format, args);
    va_end(args);
    int feature = number_of(&d->evidence->numbers, name, OPC_FEATURES);
    if (feature == OPC_FEATURES || opc_has_feature(&d->set, feature))
        return;
    memcpy(d->evidence->feature_name[feature], name, strlen(name) + 1);
    d->evidence->feature_kind[feature] = kind;
    opc_toggle_feature(&d->set, feature);
}

/* The functions that a post-op's formula calls. sin and cos share their argument reduction. */
static void note_built_ins(describer *d, const char *formula)
{
    while (formula && *formula) {
        int length = (int)strspn(formula, "abcdefghijklmnopqrstuvwxyz0123456789");
        if (!strncmp(formula, "sin(", 4) || !strncmp(formula, "cos(", 4))
            note(d, OPC_FEATURE_FUNCTION, "the function sin or cos");
        else if (length && formula[length] == '(')
            note(d, OPC_FEATURE_FUNCTION, "the function %.*s", length, formula);
        formula += length ? length : 1;
    }
}

static void note_keys(describer *d, const opc_case *c)
{
    const opc_key *keys[OPC_MAX_KEYS];
    for (int i = 0, count = opc_keys_of(c->op, keys); i < count; i++) {
        const opc_key *key = keys[i];
        char buffer[64];
        opc_text text = opc_text_over(buffer, sizeof buffer);
        if (key->kind == OPC_KEY_CHOICE) {
            opc_text_add_key(&text, key, opc_key_field(c, key));
            note(d, OPC_FEATURE_KEY, "%s=%s", key->name, buffer);
        } else if (key->kind != OPC_KEY_SEED && (key->fallback || key->follows)) {
            opc_text_add(&text, " %s=", key->name);
            if (strstr(c->line, buffer))
                note(d, OPC_FEATURE_KEY, "%s= given", key->name);
        }
    }
    for (int i = 0; i < c->post.count; i++) {
        const opc_post_info *post = &opc_posts[c->post.step[i].kind];
        note(d, OPC_FEATURE_POST, "post-op %s", post->name);
        note_built_ins(d, post->formula);
        note_built_ins(d, post->textbook);
    }
    note(d, OPC_FEATURE_KEY, "%s source or output", opc_types[c->type].name);
    note(d, OPC_FEATURE_KEY, "%s source or output", opc_types[c->dst_type].name);
    note(d, OPC_FEATURE_KEY, "%s sources", opc_is_integer(c->type) ? "integer" : "float");
    note(d, OPC_FEATURE_KEY, "%s output", opc_is_integer(c->dst_type) ? "integer" : "float");
    note(d, OPC_FEATURE_KEY, "rank %d", c->dst.shape.rank);
}

static opc_features features_of(opc_evidence *evidence, const opc_case *c, const opc_check *check)
{
    describer d = {.evidence = evidence};
    note(&d, OPC_FEATURE_SITE, "op %s", c->op->name);
    note(&d, OPC_FEATURE_SITE, "variant %s", check->variant);
    note(&d, OPC_FEATURE_KEY, "the %s build", check->build);
    if (strcmp(check->build, "generic") != 0)
        note(&d, OPC_FEATURE_KEY, "shapes as constants");
    if (check->sub_groups)
        note(&d, OPC_FEATURE_KEY, "sub-groups through %s", check->sub_groups);
    note_keys(&d, c);
    for (int64_t terms = 16; terms <= opc_min(c->terms, 1 << 24); terms *= 2)
        note(&d, OPC_FEATURE_TERMS, "sums of %s terms or more", opc_grouped(terms).text);
    for (int64_t size = 256; size <= opc_elements(&c->dst.shape); size *= 16)
        note(&d, OPC_FEATURE_SIZE, "%s outputs or more", opc_grouped(size).text);
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    for (int i = 0, count = opc_edge_classes(c->op, classes); i < count; i++)
        if (classes[i]->holds(c))
            note(&d, OPC_FEATURE_CLASS, "edge class %s", classes[i]->name);
    return d.set;
}

/* The sample goes by a hash of the name, so the order in which checks end does not change it. */
static bool is_sampled(const opc_site *site, uint64_t key)
{
    return (key & ((UINT64_C(1) << site->thinning) - 1)) == 0;
}

static opc_status add_pass(opc_evidence *evidence, opc_site *site, const opc_case *c,
                           const opc_check *check)
{
    uint64_t key = opc_check_key_on(check, NULL);
    if (is_sampled(site, key) && site->passes == MOST_PASSES && site->thinning < 63) {
        site->thinning++;
        site->passes = 0;
        for (int i = 0; i < MOST_PASSES; i++)
            if (is_sampled(site, site->passed[i].key))
                site->passed[site->passes++] = site->passed[i];
    }
    if (!is_sampled(site, key) || site->passes == MOST_PASSES)
        return OPC_OK;
    opc_passed *passed = opc_make_room(site->passed, (size_t)site->passes, sizeof *passed);
    if (!passed)
        return opc_no_memory();
    site->passed = passed;
    passed[site->passes++] = (opc_passed){features_of(evidence, c, check), key};
    return OPC_OK;
}

const char *opc_symptom(const opc_check *check)
{
    const char *cause = check->cause ? check->cause : opc_outcome_names[check->status];
    if (!strcmp(cause, opc_fault_name(OPC_NEVER_WRITTEN)) ||
        !strcmp(cause, opc_fault_name(OPC_WRONG_VALUE)) ||
        !strcmp(cause, opc_fault_name(OPC_ERROR_TOO_LARGE)))
        return "wrong output";
    return cause;
}

/* The line of a crash's reason that reports a failed assertion, or NULL. */
static const char *assertion_of(const opc_check *check)
{
    const char *word =
        check->status == OPC_CRASH && check->reason ? strcasestr(check->reason, "assertion") : NULL;
    while (word && word > check->reason && word[-1] != '\n')
        word--;
    return word;
}

/* Digits are left out, since an assertion's line may hold a process's number. */
static int number_symptom(opc_evidence *evidence, const opc_check *check)
{
    char key[512];
    size_t length = (size_t)snprintf(key, sizeof key, "%.64s ", opc_symptom(check));
    for (const char *at = assertion_of(check); at && *at && *at != '\n'; at++)
        if (!isdigit((unsigned char)*at) && length < sizeof key - 1)
            key[length++] = *at;
    key[length] = '\0';
    return number_of(&evidence->symptoms, key, MOST_SYMPTOMS);
}

static opc_failed *most_like(const opc_site *site, const opc_failed *row)
{
    opc_failed *best = NULL;
    int least = INT_MAX;
    for (int i = 0; i < site->failures && least; i++) {
        opc_failed *other = &site->failed[i];
        int distance = 0;
        for (int w = 0; w < OPC_COUNT(row->features.word); w++)
            for (uint64_t d = row->features.word[w] ^ other->features.word[w]; d; d &= d - 1)
                distance++;
        if (other->symptom == row->symptom && distance < least) {
            least = distance;
            best = other;
        }
    }
    return best;
}

/* The check alone decides it, so that a merge finds the folders that its shards wrote. */
static void name_failure(opc_failed *row, const opc_site *site, const opc_check *check)
{
    snprintf(row->name, sizeof row->name, "%.32s-%.24s-%06" PRIx64, check->id, check->variant,
             (opc_check_key_on(check, NULL) ^ site->device_key) >> 40);
    for (char *at = row->name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
}

static opc_status add_failure(opc_evidence *evidence, opc_site *site, const opc_case *c,
                              const opc_check *check, bool known)
{
    opc_failed row = {
        .features = features_of(evidence, c, check),
        .symptom = number_symptom(evidence, check),
        .asserted = assertion_of(check),
        .count = 1,
        .known = known,
        .terms = c->terms,
        /* A failure that comes and goes is the last resort. */
        .cost = opc_case_work(c) * (check->status == OPC_FLAKY ? 0x1p100 : 1),
    };
    opc_failed *like = site->failures >= MOST_FAILURES ? most_like(site, &row) : NULL;
    if (like) {
        like->count++;
        like->known += known;
        like->terms = opc_min(like->terms, row.terms);
        return OPC_OK;
    }
    opc_failed *failed = opc_make_room(site->failed, (size_t)site->failures, sizeof *failed);
    if (!failed)
        return opc_no_memory();
    site->failed = failed;
    name_failure(&row, site, check);
    json_t *object = opc_check_to_json(check);
    row.check = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    if (!row.check)
        return opc_no_memory();
    failed[site->failures++] = row;
    return OPC_OK;
}

opc_status opc_evidence_add(opc_evidence *evidence, int site, const opc_case *c,
                            const opc_check *check, bool known)
{
    if (opc_is_failure(check->status))
        return add_failure(evidence, &evidence->site[site], c, check, known);
    return check->status == OPC_PASS ? add_pass(evidence, &evidence->site[site], c, check) : OPC_OK;
}

void opc_evidence_release(opc_evidence *evidence)
{
    for (int i = 0; i < evidence->sites; i++) {
        opc_site *site = &evidence->site[i];
        for (int j = 0; j < site->failures; j++)
            free(site->failed[j].check);
        free(site->failed);
        free(site->passed);
        free(site->variant);
    }
    free(evidence->site);
    json_decref(evidence->numbers);
    json_decref(evidence->symptoms);
}
