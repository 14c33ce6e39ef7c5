libsuite_a_SOURCES += \
	ocl/generator/arithmetic.c ocl/generator/arithmetic.h \
	ocl/generator/evaluate.c ocl/generator/evaluate.h \
	ocl/generator/expressions.c \
	ocl/generator/generator.h \
	ocl/generator/groups.c \
	ocl/generator/machine.h \
	ocl/generator/memory.c \
	ocl/generator/operations.h \
	ocl/generator/print.c \
	ocl/generator/statements.c \
	ocl/generator/tidy.c \
	ocl/generator/tree.c ocl/generator/tree.h \
	ocl/generator/well_formed.c
