ref_libref_la_SOURCES += ref/ops/convert/convert.c
tier_sources += ref/ops/convert/simd.c ref/simd/ties.c ref/simd/ties.h
libsuite_a_SOURCES += conformance/ops/convert/cases.c ocl/ops/convert/launch.c
EMBEDDED_FILES += ocl/ops/convert/convert_direct.cl
