UNIT_TESTS += ocl/tests/plan.check
ocl_tests_plan_check_SOURCES = ocl/tests/folder.c ocl/tests/folder.h ocl/tests/plan.c ocl/tests/source.c
ocl_tests_plan_check_LDADD = $(TEST_LIBS)

if HAVE_OPENCL
UNIT_TESTS += ocl/tests/run.check
ocl_tests_run_check_SOURCES = ocl/tests/folder.c ocl/tests/folder.h ocl/tests/run.c \
	ocl/tests/trial.c ocl/tests/trial.h
ocl_tests_run_check_LDADD = $(TEST_LIBS)

EXTRA_PROGRAMS += ocl/tests/oclgrind
ocl_tests_oclgrind_SOURCES = ocl/tests/oclgrind.c ocl/tests/trial.c ocl/tests/trial.h
ocl_tests_oclgrind_LDADD = $(SUITE_LIBS)
CLEANFILES += ocl/tests/oclgrind$(EXEEXT) oclgrind.log

PHONY_TARGETS += oclgrind
oclgrind: ocl/tests/oclgrind$(EXEEXT)
	for more in --uninitialized ''; do \
		oclgrind --check-api --data-races --uniform-writes $$more --log oclgrind.log \
			ocl/tests/oclgrind$(EXEEXT) $(OCLGRIND_OPS) || exit; \
	done
endif
