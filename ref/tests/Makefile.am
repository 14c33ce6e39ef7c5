check_LIBRARIES += ref/tests/libsupport.a
ref_tests_libsupport_a_SOURCES = \
	ref/tests/draw.c \
	ref/tests/draw.h \
	ref/tests/guarded.c \
	ref/tests/guarded.h \
	ref/tests/known.c \
	ref/tests/known.h \
	ref/tests/support.c \
	ref/tests/support.h \
	ref/tests/tiers.c \
	ref/tests/tiers.h
EXTRA_DIST += ref/tests/known_answers.json

# The simulated device. Each op adds its kernel.
simulated_sources = ref/tests/device.h ref/tests/device_math.c ref/tests/device_ops.c

UNIT_TESTS += ref/tests/ref.check
ref_tests_ref_check_SOURCES = \
	$(simulated_sources) \
	ref/tests/api.c \
	ref/tests/callers.c \
	ref/tests/case_line.c \
	ref/tests/comparison.c \
	ref/tests/fills.c \
	ref/tests/identities.c \
	ref/tests/intervals.c \
	ref/tests/known_answers.c \
	ref/tests/layouts.c \
	ref/tests/ties.c \
	ref/tests/types.c \
	ref/tests/values.c
ref_tests_ref_check_LDADD = $(TEST_LIBS)
