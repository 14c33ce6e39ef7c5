ocl_libocl_a_SOURCES += \
	ocl/ops/conv/1x1_subgroup.c \
	ocl/ops/conv/depthwise.c \
	ocl/ops/conv/launch.c \
	ocl/ops/conv/launch.h \
	ocl/ops/conv/tiled.c
EMBEDDED_FILES += \
	ocl/ops/conv/conv_1x1_subgroup.cl \
	ocl/ops/conv/conv_depthwise.cl \
	ocl/ops/conv/conv_direct.cl \
	ocl/ops/conv/conv_sum.cl \
	ocl/ops/conv/conv_taps.cl \
	ocl/ops/conv/conv_tiled.cl

if HAVE_OPENCL
PROGRAM_TESTS += ocl/ops/conv/tests/tiles.py
endif
