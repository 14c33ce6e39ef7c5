ref_libref_la_SOURCES += \
	ref/ops/softmax/mask.c \
	ref/ops/softmax/scalar.c \
	ref/ops/softmax/softmax.c \
	ref/ops/softmax/softmax.h \
	ref/ops/softmax/weights.c \
	ref/ops/softmax/weights.h
tier_sources += ref/ops/softmax/simd.c ref/ops/softmax/simd.h
libsuite_a_SOURCES += conformance/ops/softmax/cases.c ocl/ops/softmax/launch.c
EMBEDDED_FILES += \
	ocl/ops/softmax/softmax_direct.cl \
	ocl/ops/softmax/softmax_row.cl \
	ocl/ops/softmax/softmax_team.cl
ref_tests_ref_check_SOURCES += ref/ops/softmax/tests/softmax.c
simulated_sources += ref/ops/softmax/tests/device.c ref/ops/softmax/tests/device.h
