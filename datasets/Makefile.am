noinst_LIBRARIES += datasets/libdatasets.a
datasets_libdatasets_a_SOURCES = datasets/case_file.c datasets/lines.c datasets/lines.h datasets/golden.h datasets/npy.h datasets/source.h
