/* Reads a dataset, trusting nothing in it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "datasets/golden/format.h"
#include "ref/core/fill.h"
#include "ref/core/judge.h"
#include "ref/core/layout.h"

/* A tool that saves the manifest again may write 1.0 as 1. */
#define JSON_FLAGS (JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL)

static opc_status in_file(const char *dir, const char *name, const char *suffix, opc_status status)
{
    if (status != OPC_OK)
        opc_set_error("%s/%s%s: %s", dir, name, suffix, opc_error());
    return status;
}

/* Only a regular file that lies in the folder itself. */
static opc_status open_member(const char *dir, const char *name, const char *suffix, int64_t limit,
                              FILE **file)
{
    char path[PATH_MAX + 1]; /* one that is cut off is too long to open */
    snprintf(path, sizeof path, "%s/%s%s", dir, name, suffix);
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return opc_fail("%s", errno == ELOOP ? "it is a symbolic link, which could point outside "
                                               "the dataset's folder; copy the file instead"
                                             : strerror(errno));
    struct stat about;
    opc_status status = OPC_OK;
    if (fstat(descriptor, &about) || !S_ISREG(about.st_mode))
        status = opc_fail("it is not a regular file");
    else if (about.st_size > limit)
        status = opc_fail("it is past the limit of %" PRId64 " MiB", limit >> 20);
    else if (!(*file = fdopen(descriptor, "rb")))
        status = opc_no_memory();
    if (status != OPC_OK)
        close(descriptor);
    return status;
}

static opc_status check_manifest(const json_t *manifest, opc_judging *judging)
{
    double format = json_number_value(json_object_get(manifest, "format"));
    if (format > OPC_GOLDEN_FORMAT)
        return opc_fail("format %g is newer than format %d, which this opcert reads; it needs a "
                        "newer opcert",
                        format, OPC_GOLDEN_FORMAT);
    if (format != OPC_GOLDEN_FORMAT)
        return opc_fail("damaged, or not a golden dataset: \"format\" is not %d",
                        OPC_GOLDEN_FORMAT);
    if (!json_array_size(json_object_get(manifest, "cases")))
        return opc_fail("damaged: \"cases\" is not a list with at least one case");
    const json_t *named = json_object_get(manifest, "rules");
    double rules = named ? json_number_value(named) : 1;
    if (rules > OPC_RULES)
        return opc_fail("rules %g are newer than rules %d, which this opcert knows; it needs a "
                        "newer opcert",
                        rules, OPC_RULES);
    if (rules < 1 || rules != rint(rules))
        return opc_fail("damaged: \"rules\" is not a whole number from 1 to %d", OPC_RULES);
    const char *name = json_string_value(json_object_get(manifest, "profile"));
    for (int i = 0; name && opc_profile_names[i]; i++)
        if (!strcmp(name, opc_profile_names[i])) {
            *judging = (opc_judging){(opc_profile)i, (int)rules};
            return OPC_OK;
        }
    return opc_fail("damaged: \"profile\" is not \"portable\", \"strict\" or \"relaxed\"");
}

static opc_status parse_manifest(const char *dir, json_t **manifest, opc_judging *judging)
{
    FILE *file;
    OPC_TRY(open_member(dir, OPC_MANIFEST, "", OPC_MAX_MANIFEST, &file));
    json_error_t error;
    *manifest = json_loadf(file, JSON_FLAGS, &error);
    fclose(file);
    if (!*manifest)
        return opc_fail("%s at line %d: %s",
                        json_error_code(&error) == json_error_premature_end_of_input
                            ? "truncated"
                            : "not valid JSON",
                        error.line, error.text);
    return check_manifest(*manifest, judging);
}

/* The caller releases `manifest`, even after a failure. */
static opc_status load_manifest(const char *dir, json_t **manifest, opc_judging *judging)
{
    char path[PATH_MAX + 1];
    snprintf(path, sizeof path, "%s/" OPC_UNFINISHED_MANIFEST, dir);
    *manifest = NULL;
    opc_status status = parse_manifest(dir, manifest, judging);
    if (status != OPC_OK && !access(path, F_OK))
        opc_set_error("%s; the dataset is incomplete, since writing it was interrupted or is still "
                      "going on",
                      opc_error());
    return in_file(dir, OPC_MANIFEST, "", status);
}

static opc_status check_params(const json_t *entry, const opc_case *c)
{
    char buffer[OPC_PARAMS_ROOM];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    opc_text_add_params(&text, c);
    json_t *params = json_loads(buffer, JSON_FLAGS, NULL), *value;
    opc_status status = params ? OPC_OK : opc_no_memory();
    const char *key;
    json_object_foreach (params, key, value)
        if (status == OPC_OK &&
            !json_equal(value, json_object_get(json_object_get(entry, "params"), key)))
            status = opc_fail("damaged: \"%s\" in the params of %s is not as in its case line", key,
                              c->id);
    json_decref(params);
    return status;
}

