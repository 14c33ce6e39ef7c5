ref_libref_la_SOURCES += \
	ref/ops/eltwise/eltwise.c \
	ref/ops/eltwise/eltwise.h \
	ref/ops/eltwise/scalar.c
tier_sources += ref/ops/eltwise/simd.c
libsuite_a_SOURCES += conformance/ops/eltwise/cases.c ocl/ops/eltwise/launch.c
EMBEDDED_FILES += \
	ocl/ops/eltwise/eltwise_blocked.cl \
	ocl/ops/eltwise/eltwise_direct.cl \
	ocl/ops/eltwise/eltwise_fold.cl \
	ocl/ops/eltwise/eltwise_vector.cl
simulated_sources += ref/ops/eltwise/tests/device.c
