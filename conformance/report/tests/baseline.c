#include "conformance/report/pairing.h"
#include "conformance/report/tests/fixture.h"

/* The exit status of a run in which case 1 has this outcome on the driver, and the rest passes. */
static int run_against(const char *baseline, const char *device, opc_outcome status)
{
    opc_run_info run = made_up_run();
    json_object_set_new(json_array_get(run.devices, 0), "name", json_string(device));
    opc_recorder *recorder = open_recorder(
        &run, (opc_recorder_options){.baseline = baseline, .out = baseline ? NULL : "earlier"});
    record(recorder, 1, device, status);
    record(recorder, 1, "cpu:sse2", OPC_PASS);
    record(recorder, 2, device, OPC_PASS);
    return opc_recorder_close(recorder, true);
}

static const struct {
    const char *before, *after; /* the id */
    const char *accepts; /* a letter for each of pass, fail, crash, timeout, error, flaky, skip */
} lists[] = {
    {"", ",Fail\n", "-f--e--"},
    {"\xef\xbb\xbf# known\r\n\r\nName,Status\r\n\t", " , CRASH \r\n", "--c----"},
    {"", "/DIRECT,timeout", "---t---"},
    {"", "/direct/generic@GPU (LLVM 14.0.6, 256 bits),Crash # since Monday, sadly\n", "--c----"},
    {"\"", "@gpu (LLVM 15.0.6, 256 bits)\",\"Error\"\n,\n", "----e--"},
    {"", "@llvm,Fail,0.25\n", "-f--e--"},
    {"Name\tStatus\n", "@gpu (LLVM 15.0.6, 256 bits)\tCrash\t0.25\n\t\n", "--c----"},
    {"name;status\n", "@gpu (LLVM 15.0.6, 256 bits);Crash;0,25\n;\n", "--c----"},
    {"", ",\tCrash\t# rare; skip\n", "--c----"},
    {"", "@test platform 1.10,Fail\n", "-f--e--"},
    {"", "@Test Platform,Fail\n", "-f--e--"},
    {"", "@Test Platform 1.1,Fail\n", "p-----s"},
    {"", ",Flake\n", "pfctefs"},
    {"", ",Skip\n", "------s"},
    {"", "/tiled,Fail\n", "p-----s"},
    {"", "/direct/specialised,Fail\n", "p-----s"},
    {"", "@another,Fail\n", "p-----s"},
    {"#", ",Fail\n", "p-----s"},
};

START_TEST(a_list_accepts_what_it_says_and_no_more)
{
    write_text("known.csv", "w", "%s%s%s", lists[_i].before, id_of(1), lists[_i].after);
    for (int status = 0; status < OPC_OUTCOMES; status++)
        ck_assert_msg(run_against("known.csv", "gpu (LLVM 15.0.6, 256 bits)", status) ==
                          (lists[_i].accepts[status] == '-'),
                      "%s", opc_outcome_names[status]);
}
END_TEST

START_TEST(the_most_specific_name_wins)
{
    write_text("known.csv", "w", "%1$s/direct,Pass\n%1$s,Fail\n", id_of(1));
    ck_assert_int_eq(run_against("known.csv", "gpu", OPC_PASS), OPC_EXIT_PASS);
    ck_assert_int_eq(run_against("known.csv", "gpu", OPC_FAIL), OPC_EXIT_FAIL);
}
END_TEST

START_TEST(an_expected_failure_is_a_todo_and_does_not_stop_the_run)
{
    write_text("known.csv", "w", "%s,Fail\n", id_of(1));
    opc_run_info run = made_up_run();
    opc_recorder *recorder =
        open_recorder(&run, (opc_recorder_options){.baseline = "known.csv", .tap = true});
    record(recorder, 1, "gpu", OPC_FAIL);
    ck_assert(!opc_recorder_failing(recorder));
    record(recorder, 1, "cpu:sse2", OPC_FAIL);
    ck_assert(opc_recorder_failing(recorder));
    ck_assert_int_eq(opc_recorder_close(recorder, true), OPC_EXIT_FAIL);
    ck_assert_holds("stdout", " # TODO expected by the baseline\nnot ok 2 - convert direct on cpu");
}
END_TEST

START_TEST(a_bad_list_is_refused_with_its_line)
{
    static const char *const bad[][2] = {
        {"conv-0123456789ab,Broken", "unknown status 'Broken'"},
        {"conv-0123456789ab Fail", "name,Status"},
        {"conv-0123,Fail", "not a case's id"},
        {"conv-ba9876543210,Crash", "another status"},
    };
    opc_run_info run = made_up_run();
    opc_recorder *recorder;
    write_text("known.csv", "w", "conv-ba9876543210,Fail\n%s\n", bad[_i][0]);
    ck_assert_refused(
        opc_recorder_open(&run, &(opc_recorder_options){.baseline = "known.csv"}, &recorder),
        bad[_i][1]);
    ck_assert_ptr_nonnull(strstr(opc_error(), "known.csv:2"));
}
END_TEST

START_TEST(earlier_results_match_under_a_new_driver_version)
{
    static const char *const forms[] = {"earlier", "earlier/results.jsonl", "earlier/failures.csv"};
    ck_assert_int_eq(run_against(NULL, "gpu (23.1.0-devel)", OPC_CRASH), OPC_EXIT_FAIL);
    ck_assert_int_eq(run_against(forms[_i], "gpu (24.0.1)", OPC_CRASH), OPC_EXIT_PASS);
    ck_assert_int_eq(run_against(forms[_i], "gpu (24.0.1)", OPC_FAIL), OPC_EXIT_FAIL);
    ck_assert_int_eq(run_against(forms[_i], "gpu (24.0.1)", OPC_PASS), OPC_EXIT_FAIL);
    ck_assert_holds("stdout", "UNEXPECTED PASS");
}
END_TEST

START_TEST(devices_pair_only_without_doubt)
{
    json_t *run = json_pack("{s[{ss}{ss}{ss}{ss}]}", "devices", "name", "a 2.0", "name", "b",
                            "name", "c", "name", "cpu:avx2");
    json_t *earlier = json_pack("{sn sn sn}", "a 1.0", "x", "cpu:sse2");
    json_t *pairs = opc_pair_devices(run, earlier, OPC_PAIR_ANY);
    ck_assert_uint_eq(json_object_size(pairs), 1);
    ck_assert_str_eq(json_string_value(json_object_get(pairs, "a 2.0")), "a 1.0");
    json_decref(pairs);

    json_object_set_new(earlier, "B", json_null());
    pairs = opc_pair_devices(run, earlier, OPC_PAIR_ANY);
    ck_assert_uint_eq(json_object_size(pairs), 3);
    ck_assert_str_eq(json_string_value(json_object_get(pairs, "c")), "x");
    json_decref(pairs);
    json_decref(earlier);
    json_decref(run);
}
END_TEST

OPC_TESTS(baseline)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_loop_test(tests, a_list_accepts_what_it_says_and_no_more, 0, OPC_COUNT(lists));
    tcase_add_test(tests, an_expected_failure_is_a_todo_and_does_not_stop_the_run);
    tcase_add_test(tests, the_most_specific_name_wins);
    tcase_add_loop_test(tests, a_bad_list_is_refused_with_its_line, 0, 4);
    tcase_add_loop_test(tests, earlier_results_match_under_a_new_driver_version, 0, 3);
    tcase_add_test(tests, devices_pair_only_without_doubt);
}
