# opcert as one of PoCL's outside test suites. Copy this file to examples/opcert/ in PoCL's tree, add
# opcert to ALL_TESTSUITES in examples/CMakeLists.txt, and configure with -DENABLE_TESTSUITES=opcert.
# Then `ctest -L opcert` tests the library in the build tree. It needs CMake 3.18.

find_program(OPCERT_PROGRAM opcert DOC "An installed or built opcert")
set(OPCERT_LEVEL "smoke" CACHE STRING "opcert's level: smoke, standard or full")
set(OPCERT_ICD "${CMAKE_BINARY_DIR}/ocl-vendors/pocl-tests.icd" CACHE FILEPATH "The driver to test")
set(OPCERT_FLAGS "" CACHE STRING "More options for opcert, as a CMake list")

if(NOT OPCERT_PROGRAM)
  message(STATUS "Disabling testsuite opcert: set OPCERT_PROGRAM, or put opcert on the PATH")
  return()
endif()

message(STATUS "Enabling testsuite opcert")
set(ACTUALLY_ENABLED_TESTSUITES ${ACTUALLY_ENABLED_TESTSUITES} opcert PARENT_SCOPE)

# CTest runs the tests side by side, so each takes one worker.
set(arguments --icd "${OPCERT_ICD}" --level "${OPCERT_LEVEL}" --jobs 1)
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/known-faults.txt")
  list(APPEND arguments --baseline "${CMAKE_CURRENT_SOURCE_DIR}/known-faults.txt")
endif()

add_executable(opcert IMPORTED)
set_target_properties(opcert PROPERTIES IMPORTED_LOCATION "${OPCERT_PROGRAM}")

include(GoogleTest)
gtest_discover_tests(opcert
  TEST_PREFIX "opcert/"
  EXTRA_ARGS ${arguments} ${OPCERT_FLAGS}
  DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS opcert)
