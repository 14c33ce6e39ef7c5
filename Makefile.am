ACLOCAL_AMFLAGS = -I tools/m4

AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 \
	$(SLEEF_CFLAGS) $(NETTLE_CFLAGS) $(JANSSON_CFLAGS) $(OPENCL_CFLAGS) $(CHECK_CFLAGS)
# The references give the same bits everywhere only if the compiler fuses nothing by itself.
AM_CFLAGS = -std=gnu11 -Wall -Wextra $(WERROR) -ffp-contract=off -fno-math-errno \
	-fvisibility=hidden -pthread $(OPENMP_CFLAGS)

# Every layer of the program, each before those that it uses.
SUITE_LIBS = libsuite.a datasets/libdatasets.a ref/libref.la $(JANSSON_LIBS) $(OPENCL_LIBS)
# The same for a unit test: it brings main().
TEST_LIBS = ref/tests/libsupport.a $(SUITE_LIBS) $(CHECK_LIBS)

bin_PROGRAMS =
# conformance/ declares what a provider of kernels and a device must offer, and ocl/ defines it.
noinst_LIBRARIES = libsuite.a
libsuite_a_SOURCES =
# Compiled into the program as text. Base names must be unique.
EMBEDDED_FILES =
noinst_LTLIBRARIES =
check_LIBRARIES =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
EXTRA_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md LICENSE docs
PHONY_TARGETS = check-unit

# Check programs, named NAME.check, and Python tests of the built program.
UNIT_TESTS =
PROGRAM_TESTS =
DRIVER_TESTS =

include tools/Makefile.am
include ref/Makefile.am
include ref/simd/Makefile.am
include ref/tests/Makefile.am
include datasets/Makefile.am
include ocl/Makefile.am
include conformance/Makefile.am
include ref/ops/Makefile.am
include evidence/crosscheck/Makefile.am
include evidence/mutants/Makefile.am
include evidence/bench/Makefile.am
include python/Makefile.am
include evidence/twins/Makefile.am

if HAVE_CHECK
check_PROGRAMS = $(UNIT_TESTS)
TESTS = $(UNIT_TESTS) $(PROGRAM_TESTS) $(DRIVER_TESTS)
else
check-local:
	@echo "make check needs the Check library: install it and run configure again" >&2; exit 1
endif
EXTRA_DIST += $(PROGRAM_TESTS) $(DRIVER_TESTS)

TEST_EXTENSIONS = .check .py .tap
PY_LOG_COMPILER = $(PYTHON) -B
TAP_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TAP_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = export OPCERT='$(abs_builddir)/opcert' OPCERT_SRCDIR='$(abs_srcdir)' \
	OPCERT_BUILDDIR='$(abs_builddir)' PYTHONPATH='$(abs_srcdir)/tools/tests';
export OPCERT_FLAGS

check-unit:
	$(MAKE) $(AM_MAKEFLAGS) check PROGRAM_TESTS= DRIVER_TESTS=

.PHONY: $(PHONY_TARGETS)
