libsuite_a_SOURCES += \
	ocl/reducer/candidate.c ocl/reducer/candidate.h \
	ocl/reducer/edit.h \
	ocl/reducer/expressions.c \
	ocl/reducer/launches.c \
	ocl/reducer/search.c \
	ocl/reducer/statements.c

UNIT_TESTS += ocl/reducer/tests/reducer.check
ocl_reducer_tests_reducer_check_SOURCES = ocl/reducer/tests/reducer.c
ocl_reducer_tests_reducer_check_LDADD = $(TEST_LIBS)
