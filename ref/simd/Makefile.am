noinst_LTLIBRARIES += ref/simd/libsimd.la
ref_simd_libsimd_la_SOURCES = ref/simd/tier.c ref/simd/tier.h