static opc_status read_entry(json_t *entry, opc_case *c, const char **sha256)
{
    const char *id, *line, *file;
    json_error_t error;
    if (json_unpack_ex(entry, &error, 0, "{s:s, s:s, s:s, s:s}", "id", &id, "case", &line, "file",
                       &file, "sha256", sha256))
        return opc_fail("damaged: %s", error.text);
    if (strpbrk(file, "/\\") || !strcmp(file, ".."))
        return opc_fail("the file '%s' is a path, which could point outside the dataset's folder",
                        file);
    OPC_TRY(opc_case_read(line, c));
    if (strcmp(id, c->id) != 0)
        return opc_fail("damaged: the id is %s, but its case line has the id %s", id, c->id);
    if (strncmp(file, id, strlen(id)) != 0 || strcmp(file + strlen(id), OPC_CASE_SUFFIX) != 0)
        return opc_fail("damaged: the file is '%s', and must be %s" OPC_CASE_SUFFIX, file, id);
    return check_params(entry, c);
}

/* The caller closes `reader`, even after a failure. */
static opc_status open_case(const char *dir, const opc_case *c, opc_safetensors *reader)
{
    FILE *file;
    *reader = (opc_safetensors){0};
    OPC_TRY(open_member(dir, c->id, OPC_CASE_SUFFIX, INT64_MAX, &file));
    return opc_safetensors_open(reader, file);
}

static opc_status check_hash(const char *dir, const opc_case *c, const char *wanted)
{
    opc_safetensors reader;
    char found[OPC_SHA256_HEX + 1];
    opc_status status = open_case(dir, c, &reader);
    if (status == OPC_OK)
        status = opc_safetensors_hash(&reader, found);
    if (status == OPC_OK && strcasecmp(found, wanted) != 0)
        status =
            opc_fail("damaged: its SHA-256 hash is %s, but the manifest has %s", found, wanted);
    opc_safetensors_close(&reader);
    return in_file(dir, c->id, OPC_CASE_SUFFIX, status);
}

static opc_status pass_on(const char *dir, const json_t *entries, opc_case_visitor visit,
                          void *context)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        opc_case c;
        const char *sha256;
        if (read_entry(json_array_get(entries, i), &c, &sha256) != OPC_OK)
            return opc_fail("%s/" OPC_MANIFEST ": case %zu: %s", dir, i + 1, opc_error());
        OPC_TRY(check_hash(dir, &c, sha256));
        OPC_TRY(visit(context, &c));
    }
    return OPC_OK;
}

opc_status opc_golden_cases(const char *dir, opc_case_visitor visit, void *context)
{
    json_t *manifest;
    opc_judging judging;
    opc_status status = load_manifest(dir, &manifest, &judging);
    if (status == OPC_OK)
        status = pass_on(dir, json_object_get(manifest, "cases"), visit, context);
    json_decref(manifest);
    return status;
}

opc_status opc_golden_judging(const char *dir, opc_judging *judging)
{
    json_t *manifest;
    opc_status status = load_manifest(dir, &manifest, judging);
    json_decref(manifest);
    return status;
}

/* Sets `foreign` to the first input that does not hold the case's own values, or to -1. */
static opc_status find_foreign(const opc_case *c, const opc_model *model, const opc_inputs *inputs,
                               int *foreign)
{
    *foreign = -1;
    for (int i = 0; i < c->inputs && *foreign < 0; i++) {
        void *own = opc_alloc(opc_bytes(&c->input[i]));
        if (!own)
            return opc_no_memory();
        opc_fill_for(c, i, model, own);
        if (memcmp(own, inputs->data[i], opc_bytes(&c->input[i])) != 0)
            *foreign = i;
        free(own);
    }
    return OPC_OK;
}

typedef struct {
    opc_safetensors reader;
    opc_inputs inputs;
    int foreign;
    opc_result *result;
} stored_case;

static opc_status load_inputs(const char *dir, const opc_case *c, const opc_model *model,
                              stored_case *s)
{
    *s = (stored_case){0};
    OPC_TRY(open_case(dir, c, &s->reader));
    for (int i = 0; i < c->inputs; i++) {
        OPC_TRY(
            opc_safetensors_read(&s->reader, c->input[i].name, &c->input[i], &s->inputs.owned[i]));
        s->inputs.data[i] = s->inputs.owned[i];
    }
    opc_inputs checked; /* borrows all, so there is nothing to release */
    OPC_TRY(opc_inputs_make(c, s->inputs.data, &checked));
    OPC_TRY(find_foreign(c, model, &s->inputs, &s->foreign));
    s->inputs.generated = s->foreign < 0;
    return OPC_OK;
}

