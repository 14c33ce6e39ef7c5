conformance_libconformance_a_SOURCES += conformance/cases/level.h
