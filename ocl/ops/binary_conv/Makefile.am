ocl_libocl_a_SOURCES += ocl/ops/binary_conv/launch.c
EMBEDDED_FILES += \
	ocl/ops/binary_conv/binary_conv_direct.cl \
	ocl/ops/binary_conv/binary_conv_popcount.cl \
	ocl/ops/binary_conv/binary_conv_sign.cl
