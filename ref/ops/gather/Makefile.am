ref_libref_la_SOURCES += ref/ops/gather/gather.c ref/ops/gather/gather.h
tier_sources += ref/ops/gather/simd.c
libsuite_a_SOURCES += conformance/ops/gather/cases.c ocl/ops/gather/launch.c
EMBEDDED_FILES += \
	ocl/ops/gather/gather_direct.cl \
	ocl/ops/gather/gather_vector.cl
ref_tests_ref_check_SOURCES += ref/ops/gather/tests/gather.c
