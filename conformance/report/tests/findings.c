/* Faults are planted as rules over the cases of a level. Each must come out as one finding. */
#include "conformance/report/findings.h"

#include <sys/stat.h>

#include "conformance/report/folder.h"
#include "conformance/report/run.h"
#include "conformance/report/tally.h"
#include "conformance/report/tests/fixture.h"

typedef struct {
    bool (*strikes)(const opc_case *c, const opc_check *check);
    const char *cause, *title; /* a part of it */
} fault;

/* Variants that take several terms a turn reach the limit later, or never. */
static bool loop_limit(const opc_case *c, const opc_check *check)
{
    return c->terms > (strcmp(check->variant, "direct") != 0 ? 4 : 1) * INT64_C(65535);
}

static bool half_store(const opc_case *c, const opc_check *check)
{
    (void)check;
    return c->dst_type == OPC_F16;
}

static bool grouped_conv(const opc_case *c, const opc_check *check)
{
    (void)check;
    return c->op == &opc_conv_op && strstr(c->line, "groups=");
}

static bool blocked_conv(const opc_case *c, const opc_check *check)
{
    (void)check;
    return c->op == &opc_conv_op && c->dst_layout == OPC_C16;
}

static bool any_broadcast(const opc_case *c, const opc_check *check)
{
    (void)check;
    return c->op == &opc_broadcast_op;
}

/* A built-in that is slightly off shows only on some data. */
static bool rounding_away(const opc_case *c, const opc_check *check)
{
    return c->round == OPC_AWAY && opc_check_key(check->id, "", "", "") % 4;
}

static bool tanh_of_infinity(const opc_case *c, const opc_check *check)
{
    (void)check;
    return c->op == &opc_convert_op && c->fill == OPC_SPECIAL && strstr(c->line, "tanh fill");
}

static const fault scenarios[][2] = {
    {{loop_limit, "wrong value", "terms or more"}, {half_store, "SIGABRT", "in every op"}},
    {{loop_limit, "wrong value", "terms or more"}, {half_store, "wrong value", "f16"}},
    {{grouped_conv, "wrong value", "groups"}, {blocked_conv, "wrong value", "c16"}},
    {{any_broadcast, "wrong value", "in broadcast"}, {rounding_away, "wrong value", "round=away"}},
    {{tanh_of_infinity, "wrong value", "the function tanh"},
     {grouped_conv, "wrong value", "groups"}},
};

typedef struct {
    const fault *faults;
    opc_tally tally;
    int64_t failures;
} experiment;

static opc_status run_case(void *context, const opc_case *c, opc_sample sample)
{
    experiment *e = context;
    (void)sample;
    for (const opc_variant *const *variant = opc_variants_of(c->op); *variant; variant++) {
        if (!(*variant)->takes(c))
            continue;
        opc_check check = {c->id, c->line, "gpu", (*variant)->name, .build = "generic"};
        for (int i = 0; i < 2; i++) {
            if (e->faults[i].strikes(c, &check)) {
                bool crash = e->faults[i].cause[0] == 'S';
                check.status = crash ? OPC_CRASH : OPC_FAIL;
                check.cause = crash || c->op->index % 2 ? e->faults[i].cause : "never written";
            }
        }
        e->failures += check.status != OPC_PASS;
        OPC_TRY(opc_tally_add(&e->tally, c, &check, NULL));
    }
    return OPC_OK;
}

START_TEST(two_faults_are_two_findings)
{
    opc_run_info run = made_up_run();
    experiment e = {scenarios[_i], .tally.run = opc_run_to_json(&run)};
    ck_assert_ok(opc_level_cases(OPC_SMOKE, 1, run_case, &e));
    ck_assert_ok(opc_soak_cases(2, 1500, run_case, &e));
    opc_findings findings;
    ck_assert_ok(opc_findings_of(&e.tally.evidence, NULL, &findings));
    char titles[2048];
    opc_text text = opc_text_over(titles, sizeof titles);
    for (int i = 0; i < findings.count; i++)
        opc_text_add(&text, "%d: %s\n", (int)findings.item[i].failures, findings.item[i].title);
    ck_assert_msg(findings.count == 2, "%s", titles);
    for (int i = 0; i < 2; i++)
        ck_assert_msg(occurrences(titles, e.faults[i].title) == 1, "%s", titles);
    ck_assert_int_eq(findings.item[0].failures + findings.item[1].failures, e.failures);
    ck_assert_int_ge(findings.item[0].failures, findings.item[1].failures);
    opc_findings_release(&findings);
    opc_tally_release(&e.tally);
}
END_TEST

START_TEST(crashes_go_by_their_assertion)
{
    opc_run_info run = made_up_run();
    opc_tally tally = {.run = opc_run_to_json(&run)};
    for (int i = 0; i < 400; i++) {
        opc_case c;
        char reason[80];
        bool half = i % 4 == 0, vector = i % 10 == 1, other = i % 100 == 2;
        opc_test_case(&c, "convert src=4 type=%s seed=%d", half ? "f16" : "f32", i);
        snprintf(reason, sizeof reason, "killed\n[%d] Assertion `%s' failed.", i,
                 other ? "b" : "a");
        opc_check check = {c.id,      c.line,
                           "gpu",     vector ? "vector" : "direct",
                           "generic", .status = half || vector || other ? OPC_CRASH : OPC_PASS,
                           "SIGABRT", .reason = reason};
        ck_assert_ok(opc_tally_add(&tally, &c, &check, NULL));
    }
    opc_findings findings;
    ck_assert_ok(opc_findings_of(&tally.evidence, NULL, &findings));
    ck_assert_int_eq(findings.count, 2);
    ck_assert_int_eq(findings.item[0].failures, 140);
    ck_assert_ptr_nonnull(strstr(findings.item[0].title, "mostly with dst_type=f16"));
    opc_findings_release(&findings);
    opc_tally_release(&tally);
}
END_TEST

