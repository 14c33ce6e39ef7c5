noinst_LIBRARIES += ocl/libocl.a
ocl_libocl_a_SOURCES = ocl/run.h ocl/variant.h
