ref_libref_la_SOURCES += \
	ref/ops/reduction/fill.c \
	ref/ops/reduction/reduction.c \
	ref/ops/reduction/reduction.h \
	ref/ops/reduction/scalar.c
tier_sources += ref/ops/reduction/simd.c
libsuite_a_SOURCES += conformance/ops/reduction/cases.c ocl/ops/reduction/launch.c
EMBEDDED_FILES += \
	ocl/ops/reduction/reduction_atomic.cl \
	ocl/ops/reduction/reduction_direct.cl \
	ocl/ops/reduction/reduction_fold.cl \
	ocl/ops/reduction/reduction_team.cl
ref_tests_ref_check_SOURCES += ref/ops/reduction/tests/reduction.c
simulated_sources += ref/ops/reduction/tests/device.c