/* One fault takes half of all kernels. The other needs two choices, and one case of the three. */
START_TEST(generated_kernels_go_by_their_choices)
{
    static const char *const words[] = {" unroll", " loop=goto", " early_exit", " helper",
                                        " fence"};
    opc_run_info run = made_up_run();
    opc_tally tally = {.run = opc_run_to_json(&run)};
    for (int i = 0; i < 3 * 320; i++) {
        opc_case c;
        char line[128];
        opc_text text = opc_text_over(line, sizeof line);
        int kernel = i / 3;
        opc_test_case(&c, "%s seed=%d", kernel % 3 ? "convert src=4" : "broadcast src=1 dst=2", i);
        opc_text_add(&text, "generated");
        for (int w = 0; w < OPC_COUNT(words); w++)
            opc_text_add(&text, "%s", kernel >> w & 1 ? words[w] : "");
        opc_text_add(&text, " seed=%d", kernel);
        bool fails = kernel & 1 || ((kernel & 6) == 6 && i % 3 == 1);
        opc_check check = {c.id,
                           c.line,
                           "gpu",
                           "generated",
                           "specialised",
                           line,
                           fails ? OPC_FAIL : OPC_PASS,
                           .cause = fails ? "wrong value" : NULL};
        ck_assert_ok(opc_tally_add(&tally, &c, &check, NULL));
    }
    opc_findings findings;
    ck_assert_ok(opc_findings_of(&tally.evidence, NULL, &findings));
    ck_assert_int_eq(findings.count, 2);
    ck_assert_str_eq(findings.item[0].conditions, "variant=generated kernel=unroll");
    ck_assert_int_eq(findings.item[0].failures, 3 * 160);
    ck_assert_str_eq(findings.item[1].conditions,
                     "variant=generated kernel.loop=goto kernel=early_exit");
    ck_assert_int_eq(findings.item[1].failures, 40);
    opc_findings_release(&findings);
    opc_tally_release(&tally);
}
END_TEST

START_TEST(refused_builds_go_by_their_first_error)
{
    static const char *const logs[] = {
        "failed\nerror: /tmp/a1B.cl:3:5: cannot select 'x'\nerror: more",
        "failed\n/tmp/Zq.cl:14:2: error: cannot select 'sum'",
        "failed\nerror: /tmp/Zq.cl:14:2: cannot select 'sum'",
        "failed\nError: spirv_to_nir failed"};
    opc_failure_kind kinds[OPC_COUNT(logs)];
    for (int i = 0; i < OPC_COUNT(logs); i++)
        kinds[i] = opc_failure_kind_of(&(opc_check){.status = OPC_ERROR, "E", .reason = logs[i]});
    ck_assert_str_eq(kinds[0].text, kinds[2].text);
    ck_assert_ptr_nonnull(strstr(kinds[1].text, "cannot select"));
    ck_assert_ptr_nonnull(strstr(kinds[3].text, "spirv_to_nir"));
}
END_TEST

START_TEST(an_open_folder_gives_the_findings_of_the_report)
{
    opc_run_info run = made_up_run();
    opc_recorder *recorder = open_recorder(&run, (opc_recorder_options){.out = "out"});
    for (int i = 0; i < 6; i++)
        record(recorder, i, "gpu", i < 4 ? OPC_TIMEOUT : OPC_CRASH);
    opc_findings findings;
    ck_assert_ok(opc_recorder_findings(recorder, &findings));
    ck_assert_int_eq(findings.count, 2);
    ck_assert_int_eq(findings.item[0].first.status, OPC_TIMEOUT);
    ck_assert_int_eq(mkdir("out/failures", 0777), 0);
    ck_assert_int_eq(mkdir(opc_path_in("out/failures", "%s", findings.item[1].name).text, 0777), 0);
    write_text(opc_path_in("out/failures", "%s/reduction.json", findings.item[1].name).text, "w",
               "{\"case\": \"convert src=1\", \"notes\": [\"It passes on <cpu>.\"]}");
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_FAIL);
    ck_assert_holds("stdout", "reduced: convert src=1\n");
    ck_assert_holds("out/report.html", "<li>It passes on &#60;cpu&#62;.</li>");
    opc_findings_release(&findings);
}
END_TEST

OPC_TESTS(findings)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, two_faults_are_two_findings, 0, OPC_COUNT(scenarios));
    tcase_add_test(tests, crashes_go_by_their_assertion);
    tcase_add_test(tests, generated_kernels_go_by_their_choices);
    tcase_add_test(tests, refused_builds_go_by_their_first_error);
    tcase_add_test(tests, an_open_folder_gives_the_findings_of_the_report);
}
