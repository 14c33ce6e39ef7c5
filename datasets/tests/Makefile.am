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

PROGRAM_TESTS += datasets/tests/golden.py
EXTRA_DIST += datasets/tests/format1 datasets/tests/install datasets/tests/pytorch_example.py

# PYTHON_WITH_TORCH must have PyTorch, NumPy and safetensors.
PYTHON_WITH_TORCH = $(PYTHON)
PHONY_TARGETS += check-pytorch check-install
check-pytorch: opcert$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) $(PYTHON_WITH_TORCH) -B $(srcdir)/datasets/tests/pytorch_example.py

check-install: dist
	CC='$(CC)' $(srcdir)/datasets/tests/install $(distdir).tar.gz \
		$$(test ! -e $(srcdir)/.git || echo $(srcdir))
