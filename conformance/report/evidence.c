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
    sites[evidence->sites] = (opc_site){.device = device,
                                        .op = op,
                                        .variant = strdup(variant),
                                        .is_generated = !strcmp(variant, "generated"),
                                        .is_corpus = !strcmp(variant, "corpus")};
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

/* The format gives the feature's name for people, a tab, and its word for known-fault rules. */
OPC_PRINTF(3, 4) static void note(describer *d, opc_feature_kind kind, const char *format, ...)
{
    opc_evidence *evidence = d->evidence;
    char name[sizeof evidence->feature_name[0] + sizeof evidence->feature_word[0]], *word = name;
    va_list args;
    va_start(args, format);
    vsnprintf(name, sizeof name, format, args);
    va_end(args);
    strsep(&word, "\t");
    int feature = number_of(&evidence->numbers, name, OPC_FEATURES);
    if (feature == OPC_FEATURES || opc_has_feature(&d->set, feature))
        return;
    opc_toggle_feature(&d->set, feature);
    if (evidence->feature_name[feature][0])
        return;
    snprintf(evidence->feature_name[feature], sizeof evidence->feature_name[0], "%.63s", name);
    snprintf(evidence->feature_word[feature], sizeof evidence->feature_word[0], "%s",
             word ? word : "");
    for (char *at = evidence->feature_word[feature]; (at = strchr(at, ' '));)
        *at = '_';
    evidence->feature_kind[feature] = kind;
}

/* The functions that a post-op's formula calls. sin and cos share their argument reduction. */
static void note_built_ins(describer *d, const char *formula)
{
    while (formula && *formula) {
        int length = (int)strspn(formula, "abcdefghijklmnopqrstuvwxyz0123456789");
        if (!strncmp(formula, "sin(", 4) || !strncmp(formula, "cos(", 4))
            note(d, OPC_FEATURE_FUNCTION, "the function sin or cos\tfunction=sin,cos");
        else if (length && formula[length] == '(')
            note(d, OPC_FEATURE_FUNCTION, "the function %.*s\tfunction=%.*s", length, formula,
                 length, formula);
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
            note(d, OPC_FEATURE_KEY, "%s=%s\t%s=%s", key->name, buffer, key->name, buffer);
        } else if (key->kind != OPC_KEY_SEED && (key->fallback || key->follows)) {
            opc_text_add(&text, " %s=", key->name);
            if (strstr(c->line, buffer))
                note(d, OPC_FEATURE_KEY, "%s= given\t%s=*", key->name, key->name);
        }
    }
    for (int i = 0; i < c->post.count; i++) {
        const opc_post_info *post = &opc_posts[c->post.step[i].kind];
        note(d, OPC_FEATURE_POST, "post-op %s\tpost=%s", post->name, post->name);
        note_built_ins(d, post->formula);
        note_built_ins(d, post->textbook);
    }
    note(d, OPC_FEATURE_KEY, "rank %d\trank=%d", c->dst.shape.rank, c->dst.shape.rank);
}

static void note_types(describer *d, const opc_case *c)
{
    const opc_type types[] = {c->type, c->dst_type};
    for (int i = 0; i < OPC_COUNT(types); i++) {
        const char *name = opc_types[types[i]].name;
        const char *class = opc_is_integer(types[i]) ? "integer" : "float";
        note(d, OPC_FEATURE_KEY, "%s source or output\tuses=%s", name, name);
        note(d, OPC_FEATURE_KEY, i ? "%s output\tdst_type=%s" : "%s sources\ttype=%s", class,
             class);
    }
}

static void note_build(describer *d, const char *build)
{
    note(d, OPC_FEATURE_KEY, "the %s build\tbuild=%s", build, build);
    if (!strcmp(build, opc_build_names[OPC_GENERIC]))
        return;
    char buffer[128];
    opc_text others = opc_text_over(buffer, sizeof buffer);
    for (int i = OPC_SPECIALISED; i < OPC_BUILDS; i++)
        opc_text_add(&others, others.length ? ",%s" : "%s", opc_build_names[i]);
    note(d, OPC_FEATURE_KEY, "shapes as constants\tbuild=%s", buffer);
}

