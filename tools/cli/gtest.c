#include "tools/cli/gtest.h"

#include <assert.h>
#include <fnmatch.h>

#include "conformance/report/escape.h"
#include "tools/cli/command.h"

#define PREFIX "--gtest_"

static const char *value_of(const char *option, const char *name)
{
    size_t length = strlen(name);
    return !strncmp(option, name, length) && option[length] == '=' ? option + length + 1 : NULL;
}

/* Runners pass these, and they change nothing here. */
static bool is_harmless(const char *option)
{
    static const char *const names[] = {"also_run_disabled_tests", "color", "print_time", "brief"};
    for (int i = 0; i < OPC_COUNT(names); i++)
        if (!strcmp(option, names[i]) || value_of(option, names[i]))
            return true;
    return false;
}

static opc_status take_option(opc_gtest *gtest, const char *option)
{
    const char *filter = value_of(option, "filter"), *output = value_of(option, "output");
    gtest->wanted = true;
    if (!strcmp(option, "list_tests"))
        gtest->list = true;
    else if (filter)
        gtest->filter = filter;
    else if (output && (!strcmp(output, "xml") || !strncmp(output, "xml:", 4)))
        gtest->xml = output[3] ? output + 4 : "test_detail.xml";
    else if (!is_harmless(option))
        return opc_fail(PREFIX "%s is not offered; opcert takes " PREFIX "list_tests, " PREFIX
                               "filter=PATTERNS and " PREFIX "output=xml:FILE",
                        option);
    return OPC_OK;
}

opc_status opc_gtest_take_options(opc_gtest *gtest, int *argc, char **argv)
{
    int kept = 1;
    for (int i = 1; i < *argc; i++) {
        if (strncmp(argv[i], PREFIX, strlen(PREFIX)) != 0)
            argv[kept++] = argv[i];
        else
            OPC_TRY(take_option(gtest, argv[i] + strlen(PREFIX)));
    }
    argv[ *argc = kept] = NULL;
    return OPC_OK;
}

static bool matches_any(char *patterns, const char *name)
{
    for (const char *pattern; (pattern = strsep(&patterns, ":"));)
        if (!fnmatch(pattern, name, FNM_NOESCAPE))
            return true;
    return false;
}

/* A filter is POSITIVE[-NEGATIVE], each with : between its patterns. */
static void add_test(opc_gtest *gtest, const opc_op *op, const char *variant)
{
    char name[128], *negative = strdupa(gtest->filter ? gtest->filter : "");
    char *positive = strsep(&negative, "-");
    snprintf(name, sizeof name, "%s.%s", op->name, variant);
    if ((*positive && !matches_any(positive, name)) || matches_any(negative, name)) {
        gtest->narrowed = true;
        return;
    }
    assert(gtest->count < OPC_MAX_TESTS);
    gtest->test[gtest->count++] = (opc_test){op, .variant = variant};
}

/* CTest lists the tests without the options that it runs them with, so names depend on few. */
static void add_tests(opc_gtest *gtest, const opc_op *op, const opc_fleet_options *fleet)
{
    if (fleet->setup.program) {
        add_test(gtest, op, "program");
        return;
    }
    for (const opc_variant *const *variant = opc_variants_of(op); *variant; variant++)
        add_test(gtest, op, (*variant)->name);
    add_test(gtest, op, "generated");
    if (op->is_identity)
        add_test(gtest, op, "corpus");
    if (fleet->name_count) {
        add_test(gtest, op, "simd");
        add_test(gtest, op, "scalar");
    }
}

static bool wants(void *context, const opc_case *c, const opc_target *target)
{
    opc_gtest *gtest = context;
    const char *variant = opc_target_variant(target);
    for (int i = 0; i < gtest->count; i++) {
        opc_test *test = &gtest->test[i];
        if (test->op == c->op && !strcmp(test->variant, variant)) {
            test->has_checks = true;
            return !gtest->running || i == gtest->finished;
        }
    }
    return false;
}

