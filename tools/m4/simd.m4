dnl Chooses the SIMD tiers to compile for the host processor.
AC_DEFUN([OPC_SIMD], [
    AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
    AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])
])
