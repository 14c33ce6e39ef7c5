libsuite_a_SOURCES += conformance/reproducer/reproducer.c conformance/reproducer/reproducer.h
EMBEDDED_FILES += conformance/reproducer/repro.c.in
