#include "datasets/lines.h"
#include "datasets/tests/files.h"

static const char *const spellings[] = {
    "convert src=2x3\nconvert src=4 type=s8\n",
    "convert src=2x3\r\nconvert src=4 type=s8\r\n",
    "convert src=2x3\rconvert src=4 type=s8",
    "\uFEFF# caf\u00e9\n\n \t\nconvert src=2x3 # \u00e9\n\uFEFFconvert src=4 type=s8#",
    "  CONVERT\tSrc=2X3\t\n\tConvert  TYPE=S8 src=4",
};

START_TEST(every_spelling_gives_the_same_cases)
{
    opc_test_cases cases = {0};
    ck_assert_ok(opc_read_case_file(opc_test_text("f", spellings[_i]), opc_test_collect, &cases));
    ck_assert_str_eq(cases.lines, spellings[0]);
}
END_TEST

static opc_status read_file(const char *path)
{
    return opc_read_case_file(path, opc_test_collect, &(opc_test_cases){0});
}

START_TEST(errors_name_file_line_and_cause)
{
    ck_assert_refused(read_file(opc_test_text("f", "# one\r\n\r\nconvert src=2 colour=red\r\n")),
                      "f:3: convert: unknown key 'colour'");
    ck_assert_refused(read_file(opc_test_write("f",
                                               "\xff\xfe"
                                               "c\0o\0",
                                               6)),
                      "f:1: a NUL byte: this is UTF-16");
    ck_assert_refused(read_file(opc_test_text("f", "convert\xc2\xa0src=2")),
                      "f:1: a character that is not ASCII");
    ck_assert_refused(read_file("absent"), "absent: No such file");
    ck_assert_refused(read_file("."), "Is a directory");
}
END_TEST

START_TEST(long_lines_name_their_limit)
{
    static char text[OPC_MAX_TEXT_LINE + 1];
    memset(text, 'x', sizeof text);
    ck_assert_refused(read_file(opc_test_write("f", text, OPC_MAX_LINE + 1)), "4 KiB");
    ck_assert_refused(read_file(opc_test_write("f", text, sizeof text)), "f:1: the line is past");
}
END_TEST

OPC_TESTS(case_file)
{
    opc_test_in_folder(tests);
    tcase_add_loop_test(tests, every_spelling_gives_the_same_cases, 0, OPC_COUNT(spellings));
    tcase_add_test(tests, errors_name_file_line_and_cause);
    tcase_add_test(tests, long_lines_name_their_limit);
}
