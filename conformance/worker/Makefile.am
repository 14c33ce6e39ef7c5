libsuite_a_SOURCES += \
	conformance/worker/channel.c conformance/worker/channel.h \
	conformance/worker/driver.c conformance/worker/driver.h \
	conformance/worker/request.c \
	conformance/worker/server.c \
	conformance/worker/worker.c conformance/worker/worker.h

UNIT_TESTS += conformance/worker/tests/worker.check
conformance_worker_tests_worker_check_SOURCES = conformance/worker/tests/server.c
conformance_worker_tests_worker_check_LDADD = $(TEST_LIBS)