int opc_gtest_select(opc_gtest *gtest, opc_selector *selector, opc_fleet_options *fleet)
{
    for (int op = 0; op < OPC_OPS; op++)
        if (!selector->ops || selector->ops >> op & 1)
            add_tests(gtest, opc_ops[op], fleet);
    bool whole_ops = !opc_has_given_cases(selector) && !selector->filter && !selector->kernels &&
                     !selector->excluded.count && selector->shards == 1;
    bool is_plain = whole_ops && !fleet->name_count && !fleet->variant && !fleet->kernel &&
                    !fleet->setup.program;
    if (gtest->list && (is_plain || !gtest->count))
        return opc_gtest_list(gtest, false);
    if (!gtest->count) {
        opc_set_error("no test matches " PREFIX "filter=%s; " PREFIX "list_tests lists them",
                      gtest->filter);
        return opc_refuse();
    }
    /* Making a level's cases of every op would take longer than most tests. */
    if (gtest->narrowed && whole_ops && !fleet->setup.program) {
        selector->ops = 0;
        for (int i = 0; i < gtest->count; i++)
            selector->ops |= 1u << gtest->test[i].op->index;
    }
    fleet->wants = wants;
    fleet->context = gtest;
    return -1;
}

int opc_gtest_list(const opc_gtest *gtest, bool with_checks)
{
    int group = -1;
    for (const opc_test *test = gtest->test; test < gtest->test + gtest->count; test++) {
        if (with_checks && !test->has_checks)
            continue;
        if (test->op->index != group)
            printf("%s.\n", test->op->name);
        group = test->op->index;
        printf("  %s\n", test->variant);
    }
    return OPC_EXIT_PASS;
}

static opc_test *begin_test(opc_gtest *gtest)
{
    opc_test *test = &gtest->test[gtest->finished];
    printf("[ RUN      ] %s.%s\n", test->op->name, test->variant);
    fflush(stdout);
    test->seconds = opc_now();
    return test;
}

static void end_test(opc_gtest *gtest, opc_outcome outcome, const char *message)
{
    opc_test *test = &gtest->test[gtest->finished++];
    test->outcome = (int)outcome;
    test->seconds = opc_now() - test->seconds;
    snprintf(test->message, sizeof test->message, "%s", message);
    printf("%s\n[%s] %s.%s (%.0f ms)\n", message,
           outcome == OPC_PASS   ? "       OK "
           : outcome == OPC_SKIP ? "  SKIPPED "
                                 : "  FAILED  ",
           test->op->name, test->variant, 1000 * test->seconds);
    fflush(stdout);
}

static opc_status run_test(opc_gtest *gtest, opc_pool *pool, const opc_selection *cases)
{
    opc_progress before = opc_recorder_progress(pool->recorder);
    opc_status status = begin_test(gtest)->has_checks ? opc_pool_run(pool, cases) : OPC_OK;
    opc_progress after = opc_recorder_progress(pool->recorder);
    char counts[sizeof gtest->test->message];
    snprintf(counts, sizeof counts, "Checks: %s ran, %s skipped, %s unexpected.",
             opc_grouped(after.ran - before.ran).text,
             opc_grouped(after.skipped - before.skipped).text,
             opc_grouped(opc_max(after.faults - before.faults, 0)).text);
    if (status != OPC_OK || after.lost_device)
        end_test(gtest, OPC_FAIL,
                 status != OPC_OK ? "The run stopped early."
                                  : "A driver is broken, or a device has vanished.");
    else if (after.faults > before.faults)
        end_test(gtest, OPC_FAIL, counts);
    else if (after.ran + after.skipped == before.ran + before.skipped)
        end_test(gtest, OPC_SKIP, "No device has a check of this kernel among the selected cases.");
    else
        end_test(gtest, after.ran > before.ran ? OPC_PASS : OPC_SKIP, counts);
    return status;
}

