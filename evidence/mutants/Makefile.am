EXTRA_DIST += evidence/mutants/catalogue.py evidence/mutants/drivers.ini evidence/mutants/kernels.ini \
	evidence/mutants/ops evidence/mutants/run.py evidence/mutants/small_gpus.py

if HAVE_OPENCL
# -rpath makes libtool build a shared module, although it is never installed.
check_LTLIBRARIES += evidence/mutants/fault_layer.la
evidence_mutants_fault_layer_la_SOURCES = evidence/mutants/fault_layer.c \
	evidence/mutants/fault_layer.h evidence/mutants/small_gpu.c
evidence_mutants_fault_layer_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)
evidence_mutants_fault_layer_la_LIBADD = -ldl

PROGRAM_TESTS += evidence/mutants/tests/catalogue_test.py

PHONY_TARGETS += mutants mutants-quick small-gpus
mutants: opcert$(EXEEXT) evidence/mutants/fault_layer.la
	$(PYTHON) -B $(srcdir)/evidence/mutants/run.py . $(MUTANTS_FLAGS)
mutants-quick: opcert$(EXEEXT) evidence/mutants/fault_layer.la
	$(PYTHON) -B $(srcdir)/evidence/mutants/run.py . --quick $(MUTANTS_FLAGS)
small-gpus: opcert$(EXEEXT) evidence/mutants/fault_layer.la
	$(PYTHON) -B $(srcdir)/evidence/mutants/small_gpus.py . $(SMALL_GPUS_FLAGS)
endif
