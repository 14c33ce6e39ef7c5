"""Checks a Triton kernel on the GPU, between guards. Usage: with_triton.py [CASES]"""

# mypy: allow-untyped-decorators
import sys
from typing import Any

import opcert
import torch
import triton
import triton.language as tl


@triton.jit
def softmax_rows(src: tl.tensor, dst: tl.tensor, length: tl.tensor, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * length + columns
    row = tl.load(src + at, mask=columns < length, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(dst + at, powers / tl.sum(powers, 0), mask=columns < length)


def softmax(case: opcert.Case, src: Any) -> Any:
    dst = case.output()
    softmax_rows[(len(src),)](src, dst, src.shape[1], BLOCK=1024)
    return dst


report = opcert.check(
    softmax,
    "softmax src=4x100",
    accepts=lambda case: case.params["src"][1] <= 1024,
    like=torch.empty(0, device="cuda"),
    cases=int(sys.argv[1]) if sys.argv[1:] else 200,
)
sys.exit(not report.ok)
