#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "conformance/report/tests/fixture.h"

#define TO_FOLDER ((opc_recorder_options){.out = "out"})
#define RESUMING ((opc_recorder_options){.out = "out", .resume = true})

START_TEST(each_outcome_gives_its_exit_status)
{
    static const int wanted[OPC_OUTCOMES] = {0, 1, 1, 1, 1, 1, 77};
    opc_run_info run = made_up_run();
    opc_recorder *recorder = open_recorder(&run, (opc_recorder_options){.tap = true});
    record(recorder, 1, "cpu:sse2", OPC_PASS);
    record(recorder, 1, "gpu", (opc_outcome)_i);
    ck_assert_int_eq(opc_recorder_close(recorder, true), wanted[_i]);
    ck_assert_holds("stdout", wanted[_i] ? "\nnot ok 3 - verdict" : "\nok 3 - verdict");
}
END_TEST

static void pass_every_variant(opc_recorder *recorder)
{
    for (int op = 0; op < OPC_OPS; op++) {
        for (const opc_variant *const *v = opc_variants_of(opc_ops[op]); *v; v++) {
            opc_case c;
            opc_test_case(&c, "%s", (*v)->example);
            opc_check check = {c.id, c.line, "gpu", (*v)->name, "generic", .status = OPC_PASS};
            ck_assert_ok(opc_recorder_add(recorder, &c, &check));
        }
    }
}

START_TEST(only_a_whole_stock_full_run_is_certified)
{
    opc_run_info run = made_up_run();
    opc_recorder_options options = TO_FOLDER;
    json_t *broken = json_pack("[{ss ss}]", "icd", "x.icd", "reason", "SIGSEGV");
    int status = OPC_EXIT_PASS;
    switch (_i) {
    case 1: run.level = "standard"; break;
    case 2: run.level = NULL; break;
    case 3: run.filtered = true; break;
    case 4: run.shards = 2; break;
    case 5: run.build_options = "-cl-mad-enable"; break;
    case 6: run.kernel_dir = "kernels"; break;
    case 7: run.minutes = 1; break;
    case 8: json_object_set_new(json_array_get(run.devices, 0), "type", json_string("host")); break;
    case 9: json_array_append_new(run.devices, json_pack("{ss}", "name", "idle")); break;
    case 10: write_text(options.baseline = "known", "w", "%s,Fail\n", id_of(2)); break;
    case 11: run.broken_drivers = broken, status = OPC_EXIT_FAIL; break;
    case 12: run.checks = 3000, status = OPC_EXIT_FAIL; break;
    case 13: status = OPC_EXIT_FAIL; break;
    case 14: run.driver_missing = true, status = OPC_EXIT_UNTESTED; break;
    }
    opc_recorder *recorder = open_recorder(&run, options);
    record(recorder, 1, "gpu", OPC_PASS);
    record(recorder, 2, "gpu", _i == 10 ? OPC_FAIL : OPC_PASS);
    pass_every_variant(recorder);
    ck_assert_int_eq(opc_recorder_close(recorder, _i != 13), status);
    ck_assert_int_eq(strcasestr(contents("out/report.html"), "certified") != NULL, _i == 0);
    ck_assert_int_eq(strcasestr(contents("stdout"), "certified") != NULL, _i == 0);
    ck_assert_int_eq(occurrences(contents("out/junit.xml"), "<error"), status != OPC_EXIT_PASS);
    json_decref(broken);
}
END_TEST

START_TEST(a_folder_is_never_overwritten_or_shared)
{
    opc_run_info run = made_up_run();
    opc_recorder *first = open_recorder(&run, TO_FOLDER), *second;
    record(first, 1, "gpu", OPC_PASS);
    ck_assert_refused(opc_recorder_open(&run, &RESUMING, &second), "another run is writing");
    ck_assert_int_eq(opc_recorder_close(first, true), OPC_EXIT_PASS);
    ck_assert_refused(opc_recorder_open(&run, &TO_FOLDER, &second), "already holds results");
    ck_assert_holds("out/results.jsonl", id_of(1));
    opc_recorder_options here = {.out = ".", .resume = true};
    ck_assert_refused(opc_recorder_open(&run, &here, &second), "not empty");
    ck_assert_int_ne(access("results.jsonl", F_OK), 0);
}
END_TEST

