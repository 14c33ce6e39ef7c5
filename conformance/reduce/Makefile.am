libsuite_a_SOURCES += \
	conformance/reduce/bug_report.c \
	conformance/reduce/compare.c \
	conformance/reduce/generated.c \
	conformance/reduce/reduce.c conformance/reduce/reduce.h \
	conformance/reduce/reduction.c conformance/reduce/reduction.h \
	conformance/reduce/statements.h

include ocl/corpus/Makefile.am
include ocl/reducer/Makefile.am
include evidence/hunt/Makefile.am
