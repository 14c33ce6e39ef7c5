"""Checks CLBlast's SGEMM on an OpenCL device, between guards. Usage: with_clblast.py [CASES]"""

import sys
from ctypes import CDLL, byref, c_float, c_size_t, c_void_p
from typing import Any

import numpy as np
import opcert
import pyopencl
import pyopencl.array

clblast = CDLL("libclblast.so.1")
queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
ROW_MAJOR, AS_IT_IS = 101, 111


def matrix(array: Any) -> tuple[c_void_p, c_size_t, c_size_t]:
    """The buffer, the offset and the leading dimension."""
    offset, pitch = array.offset // 4, array.strides[0] // 4
    return c_void_p(array.base_data.int_ptr), c_size_t(offset), c_size_t(pitch)


def sgemm(case: opcert.Case, src: Any, weights: Any) -> Any:
    dst = case.output()
    sizes = map(c_size_t, (*dst.shape, src.shape[1]))
    factors = c_float(1), *matrix(src), *matrix(weights)
    where = c_float(0), *matrix(dst), byref(c_void_p(queue.int_ptr)), None
    status = clblast.CLBlastSgemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, *sizes, *factors, *where)
    assert status == 0, f"CLBlast's status is {status}"
    return dst


report = opcert.check(
    sgemm,
    "matmul src=16x64 weights=64x32 dst_halo=3",
    like=pyopencl.array.empty(queue, 1, np.float32),
    cases=int(sys.argv[1]) if sys.argv[1:] else 200,
)
sys.exit(not report.ok)
