bin_PROGRAMS += opcert
opcert_SOURCES = tools/main.c tools/command.h
opcert_LDADD = $(SUITE_LIBS)
