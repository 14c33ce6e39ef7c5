libsuite_a_SOURCES += conformance/devices/executor.h conformance/devices/host.c \
	conformance/devices/program.c conformance/devices/program.h conformance/devices/program_reader.c
