"""Checks your own kernel, on any backend, against right answers with derived tolerances.

    def mine(case, src, weights):
        return src @ weights.T

    assert opcert.check(mine, "matmul src=4x64 weights=8x64 transpose=weights").ok

libopcert draws the cases, judges the outputs and shrinks the failures. See docs/python.md.
"""

from ._case import Case
from ._check import Failure, Report, check
from ._errors import Error, Mismatch
from ._launch import Launch, Local
from ._library import version as __version__
from ._pytest import cases
from ._serve import serve
from ._tensor import Tensor

__all__ = [
    "Case",
    "Error",
    "Failure",
    "Launch",
    "Local",
    "Mismatch",
    "Report",
    "Tensor",
    "__version__",
    "cases",
    "check",
    "serve",
]
