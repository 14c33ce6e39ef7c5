# The Python package binds the library and is built by pip: see setup.py. These targets test it.
# PYTHON_WITH_PEERS has what python/tests/requirements.txt lists, and for some targets PyTorch.
PYTHON_WITH_PEERS = $(PYTHON)
RUN_WITH_PACKAGE = $(AM_TESTS_ENVIRONMENT) PYTHONPATH='$(abs_srcdir)/python' $(PYTHON_WITH_PEERS) -B
PACKAGE_PARTS = opcert$(EXEEXT) libopcert.la

PHONY_TARGETS += check-python check-examples mistakes check-wheel python-speed
check-python: $(PACKAGE_PARTS)
	$(RUN_WITH_PACKAGE) -m pytest -q -p no:cacheprovider $(srcdir)/python/tests
	$(RUN_WITH_PACKAGE) $(srcdir)/evidence/mistakes/catch.py --quick

check-examples: $(PACKAGE_PARTS)
	for name in launch with_onnxruntime with_pytorch; do \
		( $(RUN_WITH_PACKAGE) $(srcdir)/examples/$$name.py 10 ) || exit; done

mistakes: $(PACKAGE_PARTS)
	$(RUN_WITH_PACKAGE) $(srcdir)/evidence/mistakes/catch.py

python-speed: $(PACKAGE_PARTS) examples/program$(EXEEXT)
	$(RUN_WITH_PACKAGE) $(srcdir)/evidence/mistakes/speed.py ./opcert$(EXEEXT) examples/program$(EXEEXT)

check-wheel:
	CC='$(CC)' PYTHON='$(PYTHON)' $(srcdir)/python/tests/wheel $(srcdir)

# A C program as a device, which tools/tests/programs.py runs.
EXTRA_PROGRAMS += examples/program
examples_program_SOURCES = examples/program.c
CLEANFILES += examples/program$(EXEEXT)
PROGRAM_TESTS += tools/tests/programs.py
check_DATA = examples/program$(EXEEXT)

# It ends with 0 if the library finds and shrinks its kernel's stray write.
UNIT_TESTS += examples/search.check
examples_search_check_SOURCES = examples/search.c
examples_search_check_CPPFLAGS = -I$(srcdir)/ref
examples_search_check_LDADD = libopcert.la

EXTRA_DIST += MANIFEST.in pyproject.toml setup.py python/opcert python/tests evidence/mistakes \
	examples/launch.py examples/served.py examples/with_clblast.py examples/with_onnxruntime.py \
	examples/with_pytest.py examples/with_pytorch.py examples/with_tinygrad.py examples/with_triton.py
