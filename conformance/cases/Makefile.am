libsuite_a_SOURCES += \
	conformance/cases/chain.c conformance/cases/chain.h \
	conformance/cases/classes.c \
	conformance/cases/draft.c conformance/cases/draft.h \
	conformance/cases/level.c conformance/cases/level.h \
	conformance/cases/patterns.c conformance/cases/patterns.h \
	conformance/cases/samples.c conformance/cases/samples.h \
	conformance/cases/selection.c conformance/cases/selection.h \
	conformance/cases/tiles.c conformance/cases/tiles.h

UNIT_TESTS += conformance/cases/tests/cases.check
conformance_cases_tests_cases_check_SOURCES = conformance/cases/tests/levels.c
conformance_cases_tests_cases_check_LDADD = $(TEST_LIBS)
