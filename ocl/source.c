#include "ocl/source.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#define LARGEST_FILE (16 << 20)

static int find_file(const char *name)
{
    for (int i = 0; opc_embedded_files[i].name; i++)
        if (!strcasecmp(opc_embedded_files[i].name, name))
            return i;
    return -1;
}

bool opc_is_kernel_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strcasecmp(dot, ".cl");
}

static opc_status read_kernel(const char *path, size_t bytes, char **text)
{
    if (bytes > LARGEST_FILE)
        return opc_fail("%s is past the limit of 16 MiB", path);
    char *data = *text = calloc(bytes + 1, 1);
    if (!data)
        return opc_no_memory();
    FILE *in = fopen(path, "rb");
    if (!in)
        return opc_fail("cannot read %s: %s", path, strerror(errno));
    size_t got = fread(data, 1, bytes, in);
    fclose(in);
    if (got != bytes)
        return opc_fail("cannot read all of %s", path);
    if (strlen(data) != bytes)
        return opc_fail("%s holds a NUL byte; save it as UTF-8", path);
    /* A compiler takes a byte order mark only at the start of the whole program. */
    if (!strncmp(data, "\xef\xbb\xbf", 3))
        memmove(data, data + 3, bytes - 2);
    return OPC_OK;
}

static opc_status visit(opc_files *files, const FTSENT *entry, int *replaced)
{
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
        return opc_fail("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
    if (entry->fts_info != FTS_F || entry->fts_name[0] == '.' ||
        !opc_is_kernel_file(entry->fts_name))
        return OPC_OK;
    int i = find_file(entry->fts_name);
    if (i < 0)
        return opc_fail("%s replaces nothing: no built-in kernel file has that name",
                        entry->fts_path);
    assert(i < OPC_COUNT(files->replacement));
    if (files->replacement[i])
        return opc_fail("%s is the second file of that name", entry->fts_path);
    ++*replaced;
    return read_kernel(entry->fts_path, (size_t)entry->fts_statp->st_size, &files->replacement[i]);
}

opc_status opc_files_replace(opc_files *files, const char *dir)
{
    FTS *tree = fts_open((char *[]){(char *)dir, NULL}, FTS_LOGICAL, NULL);
    if (!tree)
        return opc_fail("cannot read %s: %s", dir, strerror(errno));
    opc_status status = OPC_OK;
    int replaced = 0;
    for (const FTSENT *entry; status == OPC_OK && (entry = fts_read(tree));)
        status = visit(files, entry, &replaced);
    fts_close(tree);
    return status == OPC_OK && !replaced ? opc_fail("%s holds no .cl file", dir) : status;
}

void opc_files_release(opc_files *files)
{
    for (int i = 0; i < OPC_COUNT(files->replacement); i++)
        free(files->replacement[i]);
}

const char *opc_files_text(const opc_files *files, const char *name)
{
    int i = find_file(name);
    assert(i >= 0 && i < OPC_COUNT(files->replacement));
    return files->replacement[i] ? files->replacement[i] : opc_embedded_files[i].text;
}

static void write_name(FILE *out, const char *prefix, const char *name, int number)
{
    fprintf(out, "#define %s%s", prefix, *prefix ? "_" : "");
    for (; *name; name++)
        fputc(toupper((unsigned char)*name), out);
    fprintf(out, " %d\n", number);
}

static void write_array(FILE *out, const char *name, const int64_t *values, int count)
{
    int used = count;
    while (used > 1 && !values[used - 1])
        used--;
    fprintf(out, "constant index_t %s_table[%d] = {", name, count);
    for (int i = 0; i < used; i++)
        fprintf(out, "%s%" PRId64, i ? ", " : "", values[i]);
    fprintf(out, "};\n#define %s(i) %s_table[i]\n", name, name);
}

static void write_constant(FILE *out, const opc_stage *stage, opc_build build,
                           const opc_constant *constant)
{
    const char *name = constant->name;
    bool generic = build == OPC_GENERIC;
    switch (constant->kind) {
    case OPC_FLAVOUR: fprintf(out, "#define %s %" PRId64 "\n", name, constant->value); break;
    case OPC_SCALAR:
        if (generic)
            fprintf(out, "#define %s args[%d]\n", name, constant->first);
        else
            fprintf(out, "#define %s ((index_t)%" PRId64 ")\n", name,
                    stage->table[constant->first]);
        break;
    case OPC_ARRAY:
        if (generic)
            fprintf(out, "#define %s(i) args[%d + (i)]\n", name, constant->first);
        else
            write_array(out, name, stage->table + constant->first, constant->count);
        break;
    case OPC_NAMES:
        for (int i = 0; constant->names[i]; i++)
            write_name(out, name, constant->names[i], i);
    }
}

void opc_write_program(FILE *out, const opc_stage *stage, opc_build build, const opc_files *files)
{
    const char *index = stage->wide ? "long" : "int";
    fprintf(out, "typedef %s index_t;\ntypedef u%s uindex_t;\n", index, index);
    for (int type = 0; type < OPC_TYPES; type++)
        write_name(out, "", opc_types[type].name, type);
    for (int kind = 0; kind < opc_post_count; kind++)
        write_name(out, "STEP", opc_posts[kind].name, kind);
    write_name(out, "PER", "channel", OPC_PER_CHANNEL);
    write_name(out, "PER", "element", OPC_PER_ELEMENT);
    for (int i = 0; i < stage->constant_count; i++)
        write_constant(out, stage, build, &stage->constant[i]);
    for (int i = 0; i < stage->source_count; i++)
        fprintf(out, "\n#line 1 \"%s\"\n%s\n", stage->source[i],
                opc_files_text(files, stage->source[i]));
}

/* A step of FNV-1a, with the high bits folded down, since it takes whole words. */
static uint64_t mixed(uint64_t hash, int64_t value)
{
    hash = (hash ^ (uint64_t)value) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 29;
}

static uint64_t mixed_string(uint64_t hash, const char *string)
{
    while (*string)
        hash = mixed(hash, *string++);
    return mixed(hash, 0);
}

uint64_t opc_program_key(const opc_stage *stage, opc_build build)
{
    uint64_t hash = mixed(mixed(UINT64_C(0xcbf29ce484222325), build), stage->wide);
    for (int i = 0; i < stage->source_count; i++)
        hash = mixed_string(hash, stage->source[i]);
    for (int i = 0; i < stage->constant_count; i++) {
        const opc_constant *constant = &stage->constant[i];
        hash = mixed(mixed(mixed_string(hash, constant->name), constant->value), constant->count);
    }
    for (int i = 0; i < stage->launch_count; i++)
        hash = mixed_string(hash, stage->launch[i].kernel);
    for (int i = 0; i < stage->table_count && build != OPC_GENERIC; i++)
        hash = mixed(hash, stage->table[i]);
    return hash;
}