START_TEST(resuming_cuts_a_torn_line_and_keeps_earlier_failures)
{
    opc_run_info run = made_up_run();
    run.checks = 2;
    opc_recorder *recorder = open_recorder(&run, RESUMING);
    record(recorder, 1, "gpu", OPC_FAIL);
    opc_recorder_abandon(recorder);
    write_text("out/results.jsonl", "a", "{\"id\":\"%s\",\"ca", id_of(2));

    recorder = open_recorder(&run, RESUMING);
    ck_assert(opc_recorder_has(
        recorder,
        &(opc_check){.id = id_of(1), .device = "gpu", .variant = "direct", .build = "generic"}));
    ck_assert(!opc_recorder_has(recorder, &(opc_check){.id = id_of(1),
                                                       .device = "gpu",
                                                       .variant = "direct",
                                                       .build = "specialised"}));
    ck_assert(!opc_recorder_has(
        recorder,
        &(opc_check){.id = id_of(2), .device = "gpu", .variant = "direct", .build = "generic"}));
    record(recorder, 2, "gpu", OPC_PASS);
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_FAIL);
    ck_assert_holds("stdout", "FAILED: 1 of 2 checks failed.");
    ck_assert_int_eq(occurrences(contents("out/results.jsonl"), "{\"id\""), 2);
    ck_assert_holds("out/failures.csv", "/direct/generic@gpu,Fail\n");
}
END_TEST

START_TEST(resuming_another_run_is_refused)
{
    static const char *const causes[] = {
        "seed is 2 and not 1", "selection",   "driver_version", "kernels differ",
        "'gpu' is missing",    "shards is 2", "build_options"};
    opc_run_info run = made_up_run();
    opc_recorder *recorder = open_recorder(&run, TO_FOLDER);
    opc_recorder_abandon(recorder);
    json_t *device = json_array_get(run.devices, 0);
    switch (_i) {
    case 0: run.seed = 2; break;
    case 1: run.selection = "other"; break;
    case 2: json_object_set_new(device, "driver_version", json_string("1.1")); break;
    case 3: json_object_clear(json_object_get(device, "kernels")); break;
    case 4: json_array_remove(run.devices, 0); break;
    case 5: run.shards = 2; break;
    case 6: run.build_options = "-w"; break;
    }
    ck_assert_refused(opc_recorder_open(&run, &RESUMING, &recorder), causes[_i]);
}
END_TEST

START_TEST(a_full_disk_leaves_whole_lines_and_no_pass)
{
    opc_run_info run = made_up_run();
    opc_recorder *recorder = open_recorder(&run, TO_FOLDER);
    record(recorder, 1, "gpu", OPC_PASS);
    opc_case c;
    opc_test_case(&c, "convert src=5");
    opc_check check = {c.id, c.line, "gpu", "direct", "generic", .status = OPC_PASS};
    size_t whole = strlen(contents("out/results.jsonl"));

    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){whole + 20, before.rlim_max});
    opc_status status = opc_recorder_add(recorder, &c, &check);
    setrlimit(RLIMIT_FSIZE, &before);

    ck_assert_refused(status, "cannot write out/results.jsonl");
    ck_assert_uint_eq(strlen(contents("out/results.jsonl")), whole);
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_FAIL);
    ck_assert_holds("out/run.json", "\"complete\": false");
}
END_TEST

START_TEST(thousands_of_failures_make_a_short_log_and_small_reports)
{
    opc_run_info run = made_up_run();
    opc_recorder *recorder = open_recorder(&run, TO_FOLDER);
    for (int i = 0; i < 2000; i++)
        record(recorder, i, "gpu", OPC_FAIL);
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_FAIL);
    ck_assert_int_lt(occurrences(contents("stdout"), "\n"), 60);
    ck_assert_holds("stdout", "Finding 1 of 1");
    ck_assert_holds("stdout", "2,000 failures on gpu");
    ck_assert_uint_lt(strlen(contents("out/junit.xml")), 4000);
    ck_assert_uint_lt(strlen(contents("out/report.html")), 40000);
    ck_assert_int_eq(occurrences(contents("out/failures.csv"), "\n"), 2000);
}
END_TEST

