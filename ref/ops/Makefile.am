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
