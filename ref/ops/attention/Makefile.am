ref_libref_la_SOURCES += \
	ref/ops/attention/attention.c \
	ref/ops/attention/attention.h \
	ref/ops/attention/bound.c \
	ref/ops/attention/fill.c \
	ref/ops/attention/scalar.c
tier_sources += ref/ops/attention/simd.c
libsuite_a_SOURCES += conformance/ops/attention/cases.c ocl/ops/attention/launch.c
EMBEDDED_FILES += \
	ocl/ops/attention/attention_direct.cl \
	ocl/ops/attention/attention_rows.cl \
	ocl/ops/attention/attention_tiled.cl
ref_tests_ref_check_SOURCES += ref/ops/attention/tests/attention.c
simulated_sources += ref/ops/attention/tests/device.c
