"""Checks the OpenCL kernels that tinygrad generates. Usage: with_tinygrad.py [CASES]

Each new shape is a new program to build, so this draws few cases.
"""

import sys
from typing import Any

import opcert
from tinygrad import Tensor


def matmul(case: opcert.Case, src: Any, weights: Any) -> Any:
    return Tensor(src, device="CL") @ Tensor(weights, device="CL")


def softmax(case: opcert.Case, src: Any) -> Any:
    return Tensor(src, device="CL").softmax()


cases = int(sys.argv[1]) if sys.argv[1:] else 20
reports = [
    opcert.check(matmul, "matmul src=4x64 weights=64x8", cases=cases),
    opcert.check(softmax, "softmax src=4x100", cases=cases),
]
sys.exit(not all(reports))
