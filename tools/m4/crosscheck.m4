dnl Finds the optional libraries that `make crosscheck` compares with.
AC_DEFUN([OPC_CROSSCHECK], [
    AC_CHECK_HEADER([mpfr.h])
])
