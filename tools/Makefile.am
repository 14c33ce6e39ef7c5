bin_PROGRAMS += opcert
opcert_SOURCES = tools/bench.c tools/command.h tools/devices.c tools/eval.c tools/fleet_options.c \
	tools/help.c tools/list.c tools/main.c tools/options.c tools/reduce.c tools/run.c \
	tools/selection_options.c
opcert_LDADD = $(SUITE_LIBS)

EXTRA_DIST += tools/tests/harness.py
if HAVE_OPENCL
DRIVER_TESTS += tools/standard.tap
endif
