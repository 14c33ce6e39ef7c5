conformance_libconformance_a_SOURCES += \
	conformance/cases/chain.c conformance/cases/chain.h \
	conformance/cases/classes.c \
	conformance/cases/draft.c conformance/cases/draft.h \
	conformance/cases/level.c conformance/cases/level.h \
	conformance/cases/samples.c conformance/cases/samples.h \
	conformance/cases/tiles.c conformance/cases/tiles.h \
	conformance/ops/binary_conv.c \
	conformance/ops/broadcast.c \
	conformance/ops/conv.c \
	conformance/ops/conv_geometry.c conformance/ops/conv_geometry.h \
	conformance/ops/convert.c \
	conformance/ops/eltwise.c \
	conformance/ops/resample.c \
	conformance/ops/resample_bwd.c \
	conformance/ops/resample_coordinates.c conformance/ops/resample_coordinates.h

UNIT_TESTS += conformance/cases/tests/cases.check
conformance_cases_tests_cases_check_SOURCES = conformance/cases/tests/levels.c
conformance_cases_tests_cases_check_LDADD = $(TEST_LIBS)
