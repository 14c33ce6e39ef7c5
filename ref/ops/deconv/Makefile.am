ref_libref_la_SOURCES += \
	ref/ops/deconv/deconv.c \
	ref/ops/deconv/deconv.h \
	ref/ops/deconv/scalar.c
tier_sources += ref/ops/deconv/simd.c
libsuite_a_SOURCES += conformance/ops/deconv/cases.c ocl/ops/deconv/launch.c
EMBEDDED_FILES += ocl/ops/deconv/deconv_direct.cl
simulated_sources += ref/ops/deconv/tests/device.c
ref_tests_ref_check_SOURCES += ref/ops/deconv/tests/deconv.c
