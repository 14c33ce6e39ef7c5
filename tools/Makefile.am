include tools/cli/Makefile.am

EXTRA_DIST += tools/bootstrap tools/tests/harness.py
EXTRA_DIST += tools/tests/release-1.0/known-faults.csv tools/tests/release-1.0/results
UNIT_TESTS += tools/tests/release-1.0/program.check
tools_tests_release_1_0_program_check_SOURCES = \
	tools/tests/release-1.0/opcert.h tools/tests/release-1.0/program.c
tools_tests_release_1_0_program_check_LDADD = libopcert.la

PROGRAM_TESTS += tools/tests/commands.py tools/tests/layers.py tools/tests/promises.py
if HAVE_OPENCL
PROGRAM_TESTS += tools/tests/drivers.py tools/tests/small_gpus.py tools/tests/survival.py
DRIVER_TESTS += tools/standard.tap
QUICK_DRIVER_TESTS = tools/smoke.tap tools/shard.tap
endif

# `make check` in two parts. The first has smoke and a fixed shard in place of all of standard.
QUICK_PROGRAM_TESTS = tools/tests/layers.py tools/tests/promises.py
EXTRA_DIST += tools/smoke.tap tools/shard.tap
CLEANFILES += tools/smoke.log tools/smoke.trs tools/shard.log tools/shard.trs
# PoCL leaves these behind when its compiler aborts.
CLEANFILES += *.dot *.dot.*
PHONY_TARGETS += check-quick check-program
check-quick:
	$(MAKE) $(AM_MAKEFLAGS) check PROGRAM_TESTS='$(QUICK_PROGRAM_TESTS)' \
		DRIVER_TESTS='$(QUICK_DRIVER_TESTS)'
check-program:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(PROGRAM_TESTS)'

# The shard finds most of its programs in the driver's cache if it comes second.
tools/shard.log: tools/smoke.log