/* "loop=goto" is a feature, and so is having any "loop". The seed is no construct. */
static void note_choices(describer *d, const char *line)
{
    char word[48];
    int length;
    line += strcspn(line, " ");
    for (; sscanf(line, "%47s%n", word, &length) == 1; line += length) {
        int name = (int)strcspn(word, "=");
        if (!strncmp(word, "seed=", strlen("seed=")))
            continue;
        note(d, OPC_FEATURE_CHOICE, "%s\tkernel%c%s", word, word[name] ? '.' : '=', word);
        if (word[name])
            note(d, OPC_FEATURE_KEY, "any %.*s=\tkernel=%.*s", name, word, name, word);
    }
}

static opc_features features_of(opc_evidence *evidence, const opc_site *site, const opc_case *c,
                                const opc_check *check)
{
    describer d = {.evidence = evidence};
    note(&d, OPC_FEATURE_SITE, "op %s", c->op->name);
    note(&d, OPC_FEATURE_SITE, "variant %s", check->variant);
    note_build(&d, check->build);
    note_types(&d, c);
    if (site->is_generated) {
        note_choices(&d, check->kernel ? check->kernel : "");
        return d.set;
    }
    if (check->sub_groups)
        note(&d, OPC_FEATURE_KEY, "sub-groups through %s\tsub_groups=%s", check->sub_groups,
             check->sub_groups);
    note_keys(&d, c);
    for (int64_t terms = 16; terms <= opc_min(c->terms, 1 << 24); terms *= 2)
        note(&d, OPC_FEATURE_TERMS, "sums of %s terms or more\tterms>=%" PRId64,
             opc_grouped(terms).text, terms);
    for (int64_t size = 256; size <= opc_elements(&c->dst.shape); size *= 16)
        note(&d, OPC_FEATURE_SIZE, "%s outputs or more\toutputs>=%" PRId64, opc_grouped(size).text,
             size);
    const opc_edge_class *classes[OPC_MAX_CLASSES];
    for (int i = 0, count = opc_edge_classes(c->op, classes); i < count; i++)
        if (classes[i]->holds(c))
            note(&d, OPC_FEATURE_CLASS, "edge class %s\tclass=%s", classes[i]->name,
                 classes[i]->name);
    return d.set;
}

/* The sample goes by a hash of the name, so the order in which checks end does not change it. */
static bool is_sampled(const opc_site *site, uint64_t key)
{
    return (key & ((UINT64_C(1) << site->thinning) - 1)) == 0;
}

static uint64_t key_of(const opc_site *site, const opc_check *check)
{
    return site->is_generated ? opc_check_key(NULL, NULL, check->kernel, check->build)
                              : opc_check_key_on(check, NULL);
}

static opc_passed *pass_of_kernel(const opc_site *site, uint64_t key)
{
    for (int i = 0; i < site->passes && site->is_generated; i++)
        if (site->passed[i].key == key)
            return &site->passed[i];
    return NULL;
}

/* With any symptom, if `symptom` is negative. */
static opc_failed *failure_of_kernel(const opc_site *site, uint64_t key, int symptom)
{
    for (int i = 0; i < site->failures && site->is_generated; i++)
        if (site->failed[i].key == key && (symptom < 0 || site->failed[i].symptom == symptom))
            return &site->failed[i];
    return NULL;
}

