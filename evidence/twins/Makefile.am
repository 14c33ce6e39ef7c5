# `make twins` shows that no faulty sum passes a case and all its twins. `make check` tries a part.
UNIT_TESTS += evidence/twins/twins.check
evidence_twins_twins_check_SOURCES = \
	$(simulated_sources) \
	evidence/twins/trial.c \
	evidence/twins/trial.h \
	evidence/twins/twins.c
evidence_twins_twins_check_LDADD = $(SUITE_LIBS)

PHONY_TARGETS += twins
twins: evidence/twins/twins.check$(EXEEXT)
	evidence/twins/twins.check$(EXEEXT) standard
	evidence/twins/twins.check$(EXEEXT) networks

PROGRAM_TESTS += tools/tests/weak.py
