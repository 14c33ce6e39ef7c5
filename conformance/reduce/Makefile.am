libsuite_a_SOURCES += \
	conformance/reduce/bug_report.c \
	conformance/reduce/generated.c \
	conformance/reduce/reduce.c conformance/reduce/reduce.h \
	conformance/reduce/reduction.c conformance/reduce/reduction.h \
	conformance/reduce/statements.h \
	conformance/reduce/shrink.c conformance/reduce/shrink.h

UNIT_TESTS += conformance/reduce/tests/reduce.check
conformance_reduce_tests_reduce_check_SOURCES = conformance/reduce/tests/shrink.c
conformance_reduce_tests_reduce_check_LDADD = $(TEST_LIBS)
