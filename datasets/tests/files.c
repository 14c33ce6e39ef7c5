#include "datasets/tests/files.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char start[PATH_MAX], root[PATH_MAX];

static void make_root(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/opcert-test-XXXXXX", temporary ? temporary : "/tmp");
    ck_assert(getcwd(start, sizeof start) && mkdtemp(root));
    setenv("OPCERT_SRCDIR", start, false);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

/* Outside the test's process, so that it also follows a failure. */
static void remove_root(void)
{
    ck_assert(!chdir(start) && !nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
}

static void enter_folder(void)
{
    char name[] = "XXXXXX";
    ck_assert(!chdir(root) && mkdtemp(name) && !chdir(name));
}

void opc_test_in_folder(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, make_root, remove_root);
    tcase_add_checked_fixture(tests, enter_folder, NULL);
}

const char *opc_test_write(const char *name, const void *data, size_t bytes)
{
    FILE *file = fopen(name, "wbe");
    ck_assert(file && fwrite(data, 1, bytes, file) == bytes && !fclose(file));
    return name;
}

const char *opc_test_text(const char *name, const char *text)
{
    return opc_test_write(name, text, strlen(text));
}

opc_status opc_test_collect(void *cases, const opc_case *c)
{
    opc_test_cases *all = cases;
    opc_text text = {all->lines, sizeof all->lines, strlen(all->lines)};
    opc_text_add(&text, "%s\n", c->line);
    all->count++;
    return OPC_OK;
}
