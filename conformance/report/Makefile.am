libsuite_a_SOURCES += \
	conformance/report/baseline.c conformance/report/baseline.h \
	conformance/report/blame.c conformance/report/blame.h \
	conformance/report/certificate.c conformance/report/certificate.h \
	conformance/report/certificate_forms.c \
	conformance/report/check.c conformance/report/check.h \
	conformance/report/condition.c conformance/report/condition.h \
	conformance/report/console.c conformance/report/console.h \
	conformance/report/diff.c conformance/report/diff.h \
	conformance/report/escape.c conformance/report/escape.h \
	conformance/report/evidence.c conformance/report/evidence.h \
	conformance/report/findings.c conformance/report/findings.h \
	conformance/report/folder.c conformance/report/folder.h \
	conformance/report/grouping.c conformance/report/grouping.h \
	conformance/report/html.c conformance/report/html.h \
	conformance/report/html_figures.c \
	conformance/report/html_style.c \
	conformance/report/junit.c \
	conformance/report/known_faults.c conformance/report/known_faults.h \
	conformance/report/map.c conformance/report/map.h \
	conformance/report/merge.c conformance/report/merge.h \
	conformance/report/names.c conformance/report/names.h \
	conformance/report/pairing.c conformance/report/pairing.h \
	conformance/report/recorder.c conformance/report/recorder.h \
	conformance/report/rules.c conformance/report/rules.h \
	conformance/report/run.c conformance/report/run.h \
	conformance/report/severity.c conformance/report/severity.h \
	conformance/report/summary.c conformance/report/summary.h \
	conformance/report/tally.c conformance/report/tally.h \
	conformance/report/text.c \
	conformance/report/wrong_inputs.c conformance/report/wrong_inputs.h

opcert_SOURCES += tools/cli/gtest.c tools/cli/gtest.h

UNIT_TESTS += conformance/report/tests/report.check
conformance_report_tests_report_check_SOURCES = \
	conformance/report/tests/baseline.c \
	conformance/report/tests/findings.c \
	conformance/report/tests/fixture.c conformance/report/tests/fixture.h \
	conformance/report/tests/recorder.c
conformance_report_tests_report_check_LDADD = $(TEST_LIBS)

PROGRAM_TESTS += tools/tests/test_baselines.py tools/tests/test_certificate.py tools/tests/test_report.py
if HAVE_OPENCL
PROGRAM_TESTS += tools/tests/rules.py tools/tests/runners.py tools/tests/test_farm.py
endif
EXTRA_DIST += conformance/report/tests/format-1 tools/tests/made_up.py tools/tests/page.py
EXTRA_DIST += tools/tests/test_scale.py

poclsuitedir = $(docdir)/pocl
dist_poclsuite_DATA = tools/runners/pocl/CMakeLists.txt

farmdir = $(docdir)/farm
dist_farm_DATA = tools/farm/gitlab-ci.yml tools/farm/slurm-array.sh

# Needs Chromium; CHROMIUM names another binary.
PHONY_TARGETS += check-page
check-page: opcert$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) $(PYTHON) -B $(srcdir)/tools/tests/page.py

# Needs CMake, Meson, git and PoCL.
PHONY_TARGETS += check-runners
check-runners: opcert$(EXEEXT) evidence/mutants/fault_layer.la
	$(AM_TESTS_ENVIRONMENT) RUNNERS=real $(PYTHON) -B $(srcdir)/tools/tests/runners.py RealRunners

# Needs GNU time. CHECKS=10000000 takes minutes, and 1.2 GB in TMPDIR.
PHONY_TARGETS += check-scale
check-scale: opcert$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) $(PYTHON) -B $(srcdir)/tools/tests/test_scale.py
