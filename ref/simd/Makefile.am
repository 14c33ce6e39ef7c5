# The same sources make one convenience library for each tier, with that tier's flags.
tier_sources = \
	ref/simd/block.h \
	ref/simd/contraction/bytes.c \
	ref/simd/contraction/contraction.h \
	ref/simd/contraction/filters.c \
	ref/simd/contraction/floats.c \
	ref/simd/contraction/multiply.c \
	ref/simd/contraction/schedule.c \
	ref/simd/contraction/window.c \
	ref/simd/element.h \
	ref/simd/epilogue.h \
	ref/simd/exact.c \
	ref/simd/output.c \
	ref/simd/post.c \
	ref/simd/range.c \
	ref/simd/range.h \
	ref/simd/run.c \
	ref/simd/skip.c \
	ref/simd/skip.h \
	ref/simd/tasks.c \
	ref/simd/values.c \
	ref/simd/vec.h \
	ref/simd/view.c \
	ref/simd/view.h

noinst_LTLIBRARIES += ref/simd/libsimd.la
ref_simd_libsimd_la_SOURCES = ref/simd/tier.c
ref_simd_libsimd_la_LIBADD = $(tier_libs)
noinst_LTLIBRARIES += $(tier_libs)
tier_libs =

if X86_64
# gcc may pass a value through an MMX register, which spoils the caller's next long double.
tier_libs += ref/simd/libsse2.la ref/simd/libavx2.la ref/simd/libavx512.la
ref_simd_libsse2_la_SOURCES = $(tier_sources) ref/simd/sse2.h
ref_simd_libsse2_la_CFLAGS = $(AM_CFLAGS) -mno-mmx -msse2
ref_simd_libavx2_la_SOURCES = $(tier_sources) ref/simd/avx2.h
ref_simd_libavx2_la_CFLAGS = $(AM_CFLAGS) -mno-mmx -DOPC_TIER_AVX2 -mavx2 -mfma -mf16c
ref_simd_libavx512_la_SOURCES = $(tier_sources) ref/simd/avx512.h
ref_simd_libavx512_la_CFLAGS = $(AM_CFLAGS) -mno-mmx -DOPC_TIER_AVX512 -mavx512f -mavx512bw -mavx512dq -mavx512vl
endif

if AARCH64
tier_libs += ref/simd/libneon.la
ref_simd_libneon_la_SOURCES = $(tier_sources) ref/simd/neon.h
ref_simd_libneon_la_CFLAGS = $(AM_CFLAGS)
endif

UNIT_TESTS += ref/simd/tests/simd.check
ref_simd_tests_simd_check_SOURCES = \
	ref/simd/tests/same_bits.c \
	ref/simd/tests/skip.c
ref_simd_tests_simd_check_LDADD = $(TEST_LIBS)

EXTRA_DIST += tools/check-neon