static opc_status load_all(const char *dir, const opc_case *c, opc_judging judging, stored_case *s)
{
    opc_model model = opc_judging_model(judging);
    OPC_TRY(load_inputs(dir, c, &model, s));
    if (!(s->result = opc_result_new(c, &model, s->inputs.generated)))
        return opc_no_memory();
    if (c->prior >= 0)
        OPC_TRY(
            opc_safetensors_read(&s->reader, c->input[c->prior].name, &c->dst, &s->result->prior));
    OPC_TRY(opc_result_find_flushed(s->result, &s->inputs, opc_best_tier()));
    OPC_TRY(opc_safetensors_read(&s->reader, "expected", &c->dst, &s->result->expected));
    if (!opc_safetensors_has(&s->reader, "lo") && !opc_safetensors_has(&s->reader, "hi"))
        return OPC_OK;
    OPC_TRY(opc_safetensors_read(&s->reader, "lo", &c->dst, &s->result->lo));
    return opc_safetensors_read(&s->reader, "hi", &c->dst, &s->result->hi);
}

static opc_status release(const char *dir, const opc_case *c, stored_case *s, opc_status status)
{
    opc_safetensors_close(&s->reader);
    opc_inputs_release(&s->inputs);
    opc_result_free(s->result);
    return in_file(dir, c->id, OPC_CASE_SUFFIX, status);
}

opc_status opc_golden_inputs(const char *dir, const opc_case *c, opc_inputs *inputs)
{
    stored_case s;
    opc_status status = load_inputs(dir, c, &(opc_model){0}, &s);
    *inputs = (opc_inputs){0};
    if (status == OPC_OK) {
        *inputs = s.inputs;
        s.inputs = (opc_inputs){0};
    }
    return release(dir, c, &s, status);
}

opc_status opc_golden_result(const char *dir, const opc_case *c, opc_judging judging,
                             opc_result **out)
{
    stored_case s;
    opc_status status = load_all(dir, c, judging, &s);
    *out = NULL;
    if (status == OPC_OK) {
        *out = s.result;
        s.result = NULL;
    }
    return release(dir, c, &s, status);
}

#define differs(...) (opc_set_error(__VA_ARGS__), OPC_WRONG)

static opc_status verify_bits(const opc_case *c, const stored_case *s)
{
    opc_tensor packed;
    int signs = opc_golden_signs(c, &packed);
    if (signs < 0)
        return OPC_OK;
    void *stored;
    OPC_TRY(opc_safetensors_read(&s->reader, OPC_PACKED_SIGNS, &packed, &stored));
    uint8_t *bits = opc_alloc(opc_bytes(&packed));
    opc_status status = bits ? OPC_OK : opc_no_memory();
    if (bits) {
        opc_pack_signs(s->inputs.data[signs], opc_elements(&c->input[signs].shape), bits);
        if (memcmp(bits, stored, opc_bytes(&packed)) != 0)
            status = differs(OPC_PACKED_SIGNS " does not hold the signs of weights");
    }
    free(bits);
    free(stored);
    return status;
}

static void add_answer(opc_text *text, const opc_result *result, int64_t index)
{
    opc_type type = result->c.dst_type;
    const void *arrays[] = {result->expected, opc_result_lo(result), opc_result_hi(result)};
    const char *after[] = {" in [", ", ", "]"};
    for (int i = 0; i < OPC_COUNT(arrays); i++) {
        opc_text_add_element(text, type, opc_load_bits(type, arrays[i], index));
        opc_text_add(text, "%s", after[i]);
    }
}

static opc_status verify_loaded(const opc_case *c, const stored_case *s, const opc_tier *tier)
{
    if (s->foreign >= 0)
        return differs("%s does not hold the values that the case line fixes",
                       c->input[s->foreign].name);
    OPC_TRY(verify_bits(c, s));
    opc_result *computed;
    OPC_TRY(opc_compute(c, &s->inputs, &s->result->model, tier, &computed));
    int64_t index = opc_result_difference(s->result, computed);
    if (index >= 0) {
        char buffer[256];
        opc_text text = opc_text_over(buffer, sizeof buffer);
        add_answer(&text, s->result, index);
        opc_text_add(&text, ", but recomputation gives ");
        add_answer(&text, computed, index);
        opc_set_error("element %" PRId64 " is stored as expected %s", index, buffer);
    }
    opc_result_free(computed);
    return index < 0 ? OPC_OK : OPC_WRONG;
}

opc_status opc_golden_verify(const char *dir, const opc_case *c, opc_judging judging,
                             const opc_tier *tier, bool *weak)
{
    stored_case s;
    opc_status status = load_all(dir, c, judging, &s);
    if (status == OPC_OK)
        status = verify_loaded(c, &s, tier);
    *weak = status == OPC_OK && opc_result_is_weak(s.result);
    return release(dir, c, &s, status);
}
