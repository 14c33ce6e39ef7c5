ref_libref_la_SOURCES += ref/ops/permute/permute.c ref/ops/permute/permute.h
tier_sources += ref/ops/permute/simd.c
libsuite_a_SOURCES += conformance/ops/permute/cases.c ocl/ops/permute/launch.c
EMBEDDED_FILES += ocl/ops/permute/permute_direct.cl ocl/ops/permute/permute_tiled.cl
ref_tests_ref_check_SOURCES += ref/ops/permute/tests/permute.c
ref_simd_tests_simd_check_SOURCES += ref/ops/permute/tests/tiles.c
