ref_libref_la_SOURCES += \
	ref/ops/binary_conv/binary_conv.c \
	ref/ops/binary_conv/binary_conv.h \
	ref/ops/binary_conv/scalar.c
tier_sources += ref/ops/binary_conv/simd.c
libsuite_a_SOURCES += conformance/ops/binary_conv/cases.c ocl/ops/binary_conv/launch.c
EMBEDDED_FILES += \
	ocl/ops/binary_conv/binary_conv_direct.cl \
	ocl/ops/binary_conv/binary_conv_popcount.cl \
	ocl/ops/binary_conv/binary_conv_sign.cl
simulated_sources += ref/ops/binary_conv/tests/device.c
