libsuite_a_SOURCES += \
	ocl/planner/index_map.h \
	ocl/planner/planner.c \
	ocl/planner/planner.h \
	ocl/planner/post.c \
	ocl/planner/post.h \
	ocl/planner/source.c \
	ocl/planner/team.c \
	ocl/planner/team.h \
	ocl/planner/walk.c \
	ocl/planner/walk.h
nodist_libsuite_a_SOURCES = ocl/embedded.c

if HAVE_OPENCL
libsuite_a_SOURCES += \
	ocl/device/describe.c \
	ocl/device/device.c \
	ocl/device/device.h \
	ocl/device/error.c \
	ocl/device/memory.c \
	ocl/device/program.c \
	ocl/device/run.c \
	ocl/device/watchdog.c
endif

EMBEDDED_FILES += \
	ocl/kernels/base.cl \
	ocl/kernels/copy_vector.cl \
	ocl/kernels/element.cl \
	ocl/kernels/output.cl \
	ocl/kernels/post.cl \
	ocl/kernels/sub_group.cl \
	ocl/kernels/team.cl \
	ocl/kernels/walk.cl

EXTRA_DIST += ocl/planner/embed.awk $(EMBEDDED_FILES)
CLEANFILES += ocl/embedded.c

ocl/embedded.c: ocl/planner/embed.awk $(EMBEDDED_FILES) Makefile
	$(AM_V_GEN)$(MKDIR_P) ocl && \
	(cd $(srcdir) && $(AWK) -f ocl/planner/embed.awk $(EMBEDDED_FILES)) >$@.tmp && mv $@.tmp $@

include ocl/tests/Makefile.am
include ocl/generator/Makefile.am
