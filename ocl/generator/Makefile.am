GENERATOR_FILES = \
	ocl/generator/arithmetic.c \
	ocl/generator/arithmetic.h \
	ocl/generator/builder.c \
	ocl/generator/builder.h \
	ocl/generator/choices.c \
	ocl/generator/choices.h \
	ocl/generator/evaluate.h \
	ocl/generator/evaluator/evaluate.c \
	ocl/generator/evaluator/expressions.c \
	ocl/generator/evaluator/groups.c \
	ocl/generator/evaluator/machine.h \
	ocl/generator/evaluator/memory.c \
	ocl/generator/evaluator/statements.c \
	ocl/generator/evaluator/well_formed.c \
	ocl/generator/forms.h \
	ocl/generator/forms/combine.c \
	ocl/generator/forms/fold.c \
	ocl/generator/forms/loads.c \
	ocl/generator/forms/output.c \
	ocl/generator/forms/work.c \
	ocl/generator/generator.c \
	ocl/generator/generator.h \
	ocl/generator/operations.h \
	ocl/generator/ops/contractions.c \
	ocl/generator/ops/maps.c \
	ocl/generator/ops/rows.c \
	ocl/generator/ops/window.h \
	ocl/generator/print.c \
	ocl/generator/print_expression.c \
	ocl/generator/printer.h \
	ocl/generator/random.c \
	ocl/generator/rewrites/barriers.c \
	ocl/generator/rewrites/built_ins.c \
	ocl/generator/rewrites/code.c \
	ocl/generator/rewrites/detours.c \
	ocl/generator/rewrites/guards.c \
	ocl/generator/rewrites/identities.c \
	ocl/generator/rewrites/indices.c \
	ocl/generator/rewrites/loops.c \
	ocl/generator/rewrites/rewrites.h \
	ocl/generator/rewrites/sites.c \
	ocl/generator/table.c \
	ocl/generator/tidy.c \
	ocl/generator/tree.c \
	ocl/generator/tree.h
libsuite_a_SOURCES += conformance/cases/generated.h $(GENERATOR_FILES)

UNIT_TESTS += ocl/generator/tests/generator.check
ocl_generator_tests_generator_check_SOURCES = ocl/generator/tests/broken.c \
	ocl/generator/tests/kernels.c
ocl_generator_tests_generator_check_LDADD = $(TEST_LIBS)

FUZZ_TARGETS += ocl/generator/fuzz/kernel_line.fuzz
ocl/generator/fuzz/kernel_line.fuzz: ocl/generator/fuzz/kernel_line.c $(GENERATOR_FILES) \
		conformance/plan/guards.c conformance/plan/kernel.c conformance/plan/limits.c \
		conformance/plan/plan.c conformance/plan/variant.c datasets/fuzz/libfuzzed.a
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	$(CC) $(AM_CPPFLAGS) $(FUZZ_FLAGS) $(CFLAGS) -o $@ $(filter %.c,$^) $(FUZZ_LIBS)

if HAVE_OPENCL
PROGRAM_TESTS += tools/tests/generated.py
endif

include evidence/generator/Makefile.am
