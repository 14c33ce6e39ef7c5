/* What every unit test shares. support.c holds main(), which runs each file's OPC_TESTS. */
#ifndef OPC_TEST_SUPPORT_H
#define OPC_TEST_SUPPORT_H

#include <check.h>

#include "ref/core/case.h"

void opc_register_tests(const char *name, void (*add)(TCase *tests));

/* Ends a test file: OPC_TESTS(name) { tcase_add_test(tests, ...); } */
#define OPC_TESTS(name)                                           \
    static void add_tests(TCase *tests);                          \
    __attribute__((constructor)) static void register_tests(void) \
    {                                                             \
        opc_register_tests(#name, add_tests);                     \
    }                                                             \
    static void add_tests(TCase *tests)

#define ck_assert_ok(call) ck_assert_msg((call) == OPC_OK, "%s: %s", #call, opc_error())

/* The call must fail, with `part` in its message. */
#define ck_assert_refused(call, part)                                                       \
    do {                                                                                    \
        ck_assert_msg((call) != OPC_OK, "%s was not refused", #call);                       \
        ck_assert_msg(strstr(opc_error(), part), "\"%s\" lacks \"%s\"", opc_error(), part); \
    } while (0)

/* Reads a case line that must be valid. */
void opc_test_case(opc_case *c, const char *format, ...) OPC_PRINTF(2, 3);

/* A path under the source tree; valid until the next call. */
const char *opc_test_path(const char *relative);

#endif
