ref_libref_la_SOURCES += \
	ref/ops/broadcast/broadcast.c \
	ref/ops/broadcast/broadcast.h \
	ref/ops/broadcast/scalar.c
tier_sources += ref/ops/broadcast/simd.c
libsuite_a_SOURCES += conformance/ops/broadcast/cases.c ocl/ops/broadcast/launch.c
EMBEDDED_FILES += ocl/ops/broadcast/broadcast_direct.cl
