ref_libref_la_SOURCES += ref/ops/pool/pool.c ref/ops/pool/pool.h ref/ops/pool/scalar.c
tier_sources += ref/ops/pool/simd.c
libsuite_a_SOURCES += conformance/ops/pool/cases.c ocl/ops/pool/launch.c
EMBEDDED_FILES += \
	ocl/ops/pool/pool_direct.cl \
	ocl/ops/pool/pool_fold.cl \
	ocl/ops/pool/pool_vector.cl
ref_tests_ref_check_SOURCES += ref/ops/pool/tests/pool.c
simulated_sources += ref/ops/pool/tests/device.c