opc_status opc_gtest_run(opc_gtest *gtest, opc_pool *pool, const opc_selection *selection)
{
    opc_selection cases = {0};
    opc_status status = OPC_OK;
    gtest->running = true;
    for (int i = 0; i < gtest->count && status == OPC_OK && !pool->cut_short; i++) {
        if (i == 0 || gtest->test[i].op->index != gtest->test[i - 1].op->index) {
            opc_selection_release(&cases);
            status = opc_select_op(selection, gtest->test[i].op, &cases);
        }
        if (status == OPC_OK)
            status = run_test(gtest, pool, &cases);
    }
    opc_selection_release(&cases);
    return status;
}

/* Of the finished tests from `begin` to before `end`. */
static int count_outcome(const opc_gtest *gtest, int begin, int end, opc_outcome outcome)
{
    int count = 0;
    for (int i = begin; i < end; i++)
        count += gtest->test[i].outcome == (int)outcome;
    return count;
}

static void put_totals(FILE *out, const opc_gtest *gtest, const char *name, int begin, int end)
{
    double seconds = 0;
    for (int i = begin; i < end; i++)
        seconds += gtest->test[i].seconds;
    fprintf(
        out,
        " name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\" time=\"%.3f\">\n",
        name, end - begin, count_outcome(gtest, begin, end, OPC_FAIL),
        count_outcome(gtest, begin, end, OPC_SKIP), seconds);
}

static void put_xml(FILE *out, const opc_gtest *gtest)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", out);
    put_totals(out, gtest, "AllTests", 0, gtest->finished);
    for (int begin = 0, end = 0; begin < gtest->finished; begin = end) {
        while (end < gtest->finished && gtest->test[end].op == gtest->test[begin].op)
            end++;
        fputs("<testsuite", out);
        put_totals(out, gtest, gtest->test[begin].op->name, begin, end);
        for (const opc_test *test = gtest->test + begin; test < gtest->test + end; test++) {
            fprintf(out,
                    "<testcase classname=\"%s\" name=\"%s\" status=\"run\" result=\"%s\" "
                    "time=\"%.3f\">",
                    test->op->name, test->variant,
                    test->outcome == OPC_SKIP ? "skipped" : "completed", test->seconds);
            if (test->outcome != OPC_PASS)
                fprintf(out, "<%s message=\"%s\"/>",
                        test->outcome == OPC_SKIP ? "skipped" : "failure", test->message);
            fputs("</testcase>\n", out);
        }
        fputs("</testsuite>\n", out);
    }
    fputs("</testsuites>\n", out);
}

static opc_status write_xml(const opc_gtest *gtest)
{
    FILE *out = fopen(gtest->xml, "we");
    if (out)
        put_xml(out, gtest);
    return out && !fclose(out) ? OPC_OK : opc_fail("cannot write %s: %m", gtest->xml);
}

int opc_gtest_finish(opc_gtest *gtest, int status, bool has_device, const char *why)
{
    if (gtest->list)
        return opc_gtest_list(gtest, false);
    while (why && gtest->finished < gtest->count) {
        begin_test(gtest);
        end_test(gtest, OPC_SKIP, why);
    }
    int failed = count_outcome(gtest, 0, gtest->finished, OPC_FAIL);
    printf("[==========] %d test%s ran: %d passed, %d failed, %d skipped.\n", gtest->finished,
           opc_plural(gtest->finished), count_outcome(gtest, 0, gtest->finished, OPC_PASS), failed,
           count_outcome(gtest, 0, gtest->finished, OPC_SKIP));
    if (gtest->xml && write_xml(gtest) != OPC_OK)
        return opc_refuse();
    if (failed && status == OPC_EXIT_PASS)
        return OPC_EXIT_FAIL;
    /* Meson, which asks for XML, knows a skip only by 77. Others read it from the output. */
    return status == OPC_EXIT_UNTESTED && has_device && !gtest->xml ? OPC_EXIT_PASS : status;
}
