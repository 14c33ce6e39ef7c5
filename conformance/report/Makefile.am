conformance_libconformance_a_SOURCES += conformance/report/check.h conformance/report/findings.h conformance/report/recorder.h
