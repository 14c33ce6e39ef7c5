ref_libref_la_SOURCES += \
	ref/search/domain.c ref/search/domain.h ref/search/draw.c \
	ref/search/shrink.c ref/search/shrink.h ref/search/sizes.c ref/search/sizes.h

UNIT_TESTS += ref/search/tests/search.check
ref_search_tests_search_check_SOURCES = ref/search/tests/draw.c ref/search/tests/shrink.c
ref_search_tests_search_check_LDADD = $(TEST_LIBS)
