include bench/cpu.am

EXTRA_DIST += bench/gpu_peers.py bench/harness.py
PHONY_TARGETS += bench

# One after the other, so that each has the machine to itself.
bench: opcert$(EXEEXT) bench/cpu_peers$(EXEEXT)
	bench/cpu_peers$(EXEEXT)
	$(PYTHON) $(srcdir)/bench/harness.py ./opcert$(EXEEXT) $(BENCH_DEVICE)
	$(PYTHON) $(srcdir)/bench/gpu_peers.py ./opcert$(EXEEXT)
