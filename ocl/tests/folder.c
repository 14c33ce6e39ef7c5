#include "ocl/tests/folder.h"

#include <check.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char root[32];

void opc_test_folder_make(void)
{
    snprintf(root, sizeof root, "ocl-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(root));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void opc_test_folder_remove(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *opc_test_folder(const char *name)
{
    static char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    ck_assert(mkdir(path, 0700) == 0 || errno == EEXIST);
    return path;
}

void opc_test_write(const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", opc_test_folder(folder), name);
    FILE *out = fopen(path, "w");
    ck_assert_ptr_nonnull(out);
    fputs(text, out);
    ck_assert_int_eq(fclose(out), 0);
}
