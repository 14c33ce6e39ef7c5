# `make crosscheck` compares the references with code that we did not write.
EXTRA_PROGRAMS += evidence/crosscheck/peers
evidence_crosscheck_peers_SOURCES = \
	evidence/crosscheck/mpfr.c \
	evidence/crosscheck/onednn.c \
	evidence/crosscheck/onednn_api.c \
	evidence/crosscheck/onednn_api.h
evidence_crosscheck_peers_LDADD = $(TEST_LIBS) -ldnnl -lmpfr
CLEANFILES += evidence/crosscheck/peers$(EXEEXT)
EXTRA_DIST += evidence/crosscheck/onnx_nodes.py evidence/crosscheck/onnx_ops \
	evidence/crosscheck/ops evidence/crosscheck/pytorch.py
PHONY_TARGETS += crosscheck crosscheck-quick

# Of each op, for PyTorch.
CROSSCHECK_CASES = 3000
crosscheck-quick:
	$(MAKE) $(AM_MAKEFLAGS) crosscheck CROSSCHECK_CASES=150

if HAVE_CROSSCHECK
crosscheck: evidence/crosscheck/peers$(EXEEXT) libopcert.la opcert$(EXEEXT)
	OMP_NUM_THREADS=1 evidence/crosscheck/peers$(EXEEXT)
	$(ONNX_PYTHON) -B $(srcdir)/evidence/crosscheck/onnx_nodes.py .libs/libopcert.so $(ONNX_NODES)
	$(PYTHON_WITH_TORCH) -B $(srcdir)/evidence/crosscheck/pytorch.py ./opcert$(EXEEXT) \
		--cases $(CROSSCHECK_CASES)
else
crosscheck:
	@echo "make crosscheck needs Check, MPFR and oneDNN (Debian: check libmpfr-dev libdnnl-dev" \
		"libonnx-testdata python3-onnx): install them and run configure again" >&2; exit 1
endif

include evidence/mutants/ggml.am
