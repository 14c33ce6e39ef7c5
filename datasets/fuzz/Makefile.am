# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS, under ASan and UBSan.
FUZZ_CC = clang
FUZZ_SECONDS = 600
FUZZ_TARGETS = datasets/fuzz/case.fuzz datasets/fuzz/benchdnn.fuzz datasets/fuzz/npy.fuzz \
	datasets/fuzz/program.fuzz datasets/fuzz/safetensors.fuzz
FUZZ_FLAGS = -std=gnu11 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_LIBS = datasets/fuzz/libfuzzed.a $(JANSSON_LIBS) $(SLEEF_LIBS) $(NETTLE_LIBS) -lm

# The readers again, with instrumentation.
EXTRA_LIBRARIES = datasets/fuzz/libfuzzed.a
datasets_fuzz_libfuzzed_a_SOURCES = datasets/fuzz/target.c datasets/fuzz/target.h \
	conformance/devices/program_reader.c \
	$(datasets_libdatasets_a_SOURCES) $(ref_libref_la_SOURCES)
datasets_fuzz_libfuzzed_a_CFLAGS = $(FUZZ_FLAGS)

datasets/fuzz/%.fuzz: $(srcdir)/datasets/fuzz/%.c datasets/fuzz/libfuzzed.a
	$(AM_V_CCLD)$(CC) $(AM_CPPFLAGS) $(FUZZ_FLAGS) $(CFLAGS) -o $@ $< $(FUZZ_LIBS)

PHONY_TARGETS += fuzz
fuzz:
	$(MAKE) $(AM_MAKEFLAGS) CC='$(FUZZ_CC)' CFLAGS='-O1 -g' $(FUZZ_TARGETS)
	$(srcdir)/datasets/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

CLEANFILES += datasets/fuzz/libfuzzed.a $(FUZZ_TARGETS)
EXTRA_DIST += datasets/fuzz/run $(FUZZ_TARGETS:.fuzz=.c)
