noinst_LIBRARIES += conformance/libconformance.a
conformance_libconformance_a_SOURCES = \
	conformance/fleet.c \
	conformance/fleet.h \
	conformance/pool.c \
	conformance/pool.h \
	conformance/probe.c \
	conformance/process.c \
	conformance/process.h \
	conformance/reduce.c \
	conformance/reduce.h \
	conformance/runner.c \
	conformance/runner.h \
	conformance/selection.c \
	conformance/selection.h \
	conformance/shrink.c \
	conformance/shrink.h \
	conformance/targets.c \
	conformance/targets.h \
	conformance/worker/channel.c \
	conformance/worker/channel.h \
	conformance/worker/host.c \
	conformance/worker/request.c \
	conformance/worker/worker.c \
	conformance/worker/worker.h
if HAVE_OPENCL
conformance_libconformance_a_SOURCES += conformance/worker/server.c
endif

EXTRA_DIST += conformance/known-faults.csv

UNIT_TESTS += conformance/tests/conformance.check
conformance_tests_conformance_check_SOURCES = conformance/tests/shrink.c
conformance_tests_conformance_check_LDADD = $(TEST_LIBS)
