libsuite_a_SOURCES += conformance/devices/executor.h conformance/devices/host.c
