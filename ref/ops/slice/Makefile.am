ref_libref_la_SOURCES += ref/ops/slice/slice.c ref/ops/slice/slice.h
tier_sources += ref/ops/slice/simd.c
libsuite_a_SOURCES += conformance/ops/slice/cases.c ocl/ops/slice/launch.c
EMBEDDED_FILES += \
	ocl/ops/slice/slice_direct.cl \
	ocl/ops/slice/slice_vector.cl
ref_tests_ref_check_SOURCES += ref/ops/slice/tests/slice.c
