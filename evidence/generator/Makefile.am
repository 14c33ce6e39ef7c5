EXTRA_PROGRAMS += evidence/generator/survey
evidence_generator_survey_SOURCES = evidence/generator/survey.c
evidence_generator_survey_LDADD = $(SUITE_LIBS)
CLEANFILES += evidence/generator/survey$(EXEEXT)

SURVEY_KERNELS = 20000

PHONY_TARGETS += survey-kernels
survey-kernels: evidence/generator/survey$(EXEEXT)
	evidence/generator/survey$(EXEEXT) $(SURVEY_KERNELS)
