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
