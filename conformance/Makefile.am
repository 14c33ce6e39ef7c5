noinst_LIBRARIES += conformance/libconformance.a
conformance_libconformance_a_SOURCES =
