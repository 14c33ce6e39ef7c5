# Each op lists its files of every layer in one place.
include ref/ops/binary_conv/Makefile.am
include ref/ops/broadcast/Makefile.am
include ref/ops/conv/Makefile.am
include ref/ops/convert/Makefile.am
include ref/ops/eltwise/Makefile.am
include ref/ops/resample/Makefile.am
include ref/ops/resample_bwd/Makefile.am
include ref/ops/permute/Makefile.am
include ref/ops/matmul/Makefile.am
include ref/ops/deconv/Makefile.am
include ref/ops/pool/Makefile.am
include ref/ops/rope/Makefile.am
include ref/ops/gather/Makefile.am
include ref/ops/concat/Makefile.am
include ref/ops/slice/Makefile.am
include ref/ops/softmax/Makefile.am
include ref/ops/norm/Makefile.am
include ref/ops/reduction/Makefile.am
include ref/ops/attention/Makefile.am

# What the ops share that work on whole rows.
ref_libref_la_SOURCES += ref/core/row.c ref/core/row.h
tier_sources += ref/simd/row.c ref/simd/row.h
libsuite_a_SOURCES += conformance/cases/row.c conformance/cases/row.h ocl/planner/row.c ocl/planner/row.h
EMBEDDED_FILES += ocl/kernels/row.cl ocl/kernels/row_team.cl
