"""A script as a device: opcert run --program 'python served.py' --out results"""

from typing import Any

import opcert


def linear(case: opcert.Case, src: Any, weights: Any) -> Any:
    return src @ weights.T


opcert.serve(linear, "matmul src=4x64 weights=8x64 transpose=weights")
