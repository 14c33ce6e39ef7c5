dnl Finds the optional peers that `make crosscheck` compares with.
AC_DEFUN([OPC_CROSSCHECK], [
    AC_CHECK_HEADER([mpfr.h])
    AC_CHECK_HEADER([dnnl.h])
    AM_CONDITIONAL([HAVE_CROSSCHECK],
        [test "$have_check$ac_cv_header_mpfr_h$ac_cv_header_dnnl_h" = yesyesyes])
    AC_ARG_VAR([ONNX_PYTHON], [a Python with onnx and numpy @<:@/usr/bin/python3@:>@])
    AC_ARG_VAR([ONNX_NODES], [folders of ONNX's node tests @<:@/usr/share/libonnx-testdata/data/node@:>@])
    : ${ONNX_PYTHON=/usr/bin/python3} ${ONNX_NODES=/usr/share/libonnx-testdata/data/node}
])
