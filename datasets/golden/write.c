/* Writes a dataset a case at a time. The manifest gets its name last, once all else is written. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "datasets/golden/format.h"
#include "ref/core/judge.h"
#include "ref/core/layout.h"

#define MAX_TENSORS (OPC_MAX_INPUTS + 4)
#define ENTRY_ROOM (OPC_PARAMS_ROOM + OPC_MAX_LINE + 512)
#define MANIFEST_END "\n  ]\n}\n"

struct opc_golden_writer {
    const char *dir;
    DIR *folder;
    FILE *manifest;
    opc_model model;
    const opc_tier *tier;
    int64_t cases;
};

typedef struct {
    opc_named_tensor item[MAX_TENSORS];
    int count;
    opc_tensor packed;
} tensor_list;

/* `lo` and `hi` come last, so that an exact case can leave them off. */
static void list_tensors(tensor_list *list, const opc_case *c, const opc_inputs *inputs,
                         const void *bits, const opc_result *result)
{
    opc_named_tensor *next = list->item;
    for (int i = 0; i < c->inputs; i++)
        *next++ = (opc_named_tensor){c->input[i].name, &c->input[i], inputs->data[i]};
    if (opc_golden_signs(c, &list->packed) >= 0)
        *next++ = (opc_named_tensor){OPC_PACKED_SIGNS, &list->packed, bits};
    *next++ = (opc_named_tensor){"expected", &c->dst, result ? result->expected : NULL};
    *next++ = (opc_named_tensor){"lo", &c->dst, result ? result->lo : NULL};
    *next++ = (opc_named_tensor){"hi", &c->dst, result ? result->hi : NULL};
    list->count = (int)(next - list->item);
}

/* Under rules 1 a manifest has the bytes that release 1.0 wrote. */
static void add_start(opc_text *text, opc_judging judging)
{
    opc_text_add(text, "{\n  \"format\": %d,\n", OPC_GOLDEN_FORMAT);
    if (judging.rules > 1)
        opc_text_add(text, "  \"rules\": %d,\n", judging.rules);
    opc_text_add(text, "  \"profile\": \"%s\",\n  \"cases\": [",
                 opc_profile_names[judging.profile]);
}

static void add_entry(opc_text *text, const opc_case *c, const char *sha256, bool weak)
{
    opc_text_add(text,
                 "\n    {\n      \"id\": \"%s\",\n      \"case\": \"%s\",\n"
                 "      \"file\": \"%s" OPC_CASE_SUFFIX "\",\n      \"sha256\": \"%*s\",\n"
                 "      \"params\": ",
                 c->id, c->line, c->id, OPC_SHA256_HEX, sha256);
    opc_text_add_params(text, c);
    opc_text_add(text, "%s\n    }", weak ? ",\n      \"weak\": true" : "");
}

opc_status opc_golden_measure(void *size, const opc_case *c)
{
    opc_golden_size *total = size;
    char buffer[ENTRY_ROOM];
    opc_text entry = opc_text_over(buffer, sizeof buffer);
    if (total->manifest == 0)
        add_start(&entry, (opc_judging){OPC_PORTABLE, OPC_RULES});
    opc_text_add(&entry, total->manifest > 0 ? "," : MANIFEST_END);
    add_entry(&entry, c, "", true);
    tensor_list list;
    list_tensors(&list, c, &(opc_inputs){0}, NULL, NULL);
    total->manifest += (double)entry.length;
    total->least += (double)entry.length + opc_safetensors_size(list.item, list.count - 2);
    total->most += (double)entry.length + opc_safetensors_size(list.item, list.count);
    if (total->manifest > OPC_MAX_MANIFEST)
        return opc_fail("the manifest would pass the limit of 256 MiB; split the cases by --shard");
    return OPC_OK;
}

static opc_status system_error(const opc_golden_writer *w, const char *name)
{
    return opc_fail("%s/%s: %s", w->dir, name, strerror(errno));
}

