#include "conformance/plan/files.h"

#include "ocl/tests/folder.h"
#include "ref/tests/support.h"

START_TEST(embedded_names_are_unique_and_replaceable)
{
    int count = 0;
    for (; opc_embedded_files[count].name; count++)
        for (int i = 0; i < count; i++)
            ck_assert_str_ne(opc_embedded_files[i].name, opc_embedded_files[count].name);
    ck_assert_int_le(count, OPC_COUNT((opc_files){0}.replacement));
}
END_TEST

/* Quotes, backslashes and question marks all pass through awk and a C string. */
START_TEST(the_source_tree_replaces_each_kernel_with_itself)
{
    opc_files files = {0};
    ck_assert_ok(opc_files_replace(&files, opc_test_path("ocl")));
    for (const opc_embedded_file *file = opc_embedded_files; file->name; file++) {
        const char *text = opc_files_text(&files, file->name);
        ck_assert_int_eq(text != file->text, opc_is_kernel_file(file->name));
        ck_assert_msg(!strcmp(text, file->text), "%s differs", file->name);
    }
    opc_files_release(&files);
}
END_TEST

START_TEST(a_replacement_may_have_a_bom_and_any_letter_case)
{
    opc_test_write("saved", "POST.CL", "\xef\xbb\xbf// mine\r\n");
    opc_test_write("saved", "notes.txt", "not a kernel");
    opc_files files = {0};
    ck_assert_ok(opc_files_replace(&files, opc_test_folder("saved")));
    ck_assert_str_eq(opc_files_text(&files, "post.cl"), "// mine\r\n");
    ck_assert_ptr_nonnull(strstr(opc_files_text(&files, "base.cl"), "#define ARGS"));
    opc_files_release(&files);
}
END_TEST

START_TEST(a_folder_that_would_silently_change_nothing_is_refused)
{
    opc_files files = {0};
    ck_assert_refused(opc_files_replace(&files, "no/such/folder"), "cannot read no/such/folder");
    ck_assert_refused(opc_files_replace(&files, opc_test_folder("empty")), "holds no .cl file");
    opc_test_write("typo", "conv_drect.cl", "");
    ck_assert_refused(opc_files_replace(&files, opc_test_folder("typo")),
                      "conv_drect.cl replaces nothing");
    opc_test_write("twice", "base.cl", "");
    opc_test_write("twice/old", "base.cl", "");
    ck_assert_refused(opc_files_replace(&files, opc_test_folder("twice")),
                      "second file of that name");
    opc_files_release(&files);
}
END_TEST

OPC_TESTS(source)
{
    tcase_add_unchecked_fixture(tests, opc_test_folder_make, opc_test_folder_remove);
    tcase_add_test(tests, embedded_names_are_unique_and_replaceable);
    tcase_add_test(tests, the_source_tree_replaces_each_kernel_with_itself);
    tcase_add_test(tests, a_replacement_may_have_a_bom_and_any_letter_case);
    tcase_add_test(tests, a_folder_that_would_silently_change_nothing_is_refused);
}
