noinst_LIBRARIES += datasets/libdatasets.a
datasets_libdatasets_a_SOURCES = \
	datasets/array.c \
	datasets/array.h \
	datasets/benchdnn/attributes.c \
	datasets/benchdnn/benchdnn.h \
	datasets/benchdnn/file.c \
	datasets/benchdnn/options.c \
	datasets/benchdnn/problem.c \
	datasets/case_file.c \
	datasets/golden.h \
	datasets/golden/format.c \
	datasets/golden/format.h \
	datasets/golden/read.c \
	datasets/golden/write.c \
	datasets/lines.c \
	datasets/lines.h \
	datasets/networks.c \
	datasets/npy.c \
	datasets/npy.h \
	datasets/safetensors.c \
	datasets/safetensors.h \
	datasets/source.h

EXTRA_DIST += datasets/SHA256SUMS datasets/cases datasets/curated datasets/examples/judge.c \
	datasets/examples/pytorch.py

PHONY_TARGETS += datasets update-checksums clean-datasets
datasets: opcert$(EXEEXT) clean-datasets
	OPCERT=./opcert$(EXEEXT) $(srcdir)/datasets/curated write datasets/written
	cd datasets/written && sed -n 's| portable/| |p' '$(abs_srcdir)/datasets/SHA256SUMS' | sha256sum -c

update-checksums: opcert$(EXEEXT)
	OPCERT=./opcert$(EXEEXT) $(srcdir)/datasets/curated update

clean-local: clean-datasets
clean-datasets:
	rm -rf datasets/written

include datasets/fuzz/Makefile.am
include datasets/tests/Makefile.am