static const char *next_name(DIR *folder)
{
    const struct dirent *entry;
    while ((entry = readdir(folder)))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

static bool is_case_file(const char *name)
{
    char pattern[128];
    opc_text text = opc_text_over(pattern, sizeof pattern);
    opc_text_add(&text, "*-");
    for (int digit = 0; digit < 12; digit++)
        opc_text_add(&text, "[0-9a-f]");
    opc_text_add(&text, OPC_CASE_SUFFIX);
    return !fnmatch(pattern, name, 0);
}

/* Removes what an interrupted writer left, if the folder holds nothing else. */
static opc_status claim_folder(opc_golden_writer *w)
{
    int folder = dirfd(w->folder);
    /* Some network file systems have no locks, which is no reason to refuse. */
    if (flock(folder, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return opc_fail("%s: another process is writing a dataset there", w->dir);
    bool interrupted = !faccessat(folder, OPC_UNFINISHED_MANIFEST, F_OK, 0);
    for (const char *name; (name = next_name(w->folder));)
        if (!interrupted || (!is_case_file(name) && strcmp(name, OPC_UNFINISHED_MANIFEST) != 0))
            return opc_fail("%s is not empty: it holds %s. Nothing is overwritten, so name a new "
                            "folder or remove this one",
                            w->dir, name);
    rewinddir(w->folder);
    for (const char *name; (name = next_name(w->folder));)
        if (is_case_file(name) && unlinkat(folder, name, 0))
            return system_error(w, name);
    if (interrupted && unlinkat(folder, OPC_UNFINISHED_MANIFEST, 0))
        return system_error(w, OPC_UNFINISHED_MANIFEST);
    return OPC_OK;
}

static opc_status create_file(const opc_golden_writer *w, const char *name, FILE **file)
{
    int descriptor = openat(dirfd(w->folder), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return system_error(w, name);
    *file = fdopen(descriptor, "wb");
    if (!*file)
        close(descriptor);
    return *file ? OPC_OK : opc_no_memory();
}

static opc_status close_file(const opc_golden_writer *w, const char *name, FILE *file)
{
    bool failed = ferror(file);
    return fclose(file) || failed ? system_error(w, name) : OPC_OK;
}

static opc_status start(opc_golden_writer *w, opc_judging judging)
{
    if ((mkdir(w->dir, 0777) && errno != EEXIST) || !(w->folder = opendir(w->dir)))
        return opc_fail("%s: %s", w->dir, strerror(errno));
    OPC_TRY(claim_folder(w));
    OPC_TRY(create_file(w, OPC_UNFINISHED_MANIFEST, &w->manifest));
    char buffer[128];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    add_start(&text, judging);
    fputs(buffer, w->manifest);
    return OPC_OK;
}

opc_status opc_golden_create(const char *dir, opc_judging judging, const opc_tier *tier,
                             opc_golden_writer **out)
{
    opc_golden_writer *w = *out = malloc(sizeof *w);
    if (!w)
        return opc_no_memory();
    *w = (opc_golden_writer){.dir = dir, .model = opc_judging_model(judging), .tier = tier};
    opc_status status = start(w, judging);
    if (status != OPC_OK) {
        opc_golden_writer_free(w);
        *out = NULL;
    }
    return status;
}

static opc_status store(opc_golden_writer *w, const opc_case *c, const tensor_list *list, bool weak)
{
    char name[64], sha256[OPC_SHA256_HEX + 1], buffer[ENTRY_ROOM];
    snprintf(name, sizeof name, "%s" OPC_CASE_SUFFIX, c->id);
    FILE *file;
    OPC_TRY(create_file(w, name, &file));
    opc_safetensors_write(file, list->item, list->count, sha256);
    OPC_TRY(close_file(w, name, file));

    opc_text entry = opc_text_over(buffer, sizeof buffer);
    opc_text_add(&entry, "%s", w->cases++ ? "," : "");
    add_entry(&entry, c, sha256, weak && !w->model.first_rules);
    return fputs(buffer, w->manifest) < 0 ? system_error(w, OPC_UNFINISHED_MANIFEST) : OPC_OK;
}

static opc_status store_computed(opc_golden_writer *w, const opc_inputs *inputs,
                                 const opc_result *result, bool *weak)
{
    const opc_case *c = &result->c;
    *weak = opc_result_is_weak(result);
    tensor_list list;
    uint8_t *bits = NULL;
    int signs = opc_golden_signs(c, &list.packed);
    if (signs >= 0) {
        if (!(bits = opc_alloc(opc_bytes(&list.packed))))
            return opc_no_memory();
        opc_pack_signs(inputs->data[signs], opc_elements(&c->input[signs].shape), bits);
    }
    list_tensors(&list, c, inputs, bits, result);
    if (opc_result_is_exact(result))
        list.count -= 2;
    opc_status status = store(w, c, &list, *weak);
    free(bits);
    return status;
}

opc_status opc_golden_add(opc_golden_writer *writer, const opc_case *c, bool *weak)
{
    opc_inputs inputs;
    opc_result *result;
    OPC_TRY(opc_inputs_make_for(c, NULL, &writer->model, &inputs));
    opc_status status = opc_compute(c, &inputs, &writer->model, writer->tier, &result);
    if (status == OPC_OK)
        status = store_computed(writer, &inputs, result, weak);
    opc_result_free(result);
    opc_inputs_release(&inputs);
    return status;
}

opc_status opc_golden_finish(opc_golden_writer *writer)
{
    int folder = dirfd(writer->folder);
    FILE *manifest = writer->manifest;
    writer->manifest = NULL;
    fputs(MANIFEST_END, manifest);
    OPC_TRY(close_file(writer, OPC_UNFINISHED_MANIFEST, manifest));
    if (renameat(folder, OPC_UNFINISHED_MANIFEST, folder, OPC_MANIFEST))
        return system_error(writer, OPC_MANIFEST);
    return OPC_OK;
}

void opc_golden_writer_free(opc_golden_writer *writer)
{
    if (!writer)
        return;
    if (writer->manifest)
        fclose(writer->manifest);
    if (writer->folder)
        closedir(writer->folder);
    free(writer);
}
