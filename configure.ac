AC_PREREQ([2.69])
AC_INIT([opcert], [1.1.0])
AC_CONFIG_SRCDIR([ref/opcert.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([tools/m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
: ${AR_FLAGS=cr} ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_AWK
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AM_PATH_PYTHON([3.8], [], [:])

AC_OPENMP
AC_SEARCH_LIBS([dlopen], [dl])
PKG_CHECK_MODULES([SLEEF], [sleef])
PKG_CHECK_MODULES([NETTLE], [nettle])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
AC_CHECK_HEADER([Random123/philox.h], [], [AC_MSG_ERROR([Random123's headers are missing])])
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_WITH([opencl],
    [AS_HELP_STRING([--without-opencl], [build only the library and the commands that need no device])],
    [], [with_opencl=yes])
AS_IF([test "$with_opencl" != no], [
    PKG_CHECK_MODULES([OPENCL], [OpenCL])
    AC_DEFINE([HAVE_OPENCL], [1], [Define to build the commands that run on devices.])
])
AM_CONDITIONAL([HAVE_OPENCL], [test "$with_opencl" != no])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

OPC_SIMD
OPC_CROSSCHECK

AC_CONFIG_FILES([Makefile opcert.pc:ref/opcert.pc.in])
AC_OUTPUT
