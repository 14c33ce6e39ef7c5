noinst_LIBRARIES += ocl/libocl.a
ocl_libocl_a_SOURCES = \
	ocl/ops/broadcast/launch.c \
	ocl/ops/convert/launch.c \
	ocl/ops/eltwise/launch.c \
	ocl/ops/resample/launch.c \
	ocl/ops/resample/launch.h \
	ocl/ops/resample_bwd/launch.c \
	ocl/plan.c \
	ocl/plan.h \
	ocl/post.c \
	ocl/post.h \
	ocl/run.h \
	ocl/source.c \
	ocl/source.h \
	ocl/variant.c \
	ocl/variant.h \
	ocl/view.h \
	ocl/walk.c \
	ocl/walk.h
nodist_ocl_libocl_a_SOURCES = ocl/embedded.c

if HAVE_OPENCL
ocl_libocl_a_SOURCES += \
	ocl/buffers.c \
	ocl/device.c \
	ocl/device.h \
	ocl/error.c \
	ocl/program.c \
	ocl/reproducer.c \
	ocl/run.c
endif

# Compiled into the program as text. Base names must be unique.
EMBEDDED_FILES = \
	ocl/kernels/base.cl \
	ocl/kernels/copy_vector.cl \
	ocl/kernels/element.cl \
	ocl/kernels/output.cl \
	ocl/kernels/post.cl \
	ocl/kernels/sub_group.cl \
	ocl/kernels/walk.cl \
	ocl/ops/broadcast/broadcast_direct.cl \
	ocl/ops/convert/convert_direct.cl \
	ocl/ops/eltwise/eltwise_blocked.cl \
	ocl/ops/eltwise/eltwise_direct.cl \
	ocl/ops/eltwise/eltwise_fold.cl \
	ocl/ops/eltwise/eltwise_vector.cl \
	ocl/ops/resample/resample_direct.cl \
	ocl/ops/resample/resample_taps.cl \
	ocl/ops/resample/resample_vector.cl \
	ocl/ops/resample_bwd/resample_bwd_direct.cl \
	ocl/ops/resample_bwd/resample_bwd_gather.cl \
	ocl/ops/resample_bwd/resample_bwd_vector.cl \
	ocl/repro.c.in

include ocl/ops/binary_conv/Makefile.am
include ocl/ops/conv/Makefile.am
include ocl/tests/Makefile.am

EXTRA_DIST += ocl/embed.awk $(EMBEDDED_FILES)
CLEANFILES += ocl/embedded.c

ocl/embedded.c: ocl/embed.awk $(EMBEDDED_FILES) Makefile
	$(AM_V_GEN)$(MKDIR_P) ocl && \
	(cd $(srcdir) && $(AWK) -f ocl/embed.awk $(EMBEDDED_FILES)) >$@.tmp && mv $@.tmp $@
