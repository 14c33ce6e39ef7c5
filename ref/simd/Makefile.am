# The same sources make one convenience library for each tier, with that tier's flags.
tier_sources = \
	ref/ops/binary_conv/simd.c \
	ref/ops/broadcast/simd.c \
	ref/ops/conv/simd.c \
	ref/ops/conv/simd.h \
	ref/ops/conv/simd_int8.c \
	ref/ops/conv/simd_multiply.c \
	ref/ops/conv/simd_product.c \
	ref/ops/conv/simd_window.c \
	ref/ops/convert/simd.c \
	ref/ops/eltwise/simd.c \
	ref/ops/resample/simd.c \
	ref/ops/resample/simd.h \
	ref/ops/resample/simd_blend.c \
	ref/ops/resample_bwd/simd.c \
	ref/simd/block.h \
	ref/simd/element.h \
	ref/simd/output.c \
	ref/simd/post.c \
	ref/simd/range.c \
	ref/simd/range.h \
	ref/simd/run.c \
	ref/simd/sharp.c \
	ref/simd/sink.h \
	ref/simd/skip.c \
	ref/simd/skip.h \
	ref/simd/tasks.c \
	ref/simd/values.c \
	ref/simd/vec.h \
	ref/simd/view.c \
	ref/simd/view.h

noinst_LTLIBRARIES += ref/simd/libsimd.la
ref_simd_libsimd_la_SOURCES = ref/simd/tier.c ref/simd/tier.h
ref_simd_libsimd_la_LIBADD = $(tier_libs)
noinst_LTLIBRARIES += $(tier_libs)
tier_libs =

if X86_64
tier_libs += ref/simd/libsse2.la ref/simd/libavx2.la ref/simd/libavx512.la
ref_simd_libsse2_la_SOURCES = $(tier_sources) ref/simd/sse2.h
ref_simd_libsse2_la_CFLAGS = $(AM_CFLAGS) -msse2
ref_simd_libavx2_la_SOURCES = $(tier_sources) ref/simd/avx2.h
ref_simd_libavx2_la_CFLAGS = $(AM_CFLAGS) -DOPC_TIER_AVX2 -mavx2 -mfma -mf16c
ref_simd_libavx512_la_SOURCES = $(tier_sources) ref/simd/avx512.h
ref_simd_libavx512_la_CFLAGS = $(AM_CFLAGS) -DOPC_TIER_AVX512 -mavx512f -mavx512bw -mavx512dq -mavx512vl
endif

if AARCH64
tier_libs += ref/simd/libneon.la
ref_simd_libneon_la_SOURCES = $(tier_sources) ref/simd/neon.h
ref_simd_libneon_la_CFLAGS = $(AM_CFLAGS)
endif

UNIT_TESTS += ref/simd/tests/simd.check
ref_simd_tests_simd_check_SOURCES = \
	ref/simd/tests/random_case.c \
	ref/simd/tests/random_case.h \
	ref/simd/tests/same_bits.c \
	ref/simd/tests/skip.c
ref_simd_tests_simd_check_LDADD = $(TEST_LIBS)

EXTRA_DIST += tools/check-neon
