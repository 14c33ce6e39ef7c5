include conformance/cases/Makefile.am
include conformance/devices/Makefile.am
include conformance/plan/Makefile.am
include conformance/reduce/Makefile.am
include conformance/report/Makefile.am
include conformance/reproducer/Makefile.am
include conformance/run/Makefile.am
include conformance/worker/Makefile.am

EXTRA_DIST += conformance/known-faults.txt
