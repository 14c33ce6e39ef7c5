ref_libref_la_SOURCES += ref/ops/concat/concat.c ref/ops/concat/concat.h
tier_sources += ref/ops/concat/simd.c
libsuite_a_SOURCES += conformance/ops/concat/cases.c ocl/ops/concat/launch.c
EMBEDDED_FILES += \
	ocl/ops/concat/concat_direct.cl \
	ocl/ops/concat/concat_vector.cl
ref_tests_ref_check_SOURCES += ref/ops/concat/tests/concat.c
