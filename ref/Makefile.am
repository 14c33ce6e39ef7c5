# An op reads its parameters out of the bytes of a case, which may have been copied whole.
AM_CFLAGS += -fno-strict-aliasing

# The program links the whole convenience library; the installed one shows only opcert.h's names.
noinst_LTLIBRARIES += ref/libref.la
ref_libref_la_SOURCES = \
	ref/core/base.c \
	ref/core/base.h \
	ref/core/block_fill.c \
	ref/core/block_format.c \
	ref/core/block_format.h \
	ref/core/case.c \
	ref/core/case.h \
	ref/core/case_line.c \
	ref/core/contraction.c \
	ref/core/contraction.h \
	ref/core/fill.c \
	ref/core/fill.h \
	ref/core/fill_values.c \
	ref/core/filler.h \
	ref/core/formula.c \
	ref/core/formula.h \
	ref/core/judge.c \
	ref/core/judge.h \
	ref/core/key.c \
	ref/core/key.h \
	ref/core/layout.c \
	ref/core/layout.h \
	ref/core/op.c \
	ref/core/op.h \
	ref/core/op_list.h \
	ref/core/params.c \
	ref/core/params.h \
	ref/core/poison.c \
	ref/core/poison.h \
	ref/core/post.c \
	ref/core/post.h \
	ref/core/random.h \
	ref/core/range.c \
	ref/core/range.h \
	ref/core/reference.c \
	ref/core/reference.h \
	ref/core/relaxed.c \
	ref/core/relaxed.h \
	ref/core/scalar.c \
	ref/core/scalar.h \
	ref/core/sum.c \
	ref/core/sum.h \
	ref/core/tensor.c \
	ref/core/tensor.h \
	ref/core/text.c \
	ref/core/text.h \
	ref/core/tier.h \
	ref/core/ties.c \
	ref/core/twins.c \
	ref/core/twins.h \
	ref/core/type.h
ref_libref_la_LIBADD = ref/simd/libsimd.la $(SLEEF_LIBS) $(NETTLE_LIBS) -lm

include ref/api/Makefile.am
include ref/search/Makefile.am

lib_LTLIBRARIES = libopcert.la
libopcert_la_SOURCES =
libopcert_la_LIBADD = ref/libref.la
libopcert_la_LDFLAGS = -version-info 2:0:1 -no-undefined -export-symbols $(srcdir)/ref/opcert.sym
EXTRA_libopcert_la_DEPENDENCIES = ref/opcert.sym
EXTRA_DIST += ref/opcert.sym

include_HEADERS = ref/opcert.h
pkgconfig_DATA = opcert.pc
