if HAVE_OPENCL
# -rpath makes libtool build a shared module, although it is never installed.
check_LTLIBRARIES += mutants/fault_layer.la
mutants_fault_layer_la_SOURCES = mutants/fault_layer.c
mutants_fault_layer_la_LDFLAGS = -module -avoid-version -shared -rpath $(libdir)
mutants_fault_layer_la_LIBADD = -ldl
endif
