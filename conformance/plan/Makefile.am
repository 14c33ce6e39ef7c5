libsuite_a_SOURCES += \
	conformance/plan/files.c conformance/plan/files.h \
	conformance/plan/filter.c conformance/plan/filter.h \
	conformance/plan/guards.c conformance/plan/guards.h \
	conformance/plan/kernel.c conformance/plan/kernel.h \
	conformance/plan/limits.c conformance/plan/limits.h \
	conformance/plan/plan.c conformance/plan/plan.h \
	conformance/plan/standalone.h \
	conformance/plan/standalone_read.c conformance/plan/standalone_write.c \
	conformance/plan/variant.c conformance/plan/variant.h
EMBEDDED_FILES += conformance/plan/spirv.sh.in
libsuite_a_SOURCES += conformance/plan/user_launch.c conformance/plan/user_launch.h
