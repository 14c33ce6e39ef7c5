#include "conformance/plan/files.h"

#include <assert.h>
#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
