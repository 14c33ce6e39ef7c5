ref_libref_la_SOURCES += \
	ref/ops/conv/conv.c \
	ref/ops/conv/conv.h \
	ref/ops/conv/geometry.c \
	ref/ops/conv/scalar.c
tier_sources += ref/ops/conv/simd.c
libsuite_a_SOURCES += \
	conformance/ops/conv/cases.c \
	conformance/ops/conv/geometry.c \
	conformance/ops/conv/geometry.h \
	conformance/ops/conv/sums.c \
	conformance/ops/conv/sums.h \
	ocl/ops/conv/1x1_subgroup.c \
	ocl/ops/conv/depthwise.c \
	ocl/ops/conv/image.c \
	ocl/ops/conv/launch.c \
	ocl/ops/conv/launch.h \
	ocl/ops/conv/tiled.c \
	ocl/ops/conv/tiling.c \
	ocl/ops/conv/tiling.h
EMBEDDED_FILES += \
	ocl/ops/conv/conv_1x1_subgroup.cl \
	ocl/ops/conv/conv_depthwise.cl \
	ocl/ops/conv/conv_direct.cl \
	ocl/ops/conv/conv_image.cl \
	ocl/ops/conv/conv_sum.cl \
	ocl/ops/conv/conv_taps.cl \
	ocl/ops/conv/conv_tile.cl \
	ocl/ops/conv/conv_tiled.cl
simulated_sources += ref/ops/conv/tests/device.c
ocl_tests_plan_check_SOURCES += ocl/ops/conv/tests/khronos.c

if HAVE_OPENCL
PROGRAM_TESTS += ocl/ops/conv/tests/tiles.py
endif
