/*
 * GoogleTest's protocol, which CTest, Meson and Mesa's gtest-runner speak. A test is all checks of
 * one op and variant, such as conv.tiled, so that it outweighs a process's start.
 */
#ifndef OPC_GTEST_H
#define OPC_GTEST_H

#include "conformance/run/pool.h"

#define OPC_MAX_TESTS 512

typedef struct {
    const opc_op *op;
    const char *variant;
    bool has_checks; /* known once the run's checks have been counted */
    int outcome;     /* OPC_PASS, OPC_FAIL or OPC_SKIP */
    double seconds;
    char message[160];
} opc_test;

/* Starts zeroed. */
typedef struct {
    bool wanted; /* one of its options was given */
    bool list;
    const char *filter, *xml;
    bool narrowed; /* the filter leaves tests out */
    opc_test test[OPC_MAX_TESTS];
    int count, finished;
    bool running; /* so only the checks of test number `finished` are wanted */
} opc_gtest;

/* Takes the --gtest_ options out of a command line. */
opc_status opc_gtest_take_options(opc_gtest *gtest, int *argc, char **argv);

/* Narrows the run to the chosen tests. Returns -1, or an exit status if nothing is left to do. */
int opc_gtest_select(opc_gtest *gtest, opc_selector *selector, opc_fleet_options *fleet);

/* Prints the tests, or only those that have checks, and returns the exit status. */
int opc_gtest_list(const opc_gtest *gtest, bool with_checks);

opc_status opc_gtest_run(opc_gtest *gtest, opc_pool *pool, const opc_selection *selection);

/*
 * Skips the tests that are left for the reason `why`, if there is one, and writes the XML file.
 * Takes the run's exit status, and returns the one for a runner.
 */
int opc_gtest_finish(opc_gtest *gtest, int status, bool has_device, const char *why);

#endif
