check_LIBRARIES += ref/tests/libsupport.a
ref_tests_libsupport_a_SOURCES = ref/tests/support.c ref/tests/support.h

UNIT_TESTS += ref/tests/ref.check
ref_tests_ref_check_SOURCES = ref/tests/case_line.c
ref_tests_ref_check_LDADD = $(TEST_LIBS)
