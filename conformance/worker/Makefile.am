libsuite_a_SOURCES += \
	conformance/worker/channel.c conformance/worker/channel.h \
	conformance/worker/driver.c conformance/worker/driver.h \
	conformance/worker/request.c \
	conformance/worker/server.c \
	conformance/worker/worker.c conformance/worker/worker.h
