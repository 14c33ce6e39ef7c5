# For another oneDNN than the system's, give make its CPPFLAGS and LDFLAGS.
EXTRA_PROGRAMS += evidence/bench/cpu_peers
evidence_bench_cpu_peers_SOURCES = evidence/bench/cpu_peers.c evidence/bench/onednn.c evidence/bench/onednn.h
evidence_bench_cpu_peers_LDADD = $(SUITE_LIBS) -ldnnl
CLEANFILES += evidence/bench/cpu_peers$(EXEEXT)

EXTRA_DIST += evidence/bench/gpu_peers.py evidence/bench/harness.py evidence/bench/ops
PHONY_TARGETS += bench

# One after the other, so that each has the machine to itself.
bench: opcert$(EXEEXT) evidence/bench/cpu_peers$(EXEEXT)
	evidence/bench/cpu_peers$(EXEEXT) layers host $(srcdir)/evidence/bench/ops/*.txt
	$(PYTHON) $(srcdir)/evidence/bench/harness.py ./opcert$(EXEEXT) $(BENCH_DEVICE)
	$(PYTHON) -B $(srcdir)/evidence/bench/gpu_peers.py ./opcert$(EXEEXT)
