EXTRA_PROGRAMS += evidence/generator/survey
evidence_generator_survey_SOURCES = evidence/generator/survey.c
evidence_generator_survey_LDADD = $(SUITE_LIBS)
CLEANFILES += evidence/generator/survey$(EXEEXT)

SURVEY_KERNELS = 20000

PHONY_TARGETS += survey-kernels
survey-kernels: evidence/generator/survey$(EXEEXT)
	evidence/generator/survey$(EXEEXT) $(SURVEY_KERNELS)

if HAVE_OPENCL
EXTRA_PROGRAMS += evidence/generator/grind
evidence_generator_grind_SOURCES = evidence/generator/grind.c ocl/tests/trial.c ocl/tests/trial.h
evidence_generator_grind_LDADD = $(SUITE_LIBS)
CLEANFILES += evidence/generator/grind$(EXEEXT)

OCLGRIND_KERNELS = 2000

PHONY_TARGETS += oclgrind-kernels
oclgrind-kernels: evidence/generator/grind$(EXEEXT)
	oclgrind --check-api --data-races --uniform-writes --uninitialized \
		evidence/generator/grind$(EXEEXT) $(OCLGRIND_KERNELS)
endif
