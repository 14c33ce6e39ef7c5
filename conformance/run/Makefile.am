libsuite_a_SOURCES += \
	conformance/run/fleet.c conformance/run/fleet.h \
	conformance/run/history.c conformance/run/history.h \
	conformance/run/pool.c conformance/run/pool.h \
	conformance/run/probe.c \
	conformance/run/process.c conformance/run/process.h \
	conformance/run/runner.c conformance/run/runner.h \
	conformance/run/targets.c conformance/run/targets.h
