include evidence/bench/cpu.am

EXTRA_DIST += evidence/bench/gpu_peers.py evidence/bench/harness.py
PHONY_TARGETS += bench

# One after the other, so that each has the machine to itself.
bench: opcert$(EXEEXT) evidence/bench/cpu_peers$(EXEEXT)
	evidence/bench/cpu_peers$(EXEEXT)
	$(PYTHON) $(srcdir)/evidence/bench/harness.py ./opcert$(EXEEXT) $(BENCH_DEVICE)
	$(PYTHON) $(srcdir)/evidence/bench/gpu_peers.py ./opcert$(EXEEXT)
