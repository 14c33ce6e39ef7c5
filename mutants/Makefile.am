EXTRA_DIST += mutants/catalogue.py mutants/drivers.ini mutants/kernels.ini mutants/run.py

if HAVE_OPENCL
# -rpath makes libtool build a shared module, although it is never installed.
check_LTLIBRARIES += mutants/fault_layer.la
mutants_fault_layer_la_SOURCES = mutants/fault_layer.c
mutants_fault_layer_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)
mutants_fault_layer_la_LIBADD = -ldl

PROGRAM_TESTS += mutants/tests/catalogue_test.py

PHONY_TARGETS += mutants mutants-quick
mutants: opcert$(EXEEXT) mutants/fault_layer.la
	$(PYTHON) -B $(srcdir)/mutants/run.py . $(MUTANTS_FLAGS)
mutants-quick: opcert$(EXEEXT) mutants/fault_layer.la
	$(PYTHON) -B $(srcdir)/mutants/run.py . --quick $(MUTANTS_FLAGS)
endif
