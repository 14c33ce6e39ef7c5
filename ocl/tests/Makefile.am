UNIT_TESTS += ocl/tests/plan.check
ocl_tests_plan_check_SOURCES = ocl/tests/folder.c ocl/tests/folder.h ocl/tests/plan.c ocl/tests/source.c
ocl_tests_plan_check_LDADD = $(TEST_LIBS)

if HAVE_OPENCL
UNIT_TESTS += ocl/tests/run.check
ocl_tests_run_check_SOURCES = ocl/tests/folder.c ocl/tests/folder.h ocl/tests/run.c
ocl_tests_run_check_LDADD = $(TEST_LIBS)

EXTRA_PROGRAMS += tools/tests/oclgrind
tools_tests_oclgrind_SOURCES = tools/tests/oclgrind.c
tools_tests_oclgrind_LDADD = $(SUITE_LIBS)
CLEANFILES += tools/tests/oclgrind$(EXEEXT) oclgrind.log

PHONY_TARGETS += oclgrind
oclgrind: tools/tests/oclgrind$(EXEEXT)
	oclgrind --check-api --data-races --uniform-writes --uninitialized --log oclgrind.log \
		tools/tests/oclgrind$(EXEEXT)
endif
