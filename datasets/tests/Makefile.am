UNIT_TESTS += datasets/tests/datasets.check
datasets_tests_datasets_check_SOURCES = \
	datasets/tests/benchdnn.c \
	datasets/tests/case_file.c \
	datasets/tests/curated.c \
	datasets/tests/files.c \
	datasets/tests/files.h \
	datasets/tests/networks.c \
	datasets/tests/npy.c
datasets_tests_datasets_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += datasets/tests/batches
