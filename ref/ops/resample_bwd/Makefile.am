ref_libref_la_SOURCES += ref/ops/resample_bwd/resample_bwd.c
tier_sources += ref/ops/resample_bwd/simd.c
libsuite_a_SOURCES += conformance/ops/resample_bwd/cases.c ocl/ops/resample_bwd/launch.c
EMBEDDED_FILES += \
	ocl/ops/resample_bwd/resample_bwd_direct.cl \
	ocl/ops/resample_bwd/resample_bwd_gather.cl \
	ocl/ops/resample_bwd/resample_bwd_vector.cl
