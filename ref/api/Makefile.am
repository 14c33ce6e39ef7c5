ref_libref_la_SOURCES += ref/api/api.c ref/api/api.h ref/api/buffers.c ref/api/domain.c
