ref_libref_la_SOURCES += \
	ref/ops/matmul/matmul.c \
	ref/ops/matmul/matmul.h \
	ref/ops/matmul/scalar.c
tier_sources += ref/ops/matmul/simd.c
libsuite_a_SOURCES += \
	conformance/ops/matmul/cases.c \
	ocl/ops/matmul/launch.c \
	ocl/ops/matmul/launch.h
EMBEDDED_FILES += \
	ocl/ops/matmul/matmul_blocks.cl \
	ocl/ops/matmul/matmul_direct.cl \
	ocl/ops/matmul/matmul_operands.cl
ref_tests_ref_check_SOURCES += ref/ops/matmul/tests/device.c
