libsuite_a_SOURCES += \
	conformance/reproducer/host.c \
	conformance/reproducer/reproducer.c conformance/reproducer/reproducer.h \
	conformance/reproducer/template.c conformance/reproducer/template.h \
	conformance/reproducer/trim.c
EMBEDDED_FILES += conformance/reproducer/cvise.sh.in conformance/reproducer/repro.c.in

if HAVE_OPENCL
PROGRAM_TESTS += tools/tests/corpus.py tools/tests/reproducers.py
endif
