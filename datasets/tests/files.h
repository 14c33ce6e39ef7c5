/* What the tests of datasets/ share. */
#ifndef OPC_TEST_FILES_H
#define OPC_TEST_FILES_H

#include "datasets/source.h"
#include "ref/tests/support.h"

/* Runs each test in an empty folder of its own, which is removed afterwards. */
void opc_test_in_folder(TCase *tests);

/* Both return `name`. */
const char *opc_test_write(const char *name, const void *data, size_t bytes);
const char *opc_test_text(const char *name, const char *text);

typedef struct {
    int count;
    char lines[16384]; /* each ends in a newline; those that do not fit are cut off */
} opc_test_cases;

/* A visit for a zeroed opc_test_cases. */
opc_status opc_test_collect(void *cases, const opc_case *c);

#endif
