ref_libref_la_SOURCES += ref/ops/rope/rope.c ref/ops/rope/rope.h
tier_sources += ref/ops/rope/simd.c
libsuite_a_SOURCES += conformance/ops/rope/cases.c ocl/ops/rope/launch.c
EMBEDDED_FILES += \
	ocl/ops/rope/rope_direct.cl \
	ocl/ops/rope/rope_vector.cl
ref_tests_ref_check_SOURCES += ref/ops/rope/tests/rope.c
simulated_sources += ref/ops/rope/tests/device.c