static opc_status add_pass(opc_evidence *evidence, opc_site *site, const opc_case *c,
                           const opc_check *check)
{
    uint64_t key = key_of(site, check);
    if (site->is_corpus || pass_of_kernel(site, key) || failure_of_kernel(site, key, -1))
        return OPC_OK;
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
    passed[site->passes++] = (opc_passed){features_of(evidence, site, c, check), key};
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

const char *opc_assertion_of(const opc_check *check)
{
    if (check->status != OPC_CRASH || !check->reason)
        return NULL;
    const char *word = strcasestr(check->reason, "assertion");
    word = word ? word : strstr(check->reason, "panicked at");
    while (word && word > check->reason && word[-1] != '\n')
        word--;
    return word;
}

/*
 * The message of the first error in a build's log, which follows the reason's first line. It comes
 * after any "FILE:LINE:COLUMN: ", since the file may be a temporary one.
 */
static const char *compiler_error_of(const opc_check *check)
{
    const char *log =
        check->status == OPC_ERROR && check->reason ? strchr(check->reason, '\n') : NULL;
    const char *error = log ? strcasestr(log, "error") : NULL;
    for (const char *at = error; at && *at && *at != '\n'; at++)
        if (isdigit((unsigned char)at[0]) && at[1] == ':' && at[2] == ' ')
            return at + 3;
    return error;
}

opc_failure_kind opc_failure_kind_of(const opc_check *check)
{
    opc_failure_kind kind;
    size_t length = (size_t)snprintf(kind.text, sizeof kind.text, "%.64s ", opc_symptom(check));
    const char *assertion = opc_assertion_of(check), *at = compiler_error_of(check);
    bool quoted = false;
    for (at = assertion ? assertion : at; at && *at && *at != '\n'; at++) {
        quoted ^= !assertion && *at == '\'';
        if (!quoted && !isdigit((unsigned char)*at) && length < sizeof kind.text - 1)
            kind.text[length++] = *at;
    }
    kind.text[length] = '\0';
    return kind;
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

/* A failure that comes and goes is the last resort. Of kernels, the one with fewest choices is
 * best. */
static double cost_of(const opc_site *site, const opc_case *c, const opc_check *check)
{
    double cost = opc_case_work(c) * (check->status == OPC_FLAKY ? 0x1p100 : 1);
    for (const char *at = check->kernel; site->is_generated && at && (at = strchr(at, ' ')); at++)
        cost *= 2;
    return cost;
}

/* The row's check, and its name. */
static opc_status keep_check(opc_failed *row, const opc_site *site, const opc_check *check)
{
    name_failure(row, site, check);
    json_t *object = opc_check_to_json(check);
    char *text = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    if (!text)
        return opc_no_memory();
    free(row->check);
    row->check = text;
    return OPC_OK;
}

/* Another case of a kernel that has failed. The row keeps the cheapest, whichever came first. */
static opc_status add_to_kernel(opc_failed *kept, opc_failed *row, const opc_site *site,
                                const opc_check *check)
{
    kept->count++;
    kept->known += row->known;
    name_failure(row, site, check);
    if (row->cost > kept->cost || (row->cost == kept->cost && strcmp(row->name, kept->name) > 0))
        return OPC_OK;
    kept->cost = row->cost;
    kept->features = row->features;
    return keep_check(kept, site, check);
}

/* What one rule excuses is one fault, however it shows. */
static int symptom_of(opc_evidence *evidence, const opc_site *site, const opc_check *check)
{
    char name[sizeof(opc_failure_kind) + 128];
    snprintf(name, sizeof name, "%s%.100s", opc_failure_kind_of(check).text,
             site->is_corpus && check->kernel ? check->kernel : "");
    return check->rule ? MOST_SYMPTOMS + check->rule
                       : number_of(&evidence->symptoms, name, MOST_SYMPTOMS);
}

static opc_status add_failure(opc_evidence *evidence, opc_site *site, const opc_case *c,
                              const opc_check *check, bool known)
{
    opc_failed row = {
        .features = features_of(evidence, site, c, check),
        .symptom = symptom_of(evidence, site, check),
        .asserted = opc_assertion_of(check),
        .count = 1,
        .known = known,
        .rule = check->rule,
        .functions = opc_functions_of(c),
        .inputs = opc_wrong_inputs_read(check->wrong_inputs).set[0],
        .terms = site->is_generated ? 0 : c->terms,
        .key = key_of(site, check),
        .cost = cost_of(site, c, check),
    };
    opc_passed *passed = pass_of_kernel(site, row.key);
    if (passed)
        *passed = site->passed[--site->passes];
    opc_failed *same = failure_of_kernel(site, row.key, row.symptom);
    if (same)
        return add_to_kernel(same, &row, site, check);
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
    OPC_TRY(keep_check(&row, site, check));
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
