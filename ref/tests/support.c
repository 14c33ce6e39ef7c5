#include "ref/tests/support.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static Suite *suite;

void opc_register_tests(const char *name, void (*add)(TCase *tests))
{
    if (!suite)
        suite = suite_create("opcert");
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 600); /* only against a hang: speed is never asserted */
    add(tests);
    suite_add_tcase(suite, tests);
}

void opc_test_case(opc_case *c, const char *format, ...)
{
    char line[OPC_MAX_LINE + 1];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    ck_assert_msg(opc_case_read(line, c) == OPC_OK, "%s: %s", line, opc_error());
}

const char *opc_test_path(const char *relative)
{
    static char path[PATH_MAX];
    const char *root = getenv("OPCERT_SRCDIR");
    snprintf(path, sizeof path, "%s/%s", root ? root : ".", relative);
    return path;
}

int main(void)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
