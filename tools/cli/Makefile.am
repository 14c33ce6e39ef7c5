bin_PROGRAMS += opcert
opcert_SOURCES = \
	tools/cli/abbreviations.c \
	tools/cli/bench.c \
	tools/cli/command.h \
	tools/cli/devices.c \
	tools/cli/diff.c \
	tools/cli/eval.c \
	tools/cli/fleet_options.c \
	tools/cli/golden.c \
	tools/cli/golden.h \
	tools/cli/golden_compare.c \
	tools/cli/golden_write.c \
	tools/cli/help.c \
	tools/cli/kernel.c \
	tools/cli/launch.c \
	tools/cli/list.c \
	tools/cli/main.c \
	tools/cli/options.c \
	tools/cli/reduce.c \
	tools/cli/report.c \
	tools/cli/run.c \
	tools/cli/selection_options.c
opcert_LDADD = $(SUITE_LIBS)

dist_man_MANS = tools/cli/opcert.1
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = tools/cli/completion/opcert