START_TEST(a_drivers_bytes_stay_text)
{
    const char *name = "it's\033[2J\nok 9 # SKIP <b>";
    opc_run_info run = made_up_run();
    run.build_options = "-DA='b c'";
    json_object_set_new(json_array_get(run.devices, 0), "name", json_string(name));
    opc_recorder *recorder = open_recorder(&run, (opc_recorder_options){"out", .tap = true});
    opc_case c;
    opc_test_case(&c, "convert src=5");
    opc_check check = {c.id,      c.line,
                       name,      "direct",
                       "generic", .status = OPC_ERROR,
                       "CL_\xff", .reason = "caf\xc3\xa9 \xc3(\r\nBail out!\a"};
    ck_assert_ok(opc_recorder_add(recorder, &c, &check));
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_FAIL);
    ck_assert_ptr_null(strpbrk(contents("stdout"), "\033\a\r\xff"));
    ck_assert_holds("stdout", "#     caf\xc3\xa9 \\xc3(\n#     Bail out!\\x07\n");
    ck_assert_holds("stdout",
                    "\nnot ok 1 - convert direct on it's\\x1b[2J\\x0aok 9 \\# SKIP <b>: ");
    ck_assert_holds("stdout",
                    "opcert run 'convert src=5' --device $'it\\'s\\x1b[2J\\x0aok 9 # SKIP "
                    "<b>' --variant direct --build generic --build-options "
                    "'-DA='\\''b c'\\'''\n");
    ck_assert_holds("out/results.jsonl", "\"cause\":\"CL_\\\\xff\"");

    recorder = open_recorder(&run, (opc_recorder_options){.baseline = "out/failures.csv"});
    ck_assert_ok(opc_recorder_add(recorder, &c, &check));
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_PASS);
}
END_TEST

START_TEST(a_verdict_survives_its_json)
{
    opc_case c;
    opc_result *result;
    opc_test_case(&c, "convert src=2x3");
    ck_assert_ok(opc_reference(&c, NULL, OPC_STRICT, &result));
    float output[6];
    memcpy(output, opc_result_expected(result), sizeof output);
    output[5] += 1;
    opc_verdict verdict;
    opc_judge_dense(result, output, &verdict);
    char reason[512];
    opc_text text = opc_text_over(reason, sizeof reason);
    opc_check check = {c.id, c.line, "gpu", "direct", .build = "generic"}, back;
    opc_check_set_verdict(&check, result, output, &verdict, &text);
    json_t *object = opc_check_to_json(&check);
    ck_assert_ok(opc_check_from_json(object, &back));
    ck_assert_int_eq(back.status, OPC_FAIL);
    ck_assert_str_eq(back.cause, "wrong value");
    ck_assert_ptr_nonnull(strstr(back.reason, "[1, 2] expected"));
    ck_assert_uint_eq(strlen(back.hash), 16);
    ck_assert_double_gt(back.budget_used, 1);
    ck_assert(back.map_width == 3 && back.map_height == 2 && back.map[0] == 0 && back.map[1] == 4);
    json_decref(object);
    opc_result_free(result);
}
END_TEST

START_TEST(coverage_counts_cases_and_not_checks)
{
    opc_run_info run = made_up_run();
    opc_recorder *recorder = open_recorder(&run, (opc_recorder_options){0});
    for (int i = 0; i < 3 * OPC_BUILDS; i++) {
        opc_case c;
        opc_test_case(&c, "convert src=1x1x4 halo=1 seed=%d", i % 3);
        opc_check check = {c.id, c.line, "gpu", "direct", opc_build_names[i / 3], .open = 2};
        check.weak = i % 3 == 0;
        ck_assert_ok(opc_recorder_add(recorder, &c, &check));
    }
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_PASS);
    ck_assert_holds("stdout", "source_halo 3");
    ck_assert_holds("stdout", "3 cases ran, 1 of them weak");
    ck_assert_holds("stdout", "6 open elements");
}
END_TEST

OPC_TESTS(recorder)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, each_outcome_gives_its_exit_status, 0, OPC_OUTCOMES);
    tcase_add_loop_test(tests, only_a_whole_stock_full_run_is_certified, 0, 15);
    tcase_add_test(tests, a_folder_is_never_overwritten_or_shared);
    tcase_add_test(tests, resuming_cuts_a_torn_line_and_keeps_earlier_failures);
    tcase_add_loop_test(tests, resuming_another_run_is_refused, 0, 7);
    tcase_add_test(tests, a_full_disk_leaves_whole_lines_and_no_pass);
    tcase_add_test(tests, thousands_of_failures_make_a_short_log_and_small_reports);
    tcase_add_test(tests, a_drivers_bytes_stay_text);
    tcase_add_test(tests, a_verdict_survives_its_json);
    tcase_add_test(tests, coverage_counts_cases_and_not_checks);
}
