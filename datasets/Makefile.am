noinst_LIBRARIES += datasets/libdatasets.a
datasets_libdatasets_a_SOURCES = datasets/golden.h datasets/npy.h datasets/source.h
