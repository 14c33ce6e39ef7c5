ref_libref_la_SOURCES += \
	ref/ops/resample/resample.c \
	ref/ops/resample/resample.h \
	ref/ops/resample/scalar.c \
	ref/ops/resample/taps.c
tier_sources += ref/ops/resample/simd.c ref/ops/resample/simd.h ref/ops/resample/simd_blend.c
libsuite_a_SOURCES += \
	conformance/ops/resample/cases.c \
	conformance/ops/resample/coordinates.c \
	conformance/ops/resample/coordinates.h \
	ocl/ops/resample/launch.c \
	ocl/ops/resample/launch.h
EMBEDDED_FILES += \
	ocl/ops/resample/resample_direct.cl \
	ocl/ops/resample/resample_taps.cl \
	ocl/ops/resample/resample_vector.cl
simulated_sources += ref/ops/resample/tests/device.c
