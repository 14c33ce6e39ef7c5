ocl_libocl_a_SOURCES += ocl/ops/conv/launch.c ocl/ops/conv/launch.h
EMBEDDED_FILES += ocl/ops/conv/conv_direct.cl ocl/ops/conv/conv_taps.cl
