# `make crosscheck` compares the references with code that we did not write.
EXTRA_PROGRAMS += crosscheck/peers
crosscheck_peers_SOURCES = \
	crosscheck/mpfr.c \
	crosscheck/onednn.c \
	crosscheck/onednn_api.c \
	crosscheck/onednn_api.h
crosscheck_peers_LDADD = $(TEST_LIBS) -ldnnl -lmpfr
CLEANFILES += crosscheck/peers$(EXEEXT)
EXTRA_DIST += crosscheck/onnx_nodes.py
PHONY_TARGETS += crosscheck

if HAVE_CROSSCHECK
crosscheck: crosscheck/peers$(EXEEXT) libopcert.la
	OMP_NUM_THREADS=1 crosscheck/peers$(EXEEXT)
	$(ONNX_PYTHON) -B $(srcdir)/crosscheck/onnx_nodes.py .libs/libopcert.so $(ONNX_NODES)
else
crosscheck:
	@echo "make crosscheck needs Check, MPFR and oneDNN (Debian: check libmpfr-dev libdnnl-dev" \
		"libonnx-testdata python3-onnx): install them and run configure again" >&2; exit 1
endif
