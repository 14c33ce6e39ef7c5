bin_PROGRAMS += opcert
opcert_SOURCES = tools/bench.c tools/command.h tools/devices.c tools/eval.c tools/fleet_options.c \
	tools/help.c tools/list.c tools/main.c tools/options.c tools/reduce.c tools/run.c \
	tools/selection_options.c
opcert_LDADD = $(SUITE_LIBS)

dist_man_MANS = tools/opcert.1
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = tools/completion/opcert

EXTRA_DIST += tools/bootstrap tools/known-faults tools/tests/harness.py
PROGRAM_TESTS += tools/tests/commands.py
if HAVE_OPENCL
PROGRAM_TESTS += tools/tests/drivers.py tools/tests/survival.py
DRIVER_TESTS += tools/standard.tap
endif
