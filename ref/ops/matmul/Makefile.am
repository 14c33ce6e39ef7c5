ref_libref_la_SOURCES += \
	ref/ops/matmul/matmul.c \
	ref/ops/matmul/matmul.h \
	ref/ops/matmul/scalar.c
tier_sources += ref/ops/matmul/simd.c
libsuite_a_SOURCES += \
	conformance/ops/matmul/cases.c \
	ocl/ops/matmul/gemv.c \
	ocl/ops/matmul/launch.c \
	ocl/ops/matmul/launch.h \
	ocl/ops/matmul/tiled.c
EMBEDDED_FILES += \
	ocl/ops/matmul/matmul_blocks.cl \
	ocl/ops/matmul/matmul_direct.cl \
	ocl/ops/matmul/matmul_gemv.cl \
	ocl/ops/matmul/matmul_operands.cl \
	ocl/ops/matmul/matmul_strips.cl \
	ocl/ops/matmul/matmul_tiled.cl
simulated_sources += ref/ops/matmul/tests/device.c
ref_tests_ref_check_SOURCES += ref/ops/matmul/tests/matmul.c

if HAVE_OPENCL
PROGRAM_TESTS += ocl/ops/matmul/tests/tiles.py
endif

# These need CLBlast, and the Python package gguf.
EXTRA_PROGRAMS += evidence/crosscheck/clblast
evidence_crosscheck_clblast_SOURCES = evidence/crosscheck/clblast.c
evidence_crosscheck_clblast_LDADD = $(SUITE_LIBS) -lclblast
CLEANFILES += evidence/crosscheck/clblast$(EXEEXT)
EXTRA_DIST += evidence/crosscheck/gguf_blocks.py
PHONY_TARGETS += crosscheck-clblast crosscheck-gguf

crosscheck-clblast: evidence/crosscheck/clblast$(EXEEXT)
	evidence/crosscheck/clblast$(EXEEXT)
crosscheck-gguf: opcert$(EXEEXT)
	$(ONNX_PYTHON) -B $(srcdir)/evidence/crosscheck/gguf_blocks.py ./opcert$(EXEEXT)
