libsuite_a_SOURCES += \
	conformance/reduce/reduce.c conformance/reduce/reduce.h \
	conformance/reduce/shrink.c conformance/reduce/shrink.h

UNIT_TESTS += conformance/reduce/tests/reduce.check
conformance_reduce_tests_reduce_check_SOURCES = conformance/reduce/tests/shrink.c
conformance_reduce_tests_reduce_check_LDADD = $(TEST_LIBS)
