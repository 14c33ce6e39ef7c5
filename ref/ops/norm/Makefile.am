ref_libref_la_SOURCES += \
	ref/ops/norm/bound.c \
	ref/ops/norm/fill.c \
	ref/ops/norm/norm.c \
	ref/ops/norm/norm.h \
	ref/ops/norm/scalar.c
tier_sources += ref/ops/norm/simd.c
libsuite_a_SOURCES += conformance/ops/norm/cases.c ocl/ops/norm/launch.c
EMBEDDED_FILES += ocl/ops/norm/norm_direct.cl ocl/ops/norm/norm_row.cl ocl/ops/norm/norm_team.cl
ref_tests_ref_check_SOURCES += ref/ops/norm/tests/norm.c
simulated_sources += ref/ops/norm/tests/device.c
